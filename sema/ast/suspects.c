#include "sema/ast/suspects.h"

#include "builtins/families/meaning.h"
#include "sema/ast/constants.h"
#include "sema/ast/reading.h"
#include "sema/parse/precompile/prefix.h"
#include "support/text.h"

/* A label may head a loop too. */
static bool is_in_loop(const Node *node) {
    for (; node; node = node->parent) {
        if (node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
            node->kind == CXCursor_DoStmt || node->kind == CXCursor_CXXForRangeStmt ||
            node->kind == CXCursor_LabelStmt) {
            return true;
        }
    }
    return false;
}

static bool names_local(const Node *root) {
    for (const Node *node = root; node; node = node_following(node, root)) {
        CXCursor named = node->kind == CXCursor_DeclRefExpr
                             ? clang_getCursorReferenced(node->cursor)
                             : clang_getNullCursor();
        if (named.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(named) != 1) {
            return true;
        }
    }
    return false;
}

/* A call that stands alone, on nothing that the function made, is there to see that it compiles. */
static bool is_discarded(Node *node) {
    const Node *parent = node_outermost(node)->parent;
    if (parent && parent->kind == CXCursor_CompoundStmt) {
        return node->call && !is_in_loop(node) && !names_local(node);
    }
    return parent && node_is_cast(parent) &&
           clang_getCursorType(parent->cursor).kind == CXType_Void;
}

static bool is_handed_on(Node *call) {
    const Node *parent = node_outermost(call)->parent;
    return parent && (parent->kind == CXCursor_CallExpr || parent->kind == CXCursor_ReturnStmt);
}

static bool names_variable_or_call(const Node *call) {
    for (const Node *node = node_following(call, call); node; node = node_following(node, call)) {
        if (node->kind == CXCursor_CallExpr ||
            (node->kind == CXCursor_DeclRefExpr &&
             clang_getCursorReferenced(node->cursor).kind == CXCursor_VarDecl)) {
            return true;
        }
    }
    return false;
}

/* The whole body of a function that only passes its parameters on, for other units to call. */
static bool is_exported_wrapper(Node *call) {
    const Node *statement = node_outermost(call)->parent;
    const Node *body =
        statement && statement->kind == CXCursor_ReturnStmt ? statement->parent : NULL;
    const Node *function = body && body->first == body->last ? body->parent : NULL;
    return function && function->kind == CXCursor_FunctionDecl && !names_variable_or_call(call) &&
           clang_getCursorLinkage(function->cursor) == CXLinkage_External &&
           !clang_Cursor_isFunctionInlined(function->cursor);
}

static bool is_suspect(const Call *call) {
    Node *node = ((const ReadCall *)call)->node;
    if (is_discarded(node) || is_exported_wrapper(node)) {
        return false;
    }
    Meaning meaning = call->callee->family->meaning(callee_full_name(call->callee));
    switch (meaning.action) {
    case DOES_STORE:
        return is_in_loop(node);
    case DOES_LOAD:
        return meaning.element_bytes == 1 || !is_handed_on(node) || is_in_loop(node);
    case DOES_SPLAT:
    case DOES_REINTERPRET:
    case DOES_COUNT_LANES:
        return false;
    case DOES_TAKE_LOW_HALF:
    case DOES_TAKE_HIGH_HALF:
    case DOES_COMPARE:
    case DOES_MASK:
    case DOES_COUNT_BITS:
        return true;
    default:
        return (meaning.action >= DOES_SET_ALL && meaning.action <= DOES_SET_FIRST) ||
               !is_handed_on(node);
    }
}

bool has_suspect_calls(Reading *reading) {
    EACH (item, reading->facts.calls) {
        const Call *call = *item;
        if (call->callee->family->meaning && call->is_judged && call->site.function &&
            ((const ReadCall *)call)->node && is_suspect(call)) {
            return true;
        }
    }
    return reading->pass->prefix && reading->pass->prefix->has_suspect_calls;
}

bool is_users_file(Reading *reading, const char *path) {
    UserFileList lists[] = {reading->facts.files, reading->pass->prefix
                                                      ? reading->pass->prefix->files
                                                      : (UserFileList){0}};
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        EACH (file, lists[index]) {
            if (equal(file->lines.path, path)) {
                return true;
            }
        }
    }
    return false;
}

Place place_in_file(Reading *reading, const char *path, unsigned line, unsigned column) {
    EACH (file, reading->facts.files) {
        Source *source = file->source;
        if (!source || !equal(source->path, path)) {
            continue;
        }
        place_line((Place){source, 0});
        if (!line || line > source->line_starts.count) {
            break;
        }
        /* Clang counts a byte-order mark among the columns. */
        unsigned offset =
            (line == 1 ? 0 : source->line_starts.items[line - 1]) + (column ? column - 1 : 0);
        if (offset < source->size) {
            return (Place){source, offset};
        }
    }
    /* The place may lie in the precompiled part, of which there are no facts. */
    reading->parsed->rereads_prefix |= reading->pass->prefix != NULL;
    return (Place){0};
}

/* The name of the variable that gets the value, or a part of which does; or NULL. */
static const char *receiver_of(Arena *arena, Node *node) {
    while (node->parent && clang_isExpression(node->parent->kind) &&
           !equal(node_operator(arena, node->parent), "=")) {
        node = node->parent;
    }
    Node *target =
        node->parent && clang_isExpression(node->parent->kind) ? node->parent->first : node->parent;
    while (target && target->kind != CXCursor_DeclRefExpr && clang_isExpression(target->kind)) {
        target = target->first;
    }
    return target && (target->kind == CXCursor_VarDecl || target->kind == CXCursor_DeclRefExpr)
               ? cursor_name(arena, target->cursor)
               : NULL;
}

static bool is_named_elsewhere(Reading *reading, const Call *call, const char *name) {
    Arena *arena = reading->arena;
    Node *root = node_root(((const ReadCall *)call)->node);
    Place start = call->site.place;
    Place end = place_at(reading->places, clang_getRangeEnd(clang_getCursorExtent(root->cursor)));
    long long mentions = 0;
    Lexer lexer = place_lexer(start);
    for (Token token; end.source == start.source && (token = lexer_next(&lexer)).kind &&
                      token.start < start.source->bytes + end.offset;) {
        mentions += token_is(token, name);
    }
    for (Node *node = root; node; node = node_following(node, root)) {
        bool is_name = node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_VarDecl ||
                       node->kind == CXCursor_MemberRefExpr;
        if (!is_name || !equal(cursor_name(arena, node->cursor), name) ||
            place_at(reading->places, clang_getCursorLocation(node->cursor)).offset <
                start.offset) {
            continue;
        }
        if (is_discarded(node) || !is_emitted(reading, call->site.function, node)) {
            return true;
        }
        mentions--;
    }
    return mentions > 0;
}

bool may_be_used_elsewhere(Reading *reading, Place place) {
    EACH (item, reading->facts.calls) {
        const Call *call = *item;
        Node *node = ((const ReadCall *)call)->node;
        if (call->site.place.source != place.source || call->site.place.offset != place.offset ||
            !node || !call->site.function || call->site.function->is_template) {
            continue;
        }
        const char *name = receiver_of(reading->arena, node);
        if (is_discarded(node) || (name && is_named_elsewhere(reading, call, name))) {
            return true;
        }
    }
    return false;
}
