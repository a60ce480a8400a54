/* A declaration's cursors as a plain tree, so that each is fetched from libclang only once. */
#ifndef NEONCHECK_SEMA_LIBCLANG_NODE_H
#define NEONCHECK_SEMA_LIBCLANG_NODE_H

#include "support/arena.h"

#include <clang-c/Index.h>
#include <stdbool.h>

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
/* The next node of a walk over `root` and all below it, parents first. NULL at the end. */
Node *node_following(const Node *node, const Node *root);

#endif
