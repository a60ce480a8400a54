#include "sema/parse/stand_ins/placeholders.h"

#include "builtins/families/guesses.h"
#include "sema/libclang/strings.h"
#include "sema/parse/user_files.h"
#include "support/text.h"

#include <string.h>

static bool is_called(Parsed *parsed, const Diagnostic *diagnostic) {
    Lexer lexer = place_lexer(diagnostic->place);
    return !token_is(lexer_next(&lexer), diagnostic->undeclared) ||
           token_is(lexer_next(&lexer), "(") || macro_covers(parsed->macros, diagnostic->place);
}

static bool deserves_placeholder(Parsed *parsed, const Diagnostic *diagnostic) {
    const char *name = diagnostic->undeclared;
    if (parsed->has_unjudged_header && starts_with(name, "__arm_") && strstr(name, "cx")) {
        return false; /* it is meant as one of CDE's */
    }
    VectorType type;
    const Pass *pass = parsed->pass;
    const Family *owner = family_of_type_for(pass->target, name, &type);
    if (owner && owner->header_guard) {
        return macro_is_defined(parsed->macros, owner->header_guard);
    }
    if (owner) {
        return owner->catalog && inclusion_of(parsed->inclusions, owner->catalog->headers).source;
    }
    if (starts_with(diagnostic->message, "unknown type") || !is_called(parsed, diagnostic) ||
        macro_is_defined(parsed->macros, name)) {
        return false;
    }
    return family_meant(parsed->arena, pass->checks->registry, pass->target, name) != NULL;
}

bool is_implicit_declaration(CXCursor reference, CXCursor declaration) {
    return declaration.kind == CXCursor_FunctionDecl &&
           clang_equalLocations(clang_getCursorLocation(reference),
                                clang_getCursorLocation(declaration)) &&
           clang_getCursorType(declaration).kind == CXType_FunctionNoProto &&
           clang_getCursorResultType(declaration).kind == CXType_Int;
}

bool is_implicit_call(Arena *arena, CXCursor reference, CXCursor declaration) {
    return is_implicit_declaration(reference, declaration) &&
           !starts_with(cursor_name(arena, declaration), "__builtin_");
}

typedef struct {
    Parsed *parsed;
    StringList *names;
    Map seen;
} NameSearch;

static void consider(NameSearch *search, const Diagnostic *diagnostic) {
    const char *name = diagnostic->undeclared;
    if (name && diagnostic->place.source && !is_stand_in(diagnostic->place.source) &&
        !map_get(&search->seen, name) && deserves_placeholder(search->parsed, diagnostic)) {
        map_put(search->parsed->arena, &search->seen, name, name);
        PUSH(search->parsed->arena, *search->names, name);
    }
}

/* A pragma can silence Clang's complaint of such a call, and in C the parse then goes on. */
static enum CXChildVisitResult find_implicit(CXCursor cursor, CXCursor parent, CXClientData data) {
    NameSearch *search = data;
    Parsed *parsed = search->parsed;
    if (parent.kind == CXCursor_TranslationUnit &&
        (!clang_isDeclaration(cursor.kind) ||
         !is_user_location(parsed, clang_getCursorLocation(cursor)))) {
        return CXChildVisit_Continue;
    }
    if (cursor.kind == CXCursor_DeclRefExpr &&
        is_implicit_call(parsed->arena, cursor, clang_getCursorReferenced(cursor))) {
        const char *name = cursor_name(parsed->arena, cursor);
        Place place = place_at(parsed->places, clang_getCursorLocation(cursor));
        consider(search, &(Diagnostic){place, "", .undeclared = name});
    }
    return CXChildVisit_Recurse;
}

bool placeholders_extend(Parsed *parsed, StringList *names) {
    NameSearch search = {parsed, names};
    EACH (name, *names) {
        map_put(parsed->arena, &search.seen, *name, name);
    }
    size_t old_count = names->count;
    EACH (diagnostic, parsed->diagnostics) {
        consider(&search, diagnostic);
    }
    const Pass *pass = parsed->pass;
    parsed->may_hide_implicit_calls = !parsed->is_cpp && !parsed->diagnostics.count && !old_count &&
                                      !pass->seeks_implicit_calls && !pass->is_strict &&
                                      !pass->checks->takes_no_shortcuts;
    if (!parsed->is_cpp && !parsed->may_hide_implicit_calls) {
        clang_visitChildren(clang_getTranslationUnitCursor(parsed->places->unit), find_implicit,
                            &search);
    }
    return names->count > old_count;
}

static const char *lane_type(VectorType type) {
    if (type.lane_bits >= 64) {
        return type.kind == LANE_FLOAT ? "double" : "long long";
    }
    if (type.lane_bits == 32) {
        return type.kind == LANE_FLOAT ? "float" : "int";
    }
    return type.lane_bits == 16 ? "short" : "char";
}

static void add_type(Text *text, const char *name, VectorType type) {
    const char *vector = "";
    if (type.lanes) {
        vector = format(text->arena, "__attribute__((vector_size(%u)))",
                        type.lanes * type.lane_bits / 8);
    }
    if (type.vectors > 1) {
        text_printf(text, "typedef struct { %s %s val[%u]; } %s;\n", lane_type(type), vector,
                    type.vectors, name);
    } else {
        text_printf(text, "typedef %s %s %s;\n", lane_type(type), vector, name);
    }
}

Buffer placeholders_header(Arena *arena, StringList names) {
    Text text = {.arena = arena};
    EACH (name, names) {
        VectorType type;
        if (family_of_type(NULL, *name, &type)) {
            add_type(&text, *name, type);
        } else {
            text_printf(&text, "extern struct " PLACEHOLDER_PREFIX "%s { char c; } %s;\n", *name,
                        *name);
        }
    }
    return (Buffer){PLACEHOLDER_PATH, text_string(&text), text.size};
}
