/* Finds a function's target attribute. Its attribute cursors include those from macros, pragmas,
 * earlier declarations and templates. */
#include "sema/target/function_target.h"

#include "sema/libclang/internals.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *text;
    bool is_version, has_clones;
} TargetSearch;

static const char *token_at(Arena *arena, CXTranslationUnit unit, CXSourceLocation location) {
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit, clang_getRange(location, location), &tokens, &count);
    const char *text = "";
    if (count) {
        CXString spelling = clang_getTokenSpelling(unit, tokens[0]);
        text = copy_string(arena, clang_getCString(spelling));
        clang_disposeString(spelling);
    }
    clang_disposeTokens(unit, tokens, count);
    return text;
}

/* The name after the scope of [[gnu::target(...)]]. */
static const char *scoped_name(Arena *arena, CXTranslationUnit unit, CXCursor attribute) {
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit, clang_getCursorExtent(attribute), &tokens, &count);
    const char *name =
        count > 2 ? token_at(arena, unit, clang_getTokenLocation(unit, tokens[2])) : "";
    clang_disposeTokens(unit, tokens, count);
    return name;
}

const char *attribute_name(Arena *arena, CXCursor attribute) {
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(attribute);
    const char *name = token_at(arena, unit, clang_getCursorLocation(attribute));
    if (equal(name, "gnu") || equal(name, "__gnu__") || equal(name, "clang")) {
        name = scoped_name(arena, unit, attribute);
    }
    size_t length = strlen(name);
    bool is_wrapped = length > 4 && starts_with(name, "__") && ends_with(name, "__");
    return is_wrapped ? copy_bytes(arena, name + 2, length - 4) : name;
}

const char *token_at_cursor(Arena *arena, CXCursor cursor) {
    return token_at(arena, clang_Cursor_getTranslationUnit(cursor),
                    clang_getCursorLocation(cursor));
}

typedef struct {
    Arena *arena;
    const char *names;
    CXCursor found;
} AttributeSearch;

static enum CXChildVisitResult match_attribute(CXCursor cursor, CXCursor parent,
                                               CXClientData data) {
    (void)parent;
    AttributeSearch *search = data;
    if (cursor.kind == CXCursor_UnexposedAttr &&
        is_among(attribute_name(search->arena, cursor), search->names)) {
        search->found = cursor;
        return CXChildVisit_Break;
    }
    return clang_isStatement(cursor.kind) ? CXChildVisit_Break : CXChildVisit_Continue;
}

static CXCursor find_attribute(Arena *arena, CXCursor declaration, const char *names) {
    AttributeSearch search = {arena, names, clang_getNullCursor()};
    if (clang_Cursor_hasAttrs(declaration)) {
        clang_visitChildren(declaration, match_attribute, &search);
    }
    return search.found;
}

bool has_attribute(Arena *arena, CXCursor declaration, const char *names) {
    return !clang_Cursor_isNull(find_attribute(arena, declaration, names));
}

const char *attribute_argument(Arena *arena, CXCursor declaration, const char *name) {
    CXCursor attribute = find_attribute(arena, declaration, name);
    return clang_Cursor_isNull(attribute) ? NULL : attribute_string(arena, attribute);
}

static enum CXChildVisitResult read_attribute(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    TargetSearch *search = data;
    if (!clang_isAttribute(cursor.kind)) {
        /* Attributes come first, but for a template's parameters. */
        return clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_ParmDecl
                   ? CXChildVisit_Continue
                   : CXChildVisit_Break;
    }
    if (cursor.kind != CXCursor_UnexposedAttr) {
        return CXChildVisit_Continue;
    }
    const char *name = attribute_name(search->arena, cursor);
    search->has_clones |= equal(name, "target_clones");
    search->is_version = equal(name, "target_version");
    if (search->is_version || equal(name, "target")) {
        search->text = attribute_string(search->arena, cursor);
        return CXChildVisit_Break; /* of several, Clang takes the first */
    }
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult find_operator(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    if (cursor.kind != CXCursor_CXXMethod && cursor.kind != CXCursor_FunctionTemplate) {
        return CXChildVisit_Continue;
    }
    *(CXCursor *)data = cursor;
    return CXChildVisit_Break;
}

CXCursor lambda_operator(CXCursor lambda) {
    CXCursor method = clang_getNullCursor();
    clang_visitChildren(clang_getTypeDeclaration(clang_getCursorType(lambda)), find_operator,
                        &method);
    return method;
}

FunctionTarget function_target(Arena *arena, Prober *prober, const Target *target,
                               CXCursor function) {
    FunctionTarget result = {.features = target->features, .arch = target->arch};
    if (function.kind == CXCursor_LambdaExpr) {
        function = lambda_operator(function);
    }
    if (function.kind != CXCursor_FunctionTemplate && !clang_Cursor_hasAttrs(function)) {
        return result;
    }
    TargetSearch search = {.arena = arena};
    clang_visitChildren(function, read_attribute, &search);
    /* One body serves all clones, so it can rely on no more than the default one has. */
    result.is_multiversioned = search.is_version || search.has_clones;
    if (search.text && !equal(search.text, "default")) {
        result.attribute = search.text;
        result.features = target->arch->attribute_features(arena, prober, target, search.text);
    }
    return result;
}
