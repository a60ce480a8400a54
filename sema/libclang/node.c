#include "sema/libclang/node.h"

#include "sema/libclang/internals.h"

typedef struct {
    Arena *arena;
    Node *open; /* the newest node; the next one's parent is it or one of its ancestors */
    unsigned depth;
    bool is_too_deep;
} TreeBuilder;

static void open_node(TreeBuilder *builder, CXCursor cursor) {
    Node *parent = builder->open;
    Node *node = NEW(builder->arena, Node);
    *node = (Node){.cursor = cursor, .kind = cursor.kind, .parent = parent};
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    parent->child_count++;
    builder->open = node;
    builder->depth++;
}

/* libclang visits the children of a capture's initialiser, and skips the initialiser itself. */
static void reopen(TreeBuilder *builder, CXCursor cursor) {
    TreeBuilder lambda = {0};
    while (builder->open->parent && !is_same_node(builder->open->cursor, cursor)) {
        lambda = !lambda.open && builder->open->kind == CXCursor_LambdaExpr ? *builder : lambda;
        builder->open = builder->open->parent;
        builder->depth--;
    }
    if (lambda.open && clang_isExpression(cursor.kind) &&
        !is_same_node(builder->open->cursor, cursor)) {
        *builder = lambda;
        open_node(builder, cursor);
    }
}

/* One recursive visit is several times cheaper than a visit for each node. */
static enum CXChildVisitResult add_node(CXCursor cursor, CXCursor parent, CXClientData data) {
    TreeBuilder *builder = data;
    reopen(builder, parent);
    open_node(builder, cursor);
    builder->is_too_deep = builder->depth > DEEPEST_TREE;
    return builder->is_too_deep ? CXChildVisit_Break : CXChildVisit_Recurse;
}

Node *tree_build(Arena *arena, CXCursor root) {
    Node *node = NEW(arena, Node);
    *node = (Node){.cursor = root, .kind = root.kind};
    TreeBuilder builder = {.arena = arena, .open = node};
    clang_visitChildren(root, add_node, &builder);
    return builder.is_too_deep ? NULL : node;
}

Node *node_following(const Node *node, const Node *root) {
    if (node->first) {
        return node->first;
    }
    while (node != root && !node->next) {
        node = node->parent;
    }
    return node == root ? NULL : node->next;
}
