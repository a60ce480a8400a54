/* libclang tells of these keywords only in print: most in the function's type, and those that
 * callers need not know in its declaration. */
#include "sema/ast/modes.h"

#include "builtins/arch/arm/features.h"
#include "sema/target/function_target.h"
#include "support/text.h"

#include <string.h>

static int occurrences(const char *text, const char *word) {
    int count = 0;
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        count += !is_word_byte(at[strlen(word)]);
    }
    return count;
}

/* A pointer to a function, among the parameters or as the result, may have the keyword too. */
static bool has_own(Reading *reading, CXType type, const char *word) {
    int count = occurrences(full_spelling(&reading->types, type), word);
    for (int index = -1; count > 0 && index < clang_getNumArgTypes(type); index++) {
        CXType part =
            index < 0 ? clang_getResultType(type) : clang_getArgType(type, (unsigned)index);
        count -= occurrences(full_spelling(&reading->types, part), word);
    }
    return count > 0;
}

static void read_type(Reading *reading, CXType type, FunctionMode *mode) {
    if (!strstr(full_spelling(&reading->types, type), "__arm_")) {
        return;
    }
    mode->mode = has_own(reading, type, "__arm_streaming")              ? MODE_STREAMING
                 : has_own(reading, type, "__arm_streaming_compatible") ? MODE_EITHER
                                                                        : MODE_NORMAL;
    mode->callers_mode = mode->mode;
    mode->state = (has_own(reading, type, "(\"za\")") ? USES_ZA : 0U) |
                  (has_own(reading, type, "(\"zt0\")") ? USES_ZT0 : 0U);
}

typedef struct {
    Arena *arena;
    StringList names;
} Keywords;

static enum CXChildVisitResult find_keywords(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Keywords *search = data;
    if (cursor.kind == CXCursor_UnexposedAttr) {
        PUSH(search->arena, search->names, attribute_name(search->arena, cursor));
    }
    return clang_isStatement(cursor.kind) ? CXChildVisit_Break : CXChildVisit_Continue;
}

StringList attribute_names(Arena *arena, CXCursor function) {
    Keywords search = {arena};
    clang_visitChildren(function, find_keywords, &search);
    return search.names;
}

static void read_declaration(Arena *arena, CXCursor function, FunctionMode *mode) {
    StringList names = attribute_names(arena, function);
    if (strings_contain(names, "__arm_locally_streaming")) {
        mode->mode = MODE_STREAMING;
    }
    if (!strings_contain(names, "__arm_new")) {
        return;
    }
    const char *keyword = strstr(cursor_declaration(arena, function), "__arm_new(");
    /* Clang prints no attributes of a template. Then any state is taken as made. */
    mode->state |= keyword ? 0 : USES_ZA | USES_ZT0;
    for (; keyword; keyword = strstr(keyword + 1, "__arm_new(")) {
        const char *states = copy_bytes(arena, keyword, strcspn(keyword, ")"));
        mode->state |=
            (strstr(states, "za") ? USES_ZA : 0U) | (strstr(states, "zt0") ? USES_ZT0 : 0U);
    }
}

FunctionMode function_mode(Reading *reading, CXCursor function) {
    FunctionMode mode = {0};
    function = function.kind == CXCursor_LambdaExpr ? lambda_operator(function) : function;
    read_type(reading, clang_getCanonicalType(clang_getCursorType(function)), &mode);
    if (function.kind == CXCursor_FunctionTemplate || clang_Cursor_hasAttrs(function)) {
        read_declaration(reading->arena, function, &mode);
    }
    return mode;
}

FunctionMode mode_around(Reading *reading, const Node *node) {
    while (node && !is_function_kind(node->kind) && node->kind != CXCursor_LambdaExpr) {
        node = node->parent;
    }
    return node ? function_mode(reading, node->cursor) : (FunctionMode){0};
}

void modes_narrow_bodies(Reading *reading) {
    EACH (body, reading->bodies) {
        FeatureSet *features = &body->target.features;
        if (body->target.arch->id != ARCH_AARCH64 || !(*features & FEATURE_BIT(SME)) ||
            !(*features & FEATURE_BIT(SVE)) || (*features & FEATURE_BIT(SME_FA64)) ||
            mode_around(reading, body->node).callers_mode != MODE_STREAMING) {
            continue;
        }
        FeatureSet enabled = *features;
        EACH_FEATURE (feature, &arm_features, enabled) {
            bool is_of_sve =
                features_required(&arm_features, feature_bit(feature)) & FEATURE_BIT(SVE);
            *features &= is_of_sve ? ~feature_bit(feature) : *features;
        }
    }
}
