/* A declaration's cursors as a plain tree, so that each is fetched from libclang only once. */
#ifndef NEONCHECK_SEMA_TREE_H
#define NEONCHECK_SEMA_TREE_H

#include "support/list.h"

#include <clang-c/Index.h>

typedef struct Call Call;

typedef struct Node {
    CXCursor cursor;
    enum CXCursorKind kind;
    struct Node *parent, *first, *last, *next;
    unsigned child_count;
    const Call *call; /* set on a call of an intrinsic or NEON builtin */
} Node;

#define EACH_CHILD(child, node) for (Node *child = (node)->first; child; (child) = (child)->next)

enum { DEEPEST_TREE = 4000 };

/* NULL if the code nests deeper than DEEPEST_TREE. */
Node *tree_build(Arena *arena, CXCursor root);
/* NULL if there are fewer children. */
Node *node_child(const Node *node, unsigned index);
/* Looks through parentheses and implicit conversions. */
Node *node_unwrap(Node *node);
/* Looks through explicit casts too. */
Node *node_uncast(Node *node);
/* The value of an integer expression, as far as Clang can fold it. */
bool node_integer(const Node *node, long long *value);
/* "+", "&&", "+=", "!" and so on, for a unary, binary or assigning operator; else "". */
const char *node_operator(Arena *arena, const Node *node);

/* Copies and disposes. */
const char *take_string(Arena *arena, CXString string);
const char *cursor_name(Arena *arena, CXCursor cursor);

#endif
