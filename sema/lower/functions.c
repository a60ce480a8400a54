#include "sema/lower/functions.h"

#include "sema/lower/blocks.h"
#include "sema/lower/names.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

/* For a function that the walk did not meet: what its attribute adds to the flags. */
static FunctionTarget target_in_ir(Module *module, LLVMValueRef function) {
    const Target *unit = module->pass->target;
    FunctionTarget target = {unit->features, .arch = module->arch};
    const char *listed = string_attribute(module->scratch, function, "target-features");
    const FunctionTarget *known = listed ? map_get(&module->targets, listed) : &target;
    if (known) {
        return *known;
    }
    StringList names = strings_split(module->scratch, listed, ",");
    StringList added = {0};
    FeatureSet given =
        features_implied(module->arch->features, unit->instructions | unit->hardware);
    EACH (name, names) {
        FeatureSet feature = **name == '+' ? feature_named(module->arch->features, *name + 1) : 0;
        if (feature & ~given) {
            target.features |= feature;
            PUSH(module->scratch, added, *name + 1);
        }
    }
    target.attribute = added.count ? strings_join(module->scratch, added, ",") : NULL;
    map_put(module->scratch, &module->targets, listed,
            arena_copy(module->scratch, &target, sizeof target));
    return target;
}

static Mode mode_of(Arena *arena, LLVMValueRef function) {
    if (string_attribute(arena, function, "aarch64_pstate_sm_enabled") ||
        string_attribute(arena, function, "aarch64_pstate_sm_body")) {
        return MODE_STREAMING;
    }
    return string_attribute(arena, function, "aarch64_pstate_sm_compatible") ? MODE_EITHER
                                                                             : MODE_NORMAL;
}

static bool has_atomic(LLVMValueRef function) {
    EACH_BLOCK(block, function) {
        EACH_INSTRUCTION(instruction, block) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg ||
                (opcode == LLVMLoad &&
                 LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic)) {
                return true;
            }
        }
    }
    return false;
}

/* The first place in it that the line tables know. */
static Location first_location(Module *module, LLVMValueRef function) {
    Location location = ir_location(module, function);
    EACH_BLOCK(block, function) {
        EACH_INSTRUCTION(instruction, block) {
            if (location.path) {
                return location;
            }
            location = ir_location(module, instruction);
        }
    }
    return location;
}

/* A function that Clang makes to initialise a variable goes by that variable's name. */
static const Definition *initialised_variable(Module *module, LLVMValueRef function) {
    const Definition *last = NULL;
    EACH_BLOCK(block, function) {
        EACH_INSTRUCTION(instruction, block) {
            bool is_store = LLVMIsAStoreInst(instruction) != NULL;
            bool may_construct = LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
            LLVMValueRef object = is_store || may_construct
                                      ? global_behind(LLVMGetOperand(instruction, is_store))
                                      : NULL;
            const Definition *variable =
                LLVMIsAGlobalVariable(object) && !LLVMIsGlobalConstant(object)
                    ? global_of(module, object)->definition
                    : NULL;
            /* Others may be read on the way, but it is set last. */
            last = variable ? variable : last;
        }
    }
    return last;
}

static void take_definition(Lowering *lowering, const Definition *definition) {
    Module *module = lowering->module;
    FunctionSummary *summary = &lowering->summary;
    lowering->target = definition->target;
    if (definition->has_unit_target) {
        lowering->target.features = module->pass->target->features;
    }
    lowering->definition = definition;
    summary->name = copy_string(module->arena, definition->name);
    summary->span = definition_span(module, definition);
    summary->unreadable =
        definition->unread ? copy_string(module->arena, definition->unread) : NULL;
}

static void take_target(Lowering *lowering) {
    FunctionSummary *summary = &lowering->summary;
    summary->enabled = lowering->target.features;
    summary->has_target_attribute = lowering->target.attribute != NULL;
    summary->is_multiversioned = lowering->target.is_multiversioned;
    lowering->location = (Location){summary->span.file, summary->span.line, summary->span.column};
}

static Lowering start(Module *module, Arena *scratch) {
    return (Lowering){module,
                      scratch,
                      ssa_builder(scratch),
                      {.span = {module->pass->unit->file, 1, 1, 1, 1}},
                      .target = {module->pass->target->features, .arch = module->arch},
                      .finder = {module, scratch}};
}

#define KEEP(arena, list)                                                                          \
    ((list).capacity = (list).count,                                                               \
     (list).items = (list).count                                                                   \
                        ? arena_copy((arena), (list).items, (list).count * sizeof *(list).items)   \
                        : NULL)

static FunctionSummary finish(Lowering *lowering) {
    Arena *arena = lowering->module->arena;
    FunctionSummary summary = lowering->summary;
    if (lowering->builder.blocks.count) {
        ssa_sweep(&lowering->builder);
        summary.body = ssa_finish(&lowering->builder, arena);
    }
    KEEP(arena, summary.uses);
    KEEP(arena, summary.references);
    arena_close(lowering->arena);
    return summary;
}

/* An alias that may be replaced calls its target. */
static void lower_alias(Lowering *lowering, const Global *target) {
    Module *module = lowering->module;
    LLVMTypeRef type = LLVMGlobalGetValueType(target->value);
    LLVMTypeRef *parameters =
        NEW_ARRAY(lowering->arena, LLVMTypeRef, LLVMCountParamTypes(type) + 1);
    LLVMGetParamTypes(type, parameters);
    LIST(SsaValue) values = {0};
    for (LLVMTypeRef *parameter = parameters; *parameter; parameter++) {
        const LeafList *leaves = leaves_of(module, *parameter);
        EACH (leaf, *leaves) {
            SsaValue value = ssa_add_parameter(&lowering->builder, leaf->type,
                                               lowering->builder.body.parameter_count++);
            PUSH(lowering->arena, values, value);
        }
    }
    ssa_add_block(&lowering->builder);
    const LeafList *results = leaves_of(module, LLVMGetReturnType(type));
    SsaValue call =
        ir_emit_list(lowering, SSA_CALL, results->count ? results->items[0].type : SSA_NO_TYPE,
                     ir_address(lowering, reference_to(target, true, lowering->summary.span)),
                     (SsaList){values.items, values.count});
    values.count = 0;
    for (uint32_t index = 0; index < results->count; index++) {
        SsaValue result =
            index ? ir_emit(lowering, SSA_RESULT, results->items[index].type, call, index) : call;
        PUSH(lowering->arena, values, result);
    }
    ir_emit_list(lowering, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){values.items, values.count});
}

/* It has no code of its own for the flags to raise. */
static void lower_stand_in(Lowering *lowering, const Global *function) {
    LLVMValueRef target = global_behind(LLVMGetOperand(function->value, 0));
    const Global *named = global_of(lowering->module, target);
    const Definition *definition = function->definition ? function->definition : named->definition;
    if (definition) {
        lowering->summary.span = definition_span(lowering->module, definition);
    }
    if (LLVMIsAGlobalIFunc(function->value)) {
        lowering->summary.is_ifunc = true;
        PUSH(lowering->arena, lowering->summary.references,
             reference_to(named, true, lowering->summary.span));
    } else {
        lower_alias(lowering, named);
    }
}

FunctionSummary lower_function(Module *module, const Global *function) {
    Arena scratch = {0};
    Lowering lowering = start(module, &scratch);
    FunctionSummary *summary = &lowering.summary;
    LLVMValueRef value = function->value;
    summary->name = function->name;
    if (!LLVMIsAFunction(value)) {
        lower_stand_in(&lowering, function);
        return finish(&lowering);
    }
    bool is_initialiser = starts_with(function->symbol, "__cxx_global_var_init");
    const Definition *definition =
        is_initialiser ? initialised_variable(module, value) : function->definition;
    if (definition) {
        take_definition(&lowering, definition);
    } else {
        Location location = first_location(module, value);
        lowering.is_in_library = is_among(function->name, "std::* __gnu_cxx::*");
        if (location.path) {
            Span named = lowering.is_in_library ? location_span(location)
                                                : span_of_first(module, location, function->word);
            summary->span = named.line == location.line ? named : location_span(location);
        }
        lowering.target = target_in_ir(module, value);
    }
    take_target(&lowering);
    if (strstr(function->symbol, ".resolver")) {
        summary->enabled = module->pass->target->features;
        summary->has_target_attribute = false;
    }
    lowering.mode = mode_of(&scratch, value);
    summary->emittable = has_atomic(value);
    summary->is_variadic = LLVMIsFunctionVarArg(LLVMGlobalGetValueType(value));
    lower_blocks(&lowering, value);
    name_values(&lowering, value);
    return finish(&lowering);
}

FunctionSummary summary_of_definition(Module *module, const Definition *definition) {
    Arena scratch = {0};
    Lowering lowering = start(module, &scratch);
    take_definition(&lowering, definition);
    take_target(&lowering);
    ssa_add_block(&lowering.builder);
    EACH (use, definition->uses) {
        FeatureUse own = *use;
        own.span.file = copy_string(module->arena, use->span.file);
        ir_use(&lowering, own, false);
    }
    ir_emit_list(&lowering, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){0});
    return finish(&lowering);
}
