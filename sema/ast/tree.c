#include "sema/ast/tree.h"

#include "sema/libclang/internals.h"
#include "support/text.h"

Node *node_child(const Node *node, unsigned index) {
    Node *child = node->first;
    while (child && index--) {
        child = child->next;
    }
    return child;
}

Node *node_root(Node *node) {
    while (node->parent) {
        node = node->parent;
    }
    return node;
}

bool node_is_wrapper(const Node *node) {
    if (node->child_count != 1 || node->call || !clang_isExpression(node->first->kind)) {
        return false;
    }
    if (node->kind != CXCursor_UnexposedExpr) {
        return node->kind == CXCursor_ParenExpr;
    }
    /* libclang gives the same kind to va_arg, swizzles and what is left of a faulty expression. */
    return clang_equalLocations(clang_getCursorLocation(node->cursor),
                                clang_getCursorLocation(node->first->cursor)) &&
           clang_getCursorType(node->cursor).kind != CXType_Dependent &&
           clang_getCanonicalType(clang_getCursorType(node->first->cursor)).kind !=
               CXType_ExtVector;
}

bool node_is_cast(const Node *node) {
    switch (node->kind) {
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXConstCastExpr:
        return node->last && clang_isExpression(node->last->kind);
    default:
        return false;
    }
}

bool is_function_kind(enum CXCursorKind kind) {
    return kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
           kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
           kind == CXCursor_ConversionFunction || kind == CXCursor_FunctionTemplate;
}

Node *node_unwrap(Node *node) {
    while (node_is_wrapper(node)) {
        node = node->first;
    }
    return node;
}

Node *node_uncast(Node *node) {
    node = node_unwrap(node);
    while (node_is_cast(node)) {
        node = node_unwrap(node->last);
    }
    return node;
}

Node *node_outermost(Node *node) {
    while (node->parent && node_is_wrapper(node->parent)) {
        node = node->parent;
    }
    return node;
}

bool node_integer(const Node *node, long long *value) {
    CXEvalResult result =
        clang_isExpression(node->kind) ? clang_Cursor_Evaluate(node->cursor) : NULL;
    if (!result) {
        return false;
    }
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer) {
        *value = clang_EvalResult_getAsLongLong(result);
    }
    clang_EvalResult_dispose(result);
    return is_integer;
}

/* "" unless Clang can fold it to a number. */
static const char *folded(Arena *arena, const Node *node) {
    CXEvalResult result =
        clang_isExpression(node->kind) ? clang_Cursor_Evaluate(node->cursor) : NULL;
    CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
    const char *text = "";
    if (kind == CXEval_Int) {
        text = format(arena, "%lld", clang_EvalResult_getAsLongLong(result));
    } else if (kind == CXEval_Float) {
        text = format(arena, "%a", clang_EvalResult_getAsDouble(result));
    }
    clang_EvalResult_dispose(result);
    return text;
}

static const char *node_label(Arena *arena, const Node *node) {
    return format(arena, "%d %u %s %s %s", node->kind, node->child_count,
                  cursor_name(arena, node->cursor), node_operator(arena, node),
                  node->first ? "" : folded(arena, node));
}

bool nodes_have_same_value(Arena *arena, const Node *left, const Node *right) {
    const char *number = folded(arena, left);
    if (*number) {
        return equal(number, folded(arena, right));
    }
    /* Equal labels have equally many children, so the two walks end together. */
    for (const Node *one = left, *other = right; one;
         one = node_following(one, left), other = node_following(other, right)) {
        const char *symbol = node_operator(arena, one);
        if ((one->kind == CXCursor_CallExpr && !one->call) ||
            one->kind == CXCursor_CompoundAssignOperator || equal(symbol, "++") ||
            equal(symbol, "--") || !equal(node_label(arena, one), node_label(arena, other))) {
            return false;
        }
    }
    return true;
}
