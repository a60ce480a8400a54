#include "sema/lower/body.h"

#include "support/text.h"

typedef LIST(SsaValue) IrValues;

SsaValue ir_emit(Lowering *lowering, SsaOpcode opcode, SsaType type, uint32_t a, uint32_t b) {
    return ssa_append(&lowering->builder, opcode, type, a, b, 0);
}

SsaValue ir_emit_list(Lowering *lowering, SsaOpcode opcode, SsaType type, uint32_t a,
                      SsaList list) {
    return ssa_append_list(&lowering->builder, opcode, type, a, list);
}

SsaValue ir_flagged(Lowering *lowering, SsaValue value, unsigned flags) {
    ssa_draft(&lowering->builder, value)->flags |= (uint8_t)flags;
    return value;
}

SsaValue ir_converted(Lowering *lowering, SsaValue value, SsaType type, unsigned flags) {
    SsaType own = ssa_draft(&lowering->builder, value)->type;
    bool is_same = own.kind == type.kind && own.bits == type.bits && own.lanes == type.lanes;
    return is_same ? value
                   : ir_flagged(lowering, ir_emit(lowering, SSA_CONVERT, type, value, 0), flags);
}

static uint32_t add_reference(Lowering *lowering, Reference reference) {
    PUSH(lowering->arena, lowering->summary.references, reference);
    return (uint32_t)lowering->summary.references.count - 1;
}

static SsaType pointer_type(const Lowering *lowering) {
    return ssa_pointer_type(lowering->module->pointer_bits);
}

SsaValue ir_address(Lowering *lowering, Reference reference) {
    return ir_emit(lowering, SSA_ADDRESS, pointer_type(lowering),
                   add_reference(lowering, reference), 0);
}

void ir_use(Lowering *lowering, FeatureUse use, bool is_plain) {
    Arena *arena = lowering->arena;
    bool is_universal = !(use.features & ~lowering->module->arch->universal);
    uint32_t block = lowering->builder.block;
    const char *key = format(arena, "%llx %llx %d %u %s", (unsigned long long)(use.features >> 64),
                             (unsigned long long)use.features, use.is_requested,
                             is_plain || is_universal ? 0 : block, is_plain ? "" : use.intrinsic);
    uint32_t *index = map_get(&lowering->uses, key);
    if (!index) {
        index = NEW(arena, uint32_t);
        *index = (uint32_t)lowering->summary.uses.count;
        use.intrinsic = copy_string(lowering->module->arena, use.intrinsic);
        PUSH(arena, lowering->summary.uses, use);
        map_put(arena, &lowering->uses, key, index);
    }
    uint32_t place[] = {*index, block};
    if (!is_universal && !map_get_bytes(&lowering->marked_uses, place, sizeof place)) {
        map_put_bytes(arena, &lowering->marked_uses, place, sizeof place, index);
        ir_emit(lowering, SSA_USE, SSA_NO_TYPE, *index, 0);
    }
}

/* The lint reports a call that lacks its features, and the gate then leaves it alone. But Clang
 * also makes a call of one through a constant, such as a template's argument, which no compiler
 * checks. */
static bool escapes_lint(const Lowering *lowering, const Global *global) {
    FeatureSet lacking = global->needs & ~lowering->target.features;
    if (!lacking || !lowering->definition) {
        return false;
    }
    EACH (use, lowering->definition->uses) {
        if (!use->is_instruction &&
            (use->features & lacking || equal(use->intrinsic, global->name))) {
            return false;
        }
    }
    return true;
}

void use_intrinsic(Lowering *lowering, Global *global) {
    const Module *module = lowering->module;
    const Callee *callee = &global->callee;
    const Family *family = callee->family;
    FeatureSet enabled = lowering->target.features;
    if (!global->needs || global->enabled != enabled || global->mode != lowering->mode) {
        FeatureSet needs =
            family->in_mode && module->arch->id == ARCH_AARCH64
                ? family->in_mode(module->scratch, callee, lowering->mode, enabled).needs
                : family->needs(module->scratch, callee, module->arch, enabled);
        global->needs = features_of_call(family, needs & ~FEATURE_UNKNOWN);
        global->enabled = enabled;
        global->mode = lowering->mode;
    }
    bool is_plain = global->needs == family->base;
    if (global->needs && !(is_plain && lowering->last_plain_use == lowering->builder.block + 1 &&
                           lowering->last_plain_needs == global->needs)) {
        Span span = span_of_callee(&lowering->finder, lowering->location, global->word);
        ir_use(lowering,
               (FeatureUse){global->name, global->needs, .span = span,
                            .is_requested = escapes_lint(lowering, global)},
               is_plain);
        if (is_plain) {
            lowering->last_plain_use = lowering->builder.block + 1;
            lowering->last_plain_needs = global->needs;
        }
    }
}

static SsaValue global_address(Lowering *lowering, LLVMValueRef value) {
    Global *global = global_of(lowering->module, value);
    if (global->kind != GLOBAL_VARIABLE) {
        Span span = span_of_mention(&lowering->finder, lowering->location, global->word);
        return ir_address(lowering, reference_to(global, false, span));
    }
    uint32_t *index = object_map_get(&lowering->variables, global);
    if (!index) {
        Span span = global->symbol[0] == '.'
                        ? location_span(lowering->location)
                        : span_of_mention(&lowering->finder, lowering->location, global->word);
        index = NEW(lowering->arena, uint32_t);
        *index = add_reference(lowering, reference_to(global, false, span));
        object_map_put(lowering->arena, &lowering->variables, global, index);
    }
    return ir_emit(lowering, SSA_ADDRESS, pointer_type(lowering), *index, 0);
}

/* Whether all its lanes are one integer. */
static bool is_splat(LLVMValueRef vector, SsaType type, uint64_t *bits) {
    LLVMValueRef first = LLVMGetAggregateElement(vector, 0);
    for (unsigned lane = 1; lane < type.lanes && first; lane++) {
        first = LLVMGetAggregateElement(vector, lane) == first ? first : NULL;
    }
    bool is_integer = first && LLVMIsAConstantInt(first) && type.bits <= 64;
    *bits = is_integer ? LLVMConstIntGetZExtValue(first) : 0;
    return is_integer;
}

static SsaValue scalar_constant(Lowering *lowering, LLVMValueRef constant) {
    SsaBuilder *builder = &lowering->builder;
    SsaType type = ir_type(lowering->module, LLVMTypeOf(constant));
    SsaValue result = 0;
    uint64_t bits = 0;
    if (LLVMIsAConstantInt(constant) && type.bits <= 64) {
        return ssa_add_constant(builder, type, LLVMConstIntGetZExtValue(constant));
    }
    if (!type.lanes && ir_constant_bits(constant, (type.bits + 7U) / 8, &bits)) {
        return ssa_add_constant(builder, type, bits);
    }
    if (LLVMIsAGlobalValue(constant)) {
        return global_address(lowering, constant);
    }
    if (LLVMIsUndef(constant)) {
        return ssa_add_undefined(builder, type);
    }
    if (LLVMIsAConstantExpr(constant) &&
        lower_operation(lowering, constant, LLVMGetConstOpcode(constant), &result)) {
        return result;
    }
    bool is_listed = LLVMIsAConstantVector(constant) || LLVMIsAConstantDataVector(constant);
    if (LLVMIsNull(constant) || (is_listed && is_splat(constant, type, &bits))) {
        return ssa_add_constant(builder, type, bits);
    }
    unsigned count = (unsigned)LLVMGetNumOperands(constant);
    return ir_emit_list(lowering, SSA_UNKNOWN, type, 0, ir_operands(lowering, constant, count));
}

static void add_values(Lowering *lowering, IrValues *list, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!LLVMIsAConstant(value)) {
        const SsaList *known = object_map_get(&lowering->values, value);
        size_t count = known ? known->count : leaves_of(lowering->module, type)->count;
        for (size_t index = 0; index < count; index++) {
            PUSH(lowering->arena, *list, known ? known->items[index] : 0);
        }
    } else if (is_aggregate(type)) {
        unsigned count = LLVMGetTypeKind(type) == LLVMArrayTypeKind
                             ? LLVMGetArrayLength(type)
                             : LLVMCountStructElementTypes(type);
        for (unsigned index = 0; index < count; index++) {
            add_values(lowering, list, LLVMGetAggregateElement(value, index));
        }
    } else {
        SsaValue scalar = scalar_constant(lowering, value);
        PUSH(lowering->arena, *list, scalar);
    }
}

SsaList ir_values(Lowering *lowering, LLVMValueRef value) {
    IrValues list = {0};
    add_values(lowering, &list, value);
    return (SsaList){list.items, list.count};
}

SsaValue ir_value(Lowering *lowering, LLVMValueRef value) {
    if (LLVMIsAConstant(value)) {
        return scalar_constant(lowering, value);
    }
    const SsaList *known = object_map_get(&lowering->values, value);
    return known && known->count ? known->items[0] : 0;
}

SsaValue ir_operand(Lowering *lowering, LLVMValueRef user, unsigned index) {
    return ir_value(lowering, LLVMGetOperand(user, index));
}

SsaList ir_operands(Lowering *lowering, LLVMValueRef user, unsigned count) {
    IrValues list = {0};
    for (unsigned index = 0; index < count; index++) {
        add_values(lowering, &list, LLVMGetOperand(user, index));
    }
    return (SsaList){list.items, list.count};
}

void ir_define(Lowering *lowering, LLVMValueRef value, SsaList values) {
    object_map_put(lowering->arena, &lowering->values, value,
                   arena_copy(lowering->arena, &values, sizeof values));
}

void ir_define_one(Lowering *lowering, LLVMValueRef value, SsaValue one) {
    ir_define(lowering, value, (SsaList){arena_copy(lowering->arena, &one, sizeof one), 1});
}

SsaValue ir_define_results(Lowering *lowering, LLVMValueRef value, SsaOpcode opcode, uint32_t a,
                           SsaList list) {
    const LeafList *leaves = leaves_of(lowering->module, LLVMTypeOf(value));
    SsaValue *results = NEW_ARRAY(lowering->arena, SsaValue, leaves->count + 1);
    results[0] = ir_emit_list(lowering, opcode, leaves->count ? leaves->items[0].type : SSA_NO_TYPE,
                              a, list);
    for (uint32_t index = 1; index < leaves->count; index++) {
        SsaType type = leaves->items[index].type;
        results[index] = opcode == SSA_UNKNOWN
                             ? ir_emit_list(lowering, opcode, type, 0, list)
                             : ir_emit(lowering, SSA_RESULT, type, *results, index);
    }
    if (leaves->count) {
        ir_define(lowering, value, (SsaList){results, leaves->count});
    }
    return results[0];
}

SsaValue ir_offset(Lowering *lowering, SsaValue address, uint64_t bytes) {
    SsaType type = ssa_integer_type(lowering->module->pointer_bits);
    return bytes ? ir_emit(lowering, SSA_ADD, pointer_type(lowering), address,
                           ssa_add_constant(&lowering->builder, type, bytes))
                 : address;
}

static SsaValue step_by(Lowering *lowering, SsaValue address, LLVMValueRef index,
                        LLVMTypeRef element) {
    SsaType type = ssa_integer_type(lowering->module->pointer_bits);
    uint64_t size = ir_size(lowering->module, element);
    if (LLVMIsAConstantInt(index) && (size || LLVMIsNull(index))) {
        return ir_offset(lowering, address, size * (uint64_t)LLVMConstIntGetSExtValue(index));
    }
    SsaValue bytes = ir_converted(lowering, ir_value(lowering, index), type, SSA_SIGNED);
    if (!size) {
        bytes = ir_emit_list(lowering, SSA_UNKNOWN, type, 0, (SsaList){&bytes, 1});
    } else if (size > 1) {
        SsaValue factor = ssa_add_constant(&lowering->builder, type, size);
        bytes =
            ir_flagged(lowering, ir_emit(lowering, SSA_MULTIPLY, type, bytes, factor), SSA_NO_WRAP);
    }
    return ir_emit(lowering, SSA_ADD, pointer_type(lowering), address, bytes);
}

static SsaValue lower_element_address(Lowering *lowering, LLVMValueRef value) {
    Module *module = lowering->module;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(value);
    unsigned count = (unsigned)LLVMGetNumOperands(value);
    SsaValue address = ir_operand(lowering, value, 0);
    for (unsigned position = 1; position < count; position++) {
        LLVMValueRef index = LLVMGetOperand(value, position);
        if (position == 1 || LLVMGetTypeKind(type) != LLVMStructTypeKind) {
            type = position == 1 ? type : LLVMGetElementType(type);
            address = step_by(lowering, address, index, type);
            continue;
        }
        unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
        SsaMember member;
        if (ir_member(module, type, field, &member)) {
            uint32_t number = ssa_add_member(&lowering->builder, member);
            const char **name = &lowering->builder.body.members.items[number].name;
            if (!*name && !lowering->is_in_library && LLVMIsAInstruction(value)) {
                *name = member_named_at(&lowering->finder, lowering->location, value_name(value));
            }
            address = ir_emit(lowering, SSA_MEMBER, pointer_type(lowering), address, number);
        } else if (ir_size(module, type)) {
            address =
                ir_offset(lowering, address, LLVMOffsetOfElement(module->layout, type, field));
        }
        type = LLVMStructGetTypeAtIndex(type, field);
    }
    return address;
}

static SsaValue lower_comparison(Lowering *lowering, LLVMValueRef value, SsaType type) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(value);
    SsaValue sides[2];
    sides[0] = ir_operand(lowering, value, 0);
    sides[1] = ir_operand(lowering, value, 1);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
        return ir_emit(lowering, predicate == LLVMIntEQ ? SSA_EQUAL : SSA_UNEQUAL, type, sides[0],
                       sides[1]);
    }
    /* The rest go >, >=, <, <=, unsigned and then signed. */
    unsigned order = (unsigned)(predicate - LLVMIntUGT);
    bool is_swapped = order % 4 < 2;
    SsaValue result = ir_emit(lowering, order % 2 ? SSA_AT_MOST : SSA_LESS, type, sides[is_swapped],
                              sides[!is_swapped]);
    return ir_flagged(lowering, result, predicate >= LLVMIntSGT ? SSA_SIGNED : 0);
}

static bool cannot_wrap(LLVMValueRef value) {
#if LLVM_VERSION_MAJOR >= 18
    return LLVMIsAInstruction(value) && LLVMGetNSW(value);
#else
    (void)value;
    return false;
#endif
}

bool lower_operation(Lowering *lowering, LLVMValueRef value, LLVMOpcode opcode, SsaValue *result) {
    static const struct {
        uint8_t opcode, flags;
    } operations[] = {
        [LLVMAdd] = {SSA_ADD, SSA_NO_WRAP},
        [LLVMSub] = {SSA_SUBTRACT, SSA_NO_WRAP},
        [LLVMMul] = {SSA_MULTIPLY, SSA_NO_WRAP},
        [LLVMShl] = {SSA_SHIFT_LEFT, SSA_NO_WRAP},
        [LLVMUDiv] = {SSA_DIVIDE},
        [LLVMSDiv] = {SSA_DIVIDE, SSA_SIGNED},
        [LLVMURem] = {SSA_REMAINDER},
        [LLVMSRem] = {SSA_REMAINDER, SSA_SIGNED},
        [LLVMLShr] = {SSA_SHIFT_RIGHT},
        [LLVMAShr] = {SSA_SHIFT_RIGHT, SSA_SIGNED},
        [LLVMAnd] = {SSA_AND},
        [LLVMOr] = {SSA_OR},
        [LLVMXor] = {SSA_XOR},
        [LLVMTrunc] = {SSA_CONVERT},
        [LLVMZExt] = {SSA_CONVERT},
        [LLVMSExt] = {SSA_CONVERT, SSA_SIGNED},
        [LLVMPtrToInt] = {SSA_CONVERT},
        [LLVMIntToPtr] = {SSA_CONVERT},
        [LLVMBitCast] = {SSA_CONVERT},
        [LLVMAddrSpaceCast] = {SSA_CONVERT},
    };
    SsaType type = ir_type(lowering->module, LLVMTypeOf(value));
    if (opcode == LLVMGetElementPtr && !type.lanes) {
        *result = lower_element_address(lowering, value);
        return true;
    }
    if (opcode == LLVMICmp) {
        *result = lower_comparison(lowering, value, type);
        return true;
    }
    if ((size_t)opcode >= COUNT_OF(operations) || !operations[opcode].opcode) {
        return false;
    }
    unsigned flags = operations[opcode].flags;
    SsaValue left = ir_operand(lowering, value, 0);
    if (operations[opcode].opcode == SSA_CONVERT) {
        *result = ir_converted(lowering, left, type, flags);
        return true;
    }
    SsaValue right = ir_operand(lowering, value, 1);
    *result = ir_flagged(lowering, ir_emit(lowering, operations[opcode].opcode, type, left, right),
                         flags == SSA_NO_WRAP && !cannot_wrap(value) ? 0 : flags);
    return true;
}
