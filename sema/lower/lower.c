#include "sema/lower/lower.h"

#include "sema/ast/reading.h"
#include "sema/lower/compile.h"
#include "sema/lower/emittable.h"
#include "sema/lower/functions.h"
#include "sema/lower/prepare.h"
#include "sema/lower/types.h"
#include "sema/lower/variables.h"
#include "support/text.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PRIORITY = 65535, POSITION_BITS = 16 };

typedef LIST(Global *) GlobalList;

typedef struct {
    Module module;
    bool has_own_code; /* else it is there to have its headers checked */
    GlobalList defined;
    Map positions; /* of each global's summary */
    Map compiled;  /* the names and places of the definitions that have IR */
    SummaryList summaries;
} Collection;

static bool is_replaceable(LLVMValueRef value) {
    LLVMLinkage linkage = LLVMGetLinkage(value);
    return linkage == LLVMWeakAnyLinkage || linkage == LLVMCommonLinkage;
}

static bool is_copy(LLVMValueRef value) {
    LLVMLinkage linkage = LLVMGetLinkage(value);
    return linkage == LLVMLinkOnceAnyLinkage || linkage == LLVMLinkOnceODRLinkage ||
           linkage == LLVMAvailableExternallyLinkage;
}

/* An alias that nothing can replace is only another symbol of its target. */
static void join_alias(Module *module, LLVMValueRef alias) {
    LLVMValueRef value = global_behind(alias);
    Global *own = global_of(module, alias);
    Global *target = global_of(module, value);
    if (!target->is_defined ||
        (own->kind != GLOBAL_VARIABLE && (is_replaceable(alias) || is_replaceable(value)))) {
        return;
    }
    if (has_local_linkage(value) && !has_local_linkage(alias)) {
        /* Its own symbol may have namesakes in other units. */
        target->symbol = own->symbol;
        LLVMSetLinkage(value, LLVMGetLinkage(alias));
    } else if (!has_local_linkage(alias)) {
        PUSH(module->arena, target->aliases, own->symbol);
    }
    own->symbol = target->symbol;
    own->is_defined = false;
}

/* Each of those stands for its variable, and runs at the start in this function's place. */
static bool only_calls_initialisers(LLVMValueRef value) {
    return LLVMIsAFunction(value) && is_among(value_name(value), "_GLOBAL__sub_I_* _GLOBAL__I_*") &&
           LLVMCountBasicBlocks(value) == 1;
}

static void add_defined(Collection *collection, LLVMValueRef value) {
    Module *module = &collection->module;
    Global *global = LLVMIsDeclaration(value) ? NULL : global_of(module, value);
    if (global && global->is_defined && !global->is_listed && !only_calls_initialisers(value)) {
        global->is_listed = true;
        PUSH(module->scratch, collection->defined, global);
    }
}

static void find_defined(Collection *collection) {
    LLVMModuleRef llvm = collection->module.llvm;
    for (LLVMValueRef value = LLVMGetFirstGlobalAlias(llvm); value;
         value = LLVMGetNextGlobalAlias(value)) {
        join_alias(&collection->module, value);
        add_defined(collection, value);
    }
    for (LLVMValueRef value = LLVMGetFirstFunction(llvm); value;
         value = LLVMGetNextFunction(value)) {
        add_defined(collection, value);
    }
    for (LLVMValueRef value = LLVMGetFirstGlobalIFunc(llvm); value;
         value = LLVMGetNextGlobalIFunc(value)) {
        add_defined(collection, value);
    }
    for (LLVMValueRef value = LLVMGetFirstGlobal(llvm); value; value = LLVMGetNextGlobal(value)) {
        add_defined(collection, value);
    }
}

static const char *definition_key(Arena *arena, const Definition *definition) {
    return format(arena, "%s %u %u %s", definition->span.file, definition->span.line,
                  definition->span.column, definition->name);
}

static void describe_linkage(Collection *collection, const Global *global,
                             FunctionSummary *summary) {
    const Module *module = &collection->module;
    LLVMValueRef value = global->value;
    const Definition *definition = global->definition;
    bool is_in_unit_file = definition && equal(definition->span.file, module->pass->unit->file);
    bool is_instance = LLVMGetLinkage(value) == LLVMWeakODRLinkage;
    summary->is_weak = is_replaceable(value);
    summary->is_discardable = has_local_linkage(value) || is_copy(value);
    summary->is_shared = summary->is_exported = !summary->is_discardable;
    if (global->kind == GLOBAL_VARIABLE) {
        summary->is_shared = !has_local_linkage(value);
        summary->is_hidden = LLVMGetVisibility(value) == LLVMHiddenVisibility;
        summary->is_weak |= is_copy(value) || is_instance;
        summary->is_exported &= !is_instance && !starts_with(global->symbol, "_ZT");
        return;
    }
    /* Only its resolver knows of a version. */
    bool is_version = summary->is_multiversioned || strstr(global->symbol, ".resolver");
    bool is_plain = definition && !definition->is_lambda && !definition->is_templated;
    summary->is_exported |= is_copy(value) && is_in_unit_file && is_plain;
    summary->is_exported &= !is_version && !(definition && definition->is_virtual);
    summary->is_discardable &= !is_in_unit_file;
    if (LLVMIsAFunction(value)) {
        const char *level = "-O0";
        EACH (flag, module->pass->unit->flags) {
            level = starts_with(*flag, "-O") ? *flag : level;
        }
        /* Without optimisation, Clang marks every function so. */
        summary->is_never_inlined = equal(level, "-O0") ? definition && definition->is_never_inlined
                                                        : has_attribute_named(value, "noinline");
        /* Of the library's own functions, only those with an atomic operation are compared. */
        bool is_compared = definition ? !definition->is_lambda : summary->emittable != 0;
        summary->is_mergeable = module->is_cpp && collection->has_own_code && is_compared &&
                                (is_copy(value) || is_instance) &&
                                !has_attribute_named(value, "alwaysinline");
    }
}

static void add_summary(Collection *collection, const Global *global) {
    Module *module = &collection->module;
    FunctionSummary summary = global->kind == GLOBAL_VARIABLE ? lower_variable(module, global)
                                                              : lower_function(module, global);
    summary.symbol = global->symbol;
    summary.aliases = global->aliases;
    summary.name = summary.name ? summary.name : global->name;
    describe_linkage(collection, global, &summary);
    if (global->definition) {
        map_put(module->scratch, &collection->compiled,
                definition_key(module->scratch, global->definition), global);
    }
    object_map_put(module->scratch, &collection->positions, global->value,
                   arena_copy(module->scratch, &collection->summaries.count, sizeof(size_t)));
    PUSH(module->arena, collection->summaries, summary);
}

static FunctionSummary *summary_behind(const Collection *collection, LLVMValueRef constant) {
    const size_t *position = object_map_get(&collection->positions, global_behind(constant));
    return position ? &collection->summaries.items[*position] : NULL;
}

static void mark_run(Collection *collection, LLVMValueRef function, bool is_at_exit,
                     unsigned long long priority, unsigned *position) {
    if (only_calls_initialisers(function)) {
        EACH_INSTRUCTION(call, LLVMGetEntryBasicBlock(function)) {
            if (LLVMIsACallInst(call)) {
                mark_run(collection, LLVMGetCalledValue(call), is_at_exit, priority, position);
            }
        }
    }
    FunctionSummary *summary = summary_behind(collection, function);
    if (summary) {
        summary->is_discardable = false;
        summary->runs_at_exit |= is_at_exit;
        summary->runs_at_start |= !is_at_exit;
        summary->start_order =
            is_at_exit ? summary->start_order : (unsigned)priority << POSITION_BITS | (*position)++;
    }
}

static void read_special_variable(Collection *collection, LLVMValueRef variable,
                                  unsigned *position) {
    const char *name = value_name(variable);
    const char *section = LLVMGetSection(variable);
    LLVMValueRef list = LLVMGetInitializer(variable);
    bool is_listed = is_among(name, "llvm.global_ctors llvm.global_dtors");
    bool is_at_exit = section && (strstr(section, "fini_array") || strstr(section, "mod_term"));
    bool is_run = is_at_exit || (section && (is_among(section, ".init_array* .preinit_array* "
                                                               ".ctors* .CRT$XC*") ||
                                             strstr(section, "mod_init")));
    if (!list || !(is_listed || is_run || is_among(name, "llvm.used llvm.compiler.used"))) {
        return;
    }
    bool is_many = is_aggregate(LLVMTypeOf(list));
    for (int index = 0; index < (is_many ? LLVMGetNumOperands(list) : 1); index++) {
        LLVMValueRef item = is_many ? LLVMGetOperand(list, (unsigned)index) : list;
        const char *number = is_run ? strchr(section + 1, '.') : NULL;
        FunctionSummary *used = is_listed || is_run ? NULL : summary_behind(collection, item);
        if (is_listed) {
            mark_run(collection, LLVMGetOperand(item, 1), ends_with(name, "dtors"),
                     LLVMConstIntGetZExtValue(LLVMGetOperand(item, 0)), position);
        } else if (is_run) {
            mark_run(collection, item, is_at_exit,
                     number ? strtoul(number + 1, NULL, 10) : DEFAULT_PRIORITY, position);
        } else if (used && !used->is_multiversioned) {
            used->is_exported = true;
            used->is_discardable = false;
        }
    }
}

static void add_users_of(Collection *collection, LLVMValueRef value) {
    if (LLVMIsAGlobalValue(value)) {
        add_defined(collection, value);
    } else if (LLVMIsAConstant(value) && !LLVMIsABlockAddress(value)) {
        for (int index = 0; index < LLVMGetNumOperands(value); index++) {
            add_users_of(collection, LLVMGetOperand(value, (unsigned)index));
        }
    }
}

/* With all inline functions emitted, those of the system count only if the user's lead to them. */
static void keep_what_users_reach(Collection *collection) {
    GlobalList all = collection->defined;
    collection->defined = (GlobalList){0};
    EACH (global, all) {
        LLVMValueRef value = (*global)->value;
        (*global)->is_listed = false;
        if ((*global)->definition || !(has_local_linkage(value) || is_copy(value)) ||
            is_among((*global)->symbol, "__cxx_global_var_init* _GLOBAL__*")) {
            add_defined(collection, value);
        }
    }
    for (size_t next = 0; next < collection->defined.count; next++) {
        LLVMValueRef value = collection->defined.items[next]->value;
        if (!LLVMIsAFunction(value)) {
            add_users_of(collection, LLVMGetOperand(value, 0));
            continue;
        }
        EACH_BLOCK(block, value) {
            EACH_INSTRUCTION(instruction, block) {
                for (int index = 0; index < LLVMGetNumOperands(instruction); index++) {
                    add_users_of(collection, LLVMGetOperand(instruction, (unsigned)index));
                }
            }
        }
    }
}

static void lower_module(Collection *collection) {
    find_defined(collection);
    if (!collection->has_own_code) {
        keep_what_users_reach(collection);
    }
    EACH (global, collection->defined) {
        add_summary(collection, *global);
    }
    unsigned position = 0;
    for (LLVMValueRef variable = LLVMGetFirstGlobal(collection->module.llvm); variable;
         variable = LLVMGetNextGlobal(variable)) {
        read_special_variable(collection, variable, &position);
    }
    add_intrinsics_pointed_to(&collection->module, &collection->summaries);
}

/* The inventory lists these too: the file's own functions that nothing calls, and templates. */
static void add_uncompiled(Collection *collection, const Outline *outline, bool has_ir) {
    Module *module = &collection->module;
    EACH (each, outline->definitions) {
        const Definition *definition = *each;
        bool is_own = equal(definition->span.file, module->pass->unit->file);
        if (!(definition->uses.count || definition->unread) ||
            !(is_own || !collection->has_own_code || (!has_ir && definition->is_exported))) {
            continue;
        }
        const char *key = definition_key(module->scratch, definition);
        if (map_get(&collection->compiled, key)) {
            continue;
        }
        map_put(module->scratch, &collection->compiled, key, definition);
        FunctionSummary summary = summary_of_definition(module, definition);
        bool is_open = !has_ir && definition->is_exported;
        summary.is_exported = is_open;
        summary.is_shared = is_open && !module->is_cpp;
        summary.is_discardable = !is_own && !is_open;
        summary.symbol = summary.is_shared ? summary.name
                                           : format(module->arena, "%s %u:%u", summary.name,
                                                    summary.span.line, summary.span.column);
        PUSH(module->arena, collection->summaries, summary);
    }
}

static bool has_own_code(const Outline *outline) {
    for (; outline; outline = outline->prefix) {
        EACH (definition, outline->definitions) {
            if ((*definition)->is_exported) {
                return true;
            }
        }
    }
    return false;
}

/* Whether a function that nothing calls may be worth a place in the summaries. */
static bool has_code_to_judge(const Outline *outline, const char *file) {
    for (; outline; outline = outline->prefix) {
        EACH (each, outline->definitions) {
            const Definition *definition = *each;
            if (definition->uses.count || definition->unread || definition->target.attribute ||
                definition->has_assembly ||
                (!definition->is_variable && equal(definition->span.file, file))) {
                return true;
            }
        }
    }
    return false;
}

static void lower_unit(LoweredUnit *unit) {
    const Reading *reading = unit->reading;
    Arena scratch = {0};
    const Pass *pass = reading->pass;
    const Outline *outline = outline_read(&scratch, reading);
    Collection collection = {{reading->arena, &scratch, pass, pass->target->arch, outline,
                              unit->decoder, reading->facts.is_cpp},
                             has_own_code(outline)};
    Module *module = &collection.module;
    bool emits_all = !collection.has_own_code && has_code_to_judge(outline, pass->unit->file);
    if (!outline->may_emit && !emits_all) {
        arena_close(&scratch);
        return;
    }
    Compiled compiled = compile_unit(reading->arena, reading->parsed, emits_all);
    const char *failure = compiled.failure;
    if (!failure) {
        module->llvm = compiled.module;
        module->layout = LLVMGetModuleDataLayout(compiled.module);
        module->pointer_bits = 8 * LLVMPointerSize(module->layout);
        failure = module_prepare(module);
    }
    if (failure) {
        const char *file = pass->unit->file;
        PUSH(reading->arena, collection.summaries,
             (FunctionSummary){SUMMARY_FUNCTION, file, .name = path_base_name(file),
                               .span = {file, 1, 1, 1, 1}, .unreadable = failure,
                               .is_exported = true});
    } else {
        lower_module(&collection);
    }
    if (outline->prefix) {
        add_uncompiled(&collection, outline->prefix, !failure);
    }
    add_uncompiled(&collection, outline, !failure);
    find_emittable(module->arch, collection.summaries);
    compiled_close(&compiled);
    arena_close(&scratch);
    unit->summaries = collection.summaries;
    unit->failure = failure;
}

SummaryList lowered_summaries(LoweredUnit *unit) {
    if (!unit->is_lowered) {
        unit->is_lowered = true;
        lower_unit(unit);
    }
    return unit->summaries;
}
