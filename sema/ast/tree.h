/* Questions about the nodes of a declaration's tree. */
#ifndef NEONCHECK_SEMA_AST_TREE_H
#define NEONCHECK_SEMA_AST_TREE_H

#include "sema/libclang/node.h"
#include "sema/libclang/strings.h"
#include "support/list.h"

/* NULL if there are fewer children. */
Node *node_child(const Node *node, unsigned index);
Node *node_root(Node *node);
/* Parentheses or an implicit conversion. */
bool node_is_wrapper(const Node *node);
bool node_is_cast(const Node *node);
bool is_function_kind(enum CXCursorKind kind);
/* The node with all the wrappers around it. */
Node *node_outermost(Node *node);
/* Looks through parentheses and implicit conversions. */
Node *node_unwrap(Node *node);
/* Looks through explicit casts too. */
Node *node_uncast(Node *node);
/* The value of an integer expression, as far as Clang can fold it. */
bool node_integer(const Node *node, long long *value);
/* Whether both are the same number, or the same expression with no sign of a side effect. */
bool nodes_have_same_value(Arena *arena, const Node *left, const Node *right);
/* "+", "&&", "+=", "!" and so on, for a unary, binary or assigning operator; else "". */
const char *node_operator(Arena *arena, const Node *node);

#endif
