#include "sema/lower/symbols.h"

#include "builtins/arch/arm/runtime_tests.h"
#include "sema/built/symbols.h"
#include "sema/gate/policy.h"
#include "sema/lower/spans.h"
#include "support/text.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

bool has_attribute_named(LLVMValueRef function, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMIsAFunction(function) ? LLVMGetEnumAttributeAtIndex(function, ~0U, kind) != NULL
                                     : LLVMGetCallSiteEnumAttribute(function, ~0U, kind) != NULL;
}

const char *string_attribute(Arena *arena, LLVMValueRef function, const char *name) {
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, ~0U, name, (unsigned)strlen(name));
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
    return attribute ? copy_bytes(arena, length ? value : "", length) : NULL;
}

bool has_local_linkage(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

LLVMValueRef global_behind(LLVMValueRef constant) {
    while (LLVMIsAConstantExpr(constant) || LLVMIsAGlobalAlias(constant)) {
        constant = LLVMGetOperand(constant, 0);
    }
    return LLVMIsAGlobalValue(constant);
}

bool names_function(LLVMValueRef constant) {
    if (LLVMIsAGlobalValue(constant)) {
        return LLVMGetTypeKind(LLVMGlobalGetValueType(constant)) == LLVMFunctionTypeKind;
    }
    bool has_parts = LLVMIsAConstant(constant) && !LLVMIsABlockAddress(constant);
    for (int index = 0; has_parts && index < LLVMGetNumOperands(constant); index++) {
        if (names_function(LLVMGetOperand(constant, (unsigned)index))) {
            return true;
        }
    }
    return false;
}

/* Without template arguments, tags and unnamed namespaces. What lies inside a function has that
 * function's name. */
static const char *plain_name(Arena *arena, const char *demangled) {
    Text name = {.arena = arena};
    int depth = 0;
    for (const char *at = demangled; *at; at++) {
        const char *rest = after_prefix(at, "(anonymous namespace)::");
        if (rest) {
            at = rest - 1;
        } else if (!depth && starts_with(at, "operator") && !is_word_byte(at[strlen("operator")])) {
            text_add(&name, at);
            break;
        } else if (!depth && *at == '(') {
            break;
        } else {
            depth += *at == '<' || *at == '[';
            text_add_bytes(&name, at, !depth);
            depth -= depth && (*at == '>' || *at == ']');
        }
    }
    return text_string(&name);
}

static const char *last_word(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static const Definition *find_definition(Module *module, const Global *global, bool is_lambda) {
    Location location =
        LLVMIsAFunction(global->value) ? ir_location(module, global->value) : (Location){0};
    if (!location.path) {
        return outline_variable(module->outline, global->name);
    }
    DefinitionList candidates =
        outline_definitions_at(module->scratch, module->outline, location.path, location.line);
    const Definition *best = NULL;
    int best_score = 0;
    EACH (each, candidates) {
        const Definition *candidate = *each;
        const char *word = last_word(candidate->name);
        int score = candidate->is_variable ? 0
                                           : 1 + 8 * (candidate->is_lambda == is_lambda) +
                                                 4 * equal(candidate->name, global->name) +
                                                 2 * equal(word, global->word) +
                                                 (strstr(global->symbol, word) != NULL);
        best = score > best_score ? candidate : best;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

/* An overloaded one has a label that counts its rows: "svadd_x.3". */
static bool find_intrinsic(Module *module, Global *global) {
    const char *name = global->name;
    name += starts_with(name, MACRO_PREFIX) ? strlen(MACRO_PREFIX) : 0;
    const Family *family = family_of_name_for(module->pass->target, name);
    if (!family) {
        return false;
    }
    const Intrinsic *row = intrinsic_for(module->pass->target, name, strlen(name));
    bool is_stand_in = row && LLVMIsDeclaration(global->value) &&
                       (name != global->name || !outline_declares(module->outline, name));
    bool is_in_header = !row && family_header_of(family, name) &&
                        has_local_linkage(global->value) && !global->definition;
    if (!is_stand_in && !is_in_header) {
        return false;
    }
    global->callee =
        callee_named(module->scratch, family, module->pass->checks->registry, module->arch, name);
    /* One such as __clz is ordinary code. */
    if (is_in_header && !family->needs(module->scratch, &global->callee, module->arch, 0)) {
        return false;
    }
    global->kind = GLOBAL_INTRINSIC;
    global->name = global->word = name;
    const char *number = strchr(global->symbol, '.');
    if (row && number) {
        global->callee.intrinsic = row + strtoul(number + 1, NULL, 10);
    }
    return true;
}

static const char *tested_features(Module *module, const char *name) {
    EACH (function, module->pass->checks->guard_functions) {
        if (function_matches(function->pattern, name)) {
            FeatureSet features = function->features.on[module->arch->id];
            return strings_join(module->scratch,
                                feature_names(module->scratch, module->arch->features, features),
                                ",");
        }
    }
    const RuntimeTest *test =
        starts_with(name, "cpuinfo_") ? runtime_test_named(TEST_FUNCTION, name) : NULL;
    return test ? test->features : NULL;
}

static bool is_in_library(const Module *module, const Global *global) {
    const char *word = global->word;
    return !global->definition &&
           (is_among(global->name, "std::* __gnu_cxx::* __cxxabiv1::*") ||
            is_among(global->symbol, "_Znw* _Zna* _Zdl* _Zda*") ||
            !(outline_declares(module->outline, word) || starts_with(word, "_Z") ||
              outline_declares(module->outline, format(module->scratch, "_%s", word))));
}

static void describe_function(Module *module, Global *global, const char *demangled) {
    LLVMValueRef value = global->value;
    bool is_lambda = strstr(demangled, "::operator()") &&
                     (strstr(demangled, "::{lambda") || strstr(demangled, "::$_"));
    global->definition = find_definition(module, global, is_lambda);
    if (LLVMIsAFunction(value) && find_intrinsic(module, global)) {
        global->is_defined = false;
        return;
    }
    if (global->definition) {
        global->name = copy_string(module->arena, global->definition->name);
    }
    global->tested = tested_features(module, global->name);
    /* The C library's inline copies of its functions would hide what they are. */
    bool is_copy = LLVMGetLinkage(value) == LLVMAvailableExternallyLinkage;
    bool is_fortified = ends_with(global->symbol, ".inline") && !global->definition;
    if (is_fortified || (!global->is_defined && is_in_library(module, global)) ||
        (is_copy && !global->definition && !module->is_cpp) ||
        (is_copy && starts_with(global->name, "std::"))) {
        global->kind = GLOBAL_LIBRARY;
        global->symbol = is_fortified ? global->name : global->symbol;
        global->is_defined = false;
    }
}

static const char *linker_symbol(Module *module, LLVMValueRef value) {
    const char *name = value_name(value);
    if (*name == '\1') {
        name += 1 + (name[1] == '_' && strstr(module->pass->target->triple, "-apple"));
    }
    if (!*name) {
        return format(module->arena, ".unnamed.%u", module->unnamed_count++);
    }
    return copy_string(module->arena, name);
}

/* The last name in a mangled symbol, after its length and before any "_0". */
static const char *last_mangled(Arena *arena, const char *symbol) {
    for (const char *at = symbol + strlen(symbol); --at > symbol;) {
        char *start = NULL;
        size_t length = at[-1] == 'E' ? strtoul(at, &start, 10) : 0;
        if (length && length <= strlen(start) && (!start[length] || start[length] == '_')) {
            return copy_bytes(arena, start, length);
        }
    }
    return symbol;
}

/* Clang names a function's static variable, and the constant that fills a local one, after both. */
static void describe_variable(Module *module, Global *global) {
    global->kind = GLOBAL_VARIABLE;
    const char *dot = strrchr(global->symbol, '.');
    if (starts_with(global->symbol, "_ZZ")) {
        global->name = global->word = last_mangled(module->arena, global->symbol);
    } else if (dot && global->symbol[0] != '.') {
        const char *start = after_prefix(global->symbol, "__const.");
        start = strchr(start ? start : global->symbol, '.');
        start = start ? start + 1 : global->symbol;
        global->name = global->word = copy_bytes(module->arena, start, strcspn(start, "."));
    } else {
        global->definition = outline_variable(module->outline, global->name);
    }
}

static Global *describe(Module *module, LLVMValueRef value) {
    Global *global = NEW(module->scratch, Global);
    const char *symbol = linker_symbol(module, value);
    *global = (Global){value,  GLOBAL_FUNCTION, symbol,
                       symbol, symbol,          .is_defined = !LLVMIsDeclaration(value)};
    if (starts_with(symbol, "llvm.")) {
        global->kind = GLOBAL_LLVM;
        global->is_defined = false;
        return global;
    }
    /* After a dot comes a version's name, or a number. */
    const char *stem = symbol[0] != '.' && strchr(symbol, '.')
                           ? copy_bytes(module->arena, symbol, strcspn(symbol, "."))
                           : symbol;
    const char *demangled = stem;
    global->name = stem;
    if (starts_with(stem, "_Z")) {
        demangled = symbol_demangled(module->scratch, stem);
        global->name = plain_name(module->arena, demangled);
    }
    global->word = last_word(global->name);
    if (names_function(value)) {
        describe_function(module, global, demangled);
    } else {
        describe_variable(module, global);
    }
    return global;
}

Global *global_of(Module *module, LLVMValueRef value) {
    Global *global = object_map_get(&module->globals, value);
    if (!global) {
        global = describe(module, value);
        object_map_put(module->scratch, &module->globals, value, global);
    }
    return global;
}

/* As AArch64 passes them, up to the first argument that is neither a number nor a pointer. */
static uint8_t narrow_arguments_of(LLVMValueRef function) {
    enum { REGISTERS = 8, NARROW_BITS = 32, WORD_BITS = 64 };
    unsigned narrow = 0;
    unsigned number = 0;
    unsigned result = LLVMGetEnumAttributeKindForName("sret", strlen("sret"));
    for (unsigned index = 0; index < LLVMCountParams(function) && number < REGISTERS; index++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, index));
        LLVMTypeKind kind = LLVMGetTypeKind(type);
        unsigned bits = kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
        if (kind == LLVMArrayTypeKind || kind == LLVMStructTypeKind || bits > WORD_BITS) {
            break;
        }
        narrow |= (unsigned)(bits && bits <= NARROW_BITS) << number;
        number += bits || (kind == LLVMPointerTypeKind &&
                           !LLVMGetEnumAttributeAtIndex(function, index + 1, result));
    }
    return (uint8_t)narrow;
}

Reference reference_to(const Global *global, bool is_called, Span span) {
    bool is_own = global->kind == GLOBAL_FUNCTION || global->kind == GLOBAL_INTRINSIC;
    ReferenceKind kind = global->kind == GLOBAL_VARIABLE ? REFERENCE_VARIABLE
                         : !is_own                       ? REFERENCE_LIBRARY
                         : is_called                     ? REFERENCE_CALL
                                                         : REFERENCE_ADDRESS;
    return (Reference){kind,
                       global->symbol,
                       equal(global->name, global->symbol) ? NULL : global->name,
                       span,
                       global->tested != NULL,
                       .narrow_arguments =
                           kind != REFERENCE_LIBRARY && LLVMIsAFunction(global->value)
                               ? narrow_arguments_of(global->value)
                               : 0};
}
