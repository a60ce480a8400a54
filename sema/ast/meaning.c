#include "sema/ast/meaning.h"

#include "sema/ast/builds.h"
#include "sema/parse/user_files.h"
#include "support/text.h"

typedef struct {
    Reading *reading;
    Place site;
    Map visited; /* declarations and macros; one that is not fixed ends the trace */
} MacroTrace;

static Place place_of(const MacroTrace *trace, CXCursor cursor) {
    return place_at(trace->reading->places, clang_getCursorLocation(cursor));
}

static bool is_fixed_word(MacroTrace *trace, Token word) {
    Reading *reading = trace->reading;
    const char *name = copy_bytes(reading->arena, word.start, word.size);
    if (word.kind != TOKEN_WORD || map_get(&trace->visited, name) ||
        intrinsic_for(reading->pass->target, word.start, word.size) ||
        !macro_is_defined(reading->parsed->macros, name)) {
        return true;
    }
    map_put(reading->arena, &trace->visited, name, trace);
    Place definition = macro_own_definition(reading->parsed->macros, name);
    if (!is_same_in_every_build(reading, trace->site, definition, name)) {
        return false;
    }
    Lexer body = place_lexer(definition);
    for (Token token; (token = lexer_next_in_line(&body)).kind;) {
        if (!is_fixed_word(trace, token)) {
            return false;
        }
    }
    return true;
}

/* The token as it is written, which may be in an #if of its own, or be a macro. */
static bool is_fixed_token(MacroTrace *trace, const Node *node) {
    Place place = place_of(trace, node->cursor);
    return !place.source || is_made_up(place.source) ||
           (is_same_in_every_build(trace->reading, trace->site, place, "") &&
            is_fixed_word(trace, place_token(place)));
}

static bool is_fixed(MacroTrace *trace, Node *node);

static bool is_deduced(CXType type) {
    while (type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
           type.kind == CXType_RValueReference) {
        type = clang_getPointeeType(type);
    }
    return type.kind == CXType_Auto;
}

static bool is_record(enum CXCursorKind kind) {
    return kind == CXCursor_StructDecl || kind == CXCursor_UnionDecl ||
           kind == CXCursor_ClassDecl || kind == CXCursor_ClassTemplate ||
           kind == CXCursor_EnumDecl;
}

typedef struct {
    MacroTrace *trace;
    CXCursor initializer; /* null if it counts */
    bool takes_parameters, takes_body, is_fixed;
} Parts;

static bool is_fixed_declaration(MacroTrace *trace, CXCursor declaration, bool takes_parameters);

static enum CXChildVisitResult read_part(CXCursor part, CXCursor parent, CXClientData data) {
    (void)parent;
    Parts *parts = data;
    if (part.kind == CXCursor_ParmDecl && parts->takes_parameters) {
        parts->is_fixed = is_fixed_declaration(parts->trace, part, false);
    } else if (clang_isReference(part.kind) ||
               (part.kind == CXCursor_CompoundStmt && parts->takes_body) ||
               (clang_isExpression(part.kind) && !is_same_node(part, parts->initializer))) {
        Node *tree = tree_build(parts->trace->reading->arena, part);
        parts->is_fixed = tree && is_fixed(parts->trace, tree);
    }
    return parts->is_fixed ? CXChildVisit_Continue : CXChildVisit_Break;
}

static bool is_fixed_declaration(MacroTrace *trace, CXCursor declaration, bool takes_parameters) {
    Reading *reading = trace->reading;
    if (!clang_isDeclaration(declaration.kind) ||
        declaration_map_get(&trace->visited, declaration)) {
        return true;
    }
    declaration_map_put(reading->arena, &trace->visited, declaration, trace);
    CXType type = clang_getCursorType(declaration);
    const ValueType *value = value_type(&reading->types, type);
    Place place = place_of(trace, declaration);
    bool is_number = value->kind == TYPE_NUMBER;
    if (!place.source ||
        (is_number && !is_user_location(reading->parsed, clang_getCursorLocation(declaration)))) {
        return true;
    }
    const char *name = cursor_name(reading->arena, declaration);
    if (!is_same_in_every_build(reading, trace->site, place, name)) {
        return false;
    }
    if (is_record(declaration.kind) ||
        (value->family && equal(name, value->spelling) &&
         clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)))) {
        return true;
    }
    bool takes_value = is_deduced(type) || (is_number && value->is_const);
    Parts parts = {trace,
                   takes_value ? clang_getNullCursor()
                               : clang_Cursor_getVarDeclInitializer(declaration),
                   takes_parameters, is_deduced(clang_getCursorResultType(declaration)), true};
    clang_visitChildren(declaration, read_part, &parts);
    return parts.is_fixed;
}

static bool is_fixed(MacroTrace *trace, Node *node) {
    if (node->call) {
        return is_fixed_token(trace, node);
    }
    bool is_name = node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr ||
                   clang_isReference(node->kind);
    if ((is_name || !node->first) && !is_fixed_token(trace, node)) {
        return false;
    }
    if (is_name && !is_fixed_declaration(trace, clang_getCursorReferenced(node->cursor), false)) {
        return false;
    }
    bool is_index = node->kind == CXCursor_ArraySubscriptExpr &&
                    type_of(&trace->reading->types, node->first)->kind == TYPE_POINTER;
    /* Only in C++ can the arguments choose the function. */
    bool is_first_enough =
        is_index || (node->kind == CXCursor_CallExpr && !trace->reading->facts.is_cpp);
    EACH_CHILD (child, node) {
        bool is_needed =
            is_first_enough ? child == node->first : !node_is_cast(node) || child != node->last;
        if (is_needed && !is_fixed(trace, child)) {
            return false;
        }
    }
    return true;
}

static MacroTrace trace_from(Reading *reading, const Node *node) {
    return (MacroTrace){reading, place_at(reading->places, clang_getCursorLocation(node->cursor))};
}

bool has_fixed_types(Reading *reading, Node *node) {
    MacroTrace trace = trace_from(reading, node);
    return is_fixed(&trace, node) && (!node_is_cast(node) || is_fixed(&trace, node->last));
}

bool has_fixed_meaning(Reading *reading, Place site, Token word) {
    return is_fixed_word(&(MacroTrace){reading, site}, word);
}

static enum CXVisitorResult read_field(CXCursor field, CXClientData data) {
    Parts *parts = data;
    parts->is_fixed &= is_fixed_declaration(parts->trace, field, false);
    return CXVisit_Continue;
}

static bool has_fixed_fields(MacroTrace *trace, const Node *list) {
    Parts parts = {trace, .is_fixed = true};
    clang_Type_visitFields(clang_getCanonicalType(clang_getCursorType(list->cursor)), read_field,
                           &parts);
    return parts.is_fixed;
}

/* Through a pointer, the parameters are those of a variable or of its typedef. */
static bool has_fixed_parameters(MacroTrace *trace, Node *call) {
    CXCursor callee = clang_getCursorReferenced(call->cursor);
    CXCursor typedef_name = clang_getTypeDeclaration(clang_getCursorType(callee));
    return clang_isDeclaration(callee.kind) && is_fixed_declaration(trace, typedef_name, true) &&
           is_fixed_declaration(trace, callee, true);
}

static bool is_fixed_result(MacroTrace *trace, Node *statement) {
    while (statement->parent && !is_function_kind(statement->kind) &&
           statement->kind != CXCursor_LambdaExpr) {
        statement = statement->parent;
    }
    EACH_CHILD (part, statement) {
        if ((clang_isReference(part->kind) || clang_isExpression(part->kind)) &&
            !is_fixed(trace, part)) {
            return false;
        }
    }
    return true;
}

bool has_fixed_destination(Reading *reading, Node *node) {
    MacroTrace trace = trace_from(reading, node);
    for (Node *user = node->parent; user; node = user, user = user->parent) {
        if (user->kind == CXCursor_ReturnStmt) {
            return is_fixed_result(&trace, user);
        }
        if (user->kind == CXCursor_CallExpr) {
            return has_fixed_parameters(&trace, user);
        }
        if (user->kind == CXCursor_InitListExpr) {
            if (!has_fixed_fields(&trace, user)) {
                return false;
            }
            continue;
        }
        /* The left of an assignment, a declaration's type, a member's name, the other branch. */
        bool is_told = false;
        for (Node *other = user->first; other; other = other->next) {
            bool tells = other != node && other->kind != CXCursor_CompoundStmt &&
                         (clang_isReference(other->kind) || clang_isExpression(other->kind));
            if (tells && !is_fixed(&trace, other)) {
                return false;
            }
            is_told |= tells;
        }
        if (!clang_isExpression(user->kind) || (is_told && user->kind == CXCursor_BinaryOperator)) {
            break;
        }
    }
    return true;
}
