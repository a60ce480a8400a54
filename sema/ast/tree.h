/* A declaration's cursors as a plain tree, so that each is fetched from libclang only once. */
#ifndef NEONCHECK_SEMA_AST_TREE_H
#define NEONCHECK_SEMA_AST_TREE_H

#include "sema/libclang/strings.h"
#include "support/list.h"

#include <clang-c/Index.h>

typedef struct Call Call;

typedef struct Node {
    CXCursor cursor;
    enum CXCursorKind kind;
    struct Node *parent, *first, *last, *next;
    unsigned child_count;
    bool is_borrowed;                  /* a default argument, copied to a call that leaves it out */
    const Call *call;                  /* set on a call of an intrinsic or builtin */
    const struct InlineCode *assembly; /* set on an asm statement that is compiled */
} Node;

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define EACH_CHILD(child, node) for (Node *child = (node)->first; child; (child) = (child)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

enum { DEEPEST_TREE = 4000 };

/* NULL if the code nests deeper than DEEPEST_TREE. */
Node *tree_build(Arena *arena, CXCursor root);
/* NULL if there are fewer children. */
Node *node_child(const Node *node, unsigned index);
Node *node_root(Node *node);
/* The next node of a walk over `root` and all below it, parents first. NULL at the end. */
Node *node_following(const Node *node, const Node *root);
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
