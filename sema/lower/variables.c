#include "sema/lower/variables.h"

#include "sema/lower/shapes.h"
#include "sema/lower/spans.h"
#include "sema/lower/types.h"
#include "sema/ssa/builder.h"
#include "support/text.h"

/* Longer tables of numbers are data, and a constant's slots serve only to fill a local struct. */
enum { MOST_BYTES = 1024, MOST_BYTES_WITH_POINTERS = 65536, MOST_SLOTS_OF_CONSTANT = 64 };

typedef struct {
    Module *module;
    Arena *arena;
    SsaBuilder builder;
    FunctionSummary summary;
    SpanFinder finder;
    char *bytes;
    size_t kept; /* how many of them there may be */
    Map variables;
} Layout;

static void put_bits(Layout *layout, uint64_t offset, uint64_t size, uint64_t bits) {
    for (uint64_t index = 0; index < size && index < sizeof bits; index++, bits >>= 8) {
        if (offset + index < layout->kept && bits & UINT8_MAX) {
            layout->bytes[offset + index] = (char)(bits & UINT8_MAX);
            layout->builder.body.bytes.count = offset + index + 1;
        }
    }
}

static uint64_t offset_in(const Module *module, LLVMValueRef address) {
    if (!LLVMIsAConstantExpr(address)) {
        return 0;
    }
    uint64_t offset = offset_in(module, LLVMGetOperand(address, 0));
    LLVMOpcode opcode = LLVMGetConstOpcode(address);
    if (opcode == LLVMAdd && LLVMIsAConstantInt(LLVMGetOperand(address, 1))) {
        return offset + (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(address, 1));
    }
    LLVMTypeRef type = opcode == LLVMGetElementPtr ? LLVMGetGEPSourceElementType(address) : NULL;
    for (int position = 1; type && position < LLVMGetNumOperands(address); position++) {
        LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(address, (unsigned)position));
        long long number = index ? LLVMConstIntGetSExtValue(index) : 0;
        if (position > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += LLVMOffsetOfElement(module->layout, type, (unsigned)number);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)number);
        } else {
            type = position > 1 ? LLVMGetElementType(type) : type;
            offset += (uint64_t)number * ir_size(module, type);
        }
    }
    return offset;
}

static Span span_of_item(Layout *layout, const Global *item) {
    Span own = layout->summary.span;
    if (starts_with(layout->summary.symbol, "_ZT")) {
        /* No text lists a class's virtual functions. */
        return item->definition ? definition_span(layout->module, item->definition) : own;
    }
    return item->symbol[0] == '.'
               ? own
               : span_of_mention(&layout->finder, (Location){own.file, own.line, own.column},
                                 item->word);
}

static void put_address(Layout *layout, uint64_t offset, LLVMValueRef address) {
    LLVMValueRef inner = address;
    while (LLVMIsAConstantExpr(inner)) {
        inner = LLVMGetOperand(inner, 0);
    }
    if (!LLVMIsAGlobalValue(inner)) {
        uint64_t size = ir_size(layout->module, LLVMTypeOf(address)), bits = 0;
        bool is_number = LLVMIsAConstantInt(inner) && LLVMGetIntTypeWidth(LLVMTypeOf(inner)) <= 64;
        put_bits(layout, offset, size,
                 ir_constant_bits(is_number ? inner : address, size, &bits) ? bits : UINT64_MAX);
        return;
    }
    const Global *item = global_of(layout->module, inner);
    uint32_t *index = object_map_get(&layout->variables, item);
    if (!index) {
        index = NEW(layout->arena, uint32_t);
        *index = (uint32_t)layout->summary.references.count;
        PUSH(layout->module->arena, layout->summary.references,
             reference_to(item, false, span_of_item(layout, item)));
    }
    if (item->kind == GLOBAL_VARIABLE && !object_map_get(&layout->variables, item)) {
        object_map_put(layout->arena, &layout->variables, item, index);
    }
    PUSH(layout->arena, layout->builder.body.relocations,
         (SsaRelocation){(uint32_t)offset, *index, (uint32_t)offset_in(layout->module, address)});
}

static void put_value(Layout *layout, uint64_t offset, LLVMValueRef value) {
    const Module *module = layout->module;
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsNull(value) || LLVMIsUndef(value)) {
        return;
    }
    bool is_numbers = LLVMIsAConstantDataSequential(value) != NULL;
    if (kind == LLVMStructTypeKind) {
        for (unsigned field = 0; field < LLVMCountStructElementTypes(type); field++) {
            put_value(layout, offset + LLVMOffsetOfElement(module->layout, type, field),
                      LLVMGetAggregateElement(value, field));
        }
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        unsigned count =
            kind == LLVMArrayTypeKind ? LLVMGetArrayLength(type) : LLVMGetVectorSize(type);
        uint64_t size = ir_size(module, LLVMGetElementType(type));
        layout->builder.body.lacks_bytes |= is_numbers && offset + count * size > layout->kept;
        for (unsigned index = 0; index < count && (!is_numbers || offset < layout->kept);
             index++, offset += size) {
            LLVMValueRef element = LLVMGetAggregateElement(value, index);
            if (element) {
                put_value(layout, offset, element);
            }
        }
    } else if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
        uint64_t size = ir_size(module, type), bits = 0;
        put_bits(layout, offset, size, ir_constant_bits(value, size, &bits) ? bits : 0);
        if (size > 8 && offset < layout->kept) {
            layout->kept = offset;
        }
        layout->builder.body.lacks_bytes |= offset + size > layout->kept;
    } else {
        put_address(layout, offset, value);
    }
}

static bool holds_struct(LLVMTypeRef type) {
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        type = LLVMGetElementType(type);
    }
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

static void put_slots(Layout *layout, uint64_t offset, LLVMTypeRef type, size_t most) {
    Module *module = layout->module;
    SsaBody *body = &layout->builder.body;
    if (!holds_struct(type)) {
        return;
    }
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        LLVMTypeRef element = LLVMGetElementType(type);
        uint64_t size = ir_size(module, element);
        for (unsigned index = 0;
             index < LLVMGetArrayLength(type) && index <= most && body->slots.count <= most;
             index++) {
            put_slots(layout, offset + index * size, element, most);
        }
        return;
    }
    for (unsigned field = 0; field < LLVMCountStructElementTypes(type); field++) {
        LLVMTypeRef inner = LLVMStructGetTypeAtIndex(type, field);
        uint64_t start = offset + LLVMOffsetOfElement(module->layout, type, field);
        SsaMember member;
        if (holds_struct(inner)) {
            put_slots(layout, start, inner, most);
        } else if (ir_member(module, type, field, &member)) {
            PUSH(layout->arena, body->slots,
                 (SsaSlot){(uint32_t)start, ssa_add_member(&layout->builder, member)});
        } else if (LLVMGetTypeKind(inner) == LLVMIntegerTypeKind) {
            member = (SsaMember){"", (uint32_t)ir_size(module, type), (uint32_t)(start - offset),
                                 (uint32_t)ir_size(module, inner)};
            PUSH(layout->arena, body->slots,
                 (SsaSlot){(uint32_t)start, ssa_add_member(&layout->builder, member)});
        }
    }
}

static void put_declared_slots(Layout *layout, uint32_t offset, const TypeShape *shape,
                               size_t most) {
    SsaBody *body = &layout->builder.body;
    const TypeShape *element = shape->element;
    for (uint32_t index = 0; element && index < shape->size / element->size && index <= most &&
                             body->slots.count <= most;
         index++) {
        put_declared_slots(layout, offset + index * element->size, element, most);
    }
    EACH (field, shape->fields) {
        if (field->shape) {
            put_declared_slots(layout, offset + field->offset, field->shape, most);
            continue;
        }
        SsaMember member = {shape->name, shape->size, field->offset, field->size};
        PUSH(layout->arena, body->slots,
             (SsaSlot){offset + field->offset, ssa_add_member(&layout->builder, member)});
    }
}

static bool holds_unnamed_struct(LLVMTypeRef type) {
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        type = LLVMGetElementType(type);
    }
    return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMIsLiteralStruct(type);
}

static const TypeShape *declared_shape(Layout *layout, const Global *variable, uint64_t size) {
    const TypeShape *shape = NULL;
    for (const Outline *outline = layout->module->outline; outline && !shape;
         outline = outline->prefix) {
        shape = shape_of_symbol(layout->arena, &outline->shapes, variable->symbol, size);
    }
    return shape;
}

static uint32_t size_of_row(const Module *module, LLVMTypeRef type, const TypeShape *shape) {
    if (shape) {
        const TypeShape *row = shape->element;
        return row ? row->size : 0;
    }
    /* As std::array wraps its array. */
    while (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type) == 1 &&
           !LLVMIsLiteralStruct(type)) {
        type = LLVMStructGetTypeAtIndex(type, 0);
    }
    LLVMTypeRef row = LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetElementType(type) : NULL;
    bool is_aggregate = row && (LLVMGetTypeKind(row) == LLVMStructTypeKind ||
                                LLVMGetTypeKind(row) == LLVMArrayTypeKind);
    return is_aggregate ? (uint32_t)ir_size(module, row) : 0;
}

/* An instruction that leads to the value, by way of constants and tables. */
static LLVMValueRef some_user(LLVMValueRef value) {
    enum { LONGEST_WAY = 8 };
    for (int count = 0; value && count < LONGEST_WAY && !LLVMIsAInstruction(value); count++) {
        LLVMUseRef use = LLVMGetFirstUse(value);
        value = use ? LLVMGetUser(use) : NULL;
    }
    return LLVMIsAInstruction(value);
}

/* Line tables say nothing of variables. */
static Span span_of_variable(Module *module, const Global *variable) {
    if (variable->definition) {
        return definition_span(module, variable->definition);
    }
    LLVMValueRef user = some_user(variable->value);
    Location function =
        user ? ir_location(module, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)))
             : (Location){0};
    if (!function.path) {
        return (Span){module->pass->unit->file, 1, 1, 1, 1};
    }
    Location use = ir_location(module, user);
    bool is_in_function = variable->symbol[0] != '.' && variable->name != variable->symbol &&
                          !starts_with(variable->symbol, "_ZT");
    return is_in_function && names_function(LLVMGetInitializer(variable->value))
               ? span_of_first(module, function, variable->word)
               : location_span(use.path ? use : function);
}

FunctionSummary lower_variable(Module *module, const Global *variable) {
    Arena scratch = {0};
    LLVMTypeRef type = LLVMGlobalGetValueType(variable->value);
    bool is_constant = LLVMIsGlobalConstant(variable->value);
    uint64_t size = ir_size(module, type);
    size_t most = holds_pointer(type) ? MOST_BYTES_WITH_POINTERS : MOST_BYTES;
    Layout layout = {module,
                     &scratch,
                     ssa_builder(&scratch),
                     {is_constant ? SUMMARY_CONSTANT : SUMMARY_VARIABLE, variable->symbol,
                      .span = span_of_variable(module, variable)},
                     {module, &scratch},
                     .kept = size < most ? size : most};
    SsaBody *body = &layout.builder.body;
    body->bytes.items = layout.bytes = NEW_ARRAY(&scratch, char, layout.kept + 1);
    body->size = size <= UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    put_value(&layout, 0, LLVMGetInitializer(variable->value));
    body->bytes.count = body->lacks_bytes ? layout.kept : body->bytes.count;
    body->bytes.items = body->bytes.count ? body->bytes.items : NULL;
    size_t most_slots = is_constant ? MOST_SLOTS_OF_CONSTANT : MOST_BYTES_WITH_POINTERS;
    const TypeShape *shape =
        holds_unnamed_struct(type) ? declared_shape(&layout, variable, size) : NULL;
    if (shape) {
        put_declared_slots(&layout, 0, shape, most_slots);
    } else {
        put_slots(&layout, 0, type, most_slots);
    }
    body->row_size = size_of_row(module, type, shape);
    if (is_constant && body->slots.count > MOST_SLOTS_OF_CONSTANT) {
        body->slots.count = body->members.count = 0;
    }
    layout.summary.body = ssa_finish(&layout.builder, module->arena);
    arena_close(&scratch);
    return layout.summary;
}

static FunctionSummary summary_of_intrinsic(Module *module, const Global *intrinsic, Span span) {
    Arena scratch = {0};
    const Callee *callee = &intrinsic->callee;
    FeatureSet enabled = module->pass->target->features;
    FeatureSet needs = callee->family->needs(&scratch, callee, module->arch, enabled);
    needs = features_of_call(callee->family, needs & ~FEATURE_UNKNOWN);
    FunctionSummary summary = {SUMMARY_FUNCTION,           intrinsic->symbol,
                               .name = intrinsic->name,    .span = span,
                               .enabled = enabled | needs, .has_target_attribute = true,
                               .is_discardable = true};
    PUSH(module->arena, summary.uses, (FeatureUse){intrinsic->name, needs, .span = span});
    SsaBuilder builder = ssa_builder(&scratch);
    ssa_add_block(&builder);
    ssa_append(&builder, SSA_USE, SSA_NO_TYPE, 0, 0, 0);
    ssa_append_list(&builder, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){0});
    summary.body = ssa_finish(&builder, module->arena);
    arena_close(&scratch);
    return summary;
}

void add_intrinsics_pointed_to(Module *module, SummaryList *summaries) {
    Map added = {0};
    for (size_t index = 0, count = summaries->count; index < count; index++) {
        FunctionSummary user = summaries->items[index];
        EACH (reference, user.references) {
            LLVMValueRef value = reference->kind == REFERENCE_ADDRESS
                                     ? LLVMGetNamedFunction(module->llvm, reference->symbol)
                                     : NULL;
            const Global *global = value ? global_of(module, value) : NULL;
            if (global && global->kind == GLOBAL_INTRINSIC && !map_get(&added, global->symbol)) {
                map_put(module->scratch, &added, global->symbol, global);
                PUSH(module->arena, *summaries,
                     summary_of_intrinsic(module, global, reference->span));
            }
        }
    }
}
