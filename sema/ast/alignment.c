#include "sema/ast/alignment.h"

#include "sema/ast/objects.h"
#include "support/text.h"
#include "support/words.h"

enum { MOST_STEPS = 64 };

/* As it is written, since a typedef may lower the alignment. */
static CXType target_type(const Node *pointer) {
    CXType type = clang_getCursorType(pointer->cursor);
    for (int round = 0; round < 2; round++, type = clang_getCanonicalType(type)) {
        CXType pointee = clang_getPointeeType(type);
        pointee = pointee.kind == CXType_Invalid ? clang_getArrayElementType(type) : pointee;
        if (pointee.kind != CXType_Invalid) {
            return pointee;
        }
    }
    return (CXType){CXType_Invalid};
}

/* 0 for void, and for whatever else says nothing. */
static unsigned alignment_behind(const Node *pointer) {
    CXType type = target_type(pointer);
    long long alignment =
        clang_getCanonicalType(type).kind == CXType_Void ? 0 : clang_Type_getAlignOf(type);
    return alignment > 0 ? (unsigned)alignment : 0;
}

/* The initialiser of a local pointer that is never assigned, or NULL. Stepping it keeps its kind.
 */
static Node *initialiser_of(Reading *reading, Node *use) {
    CXCursor variable = clang_getCursorReferenced(use->cursor);
    if (variable.kind != CXCursor_VarDecl ||
        clang_getCanonicalType(clang_getCursorType(variable)).kind != CXType_Pointer) {
        return NULL;
    }
    Node *root = node_root(use);
    Node *value = NULL;
    for (Node *node = root; node; node = node_following(node, root)) {
        if (node->kind == CXCursor_VarDecl && clang_equalCursors(node->cursor, variable)) {
            value = node->last && clang_isExpression(node->last->kind) ? node->last : NULL;
        } else if (node->kind == CXCursor_BinaryOperator &&
                   node->first->kind == CXCursor_DeclRefExpr &&
                   clang_equalCursors(clang_getCursorReferenced(node->first->cursor), variable) &&
                   equal(node_operator(reading->arena, node), "=")) {
            return NULL;
        }
    }
    return value;
}

static bool is_pointer(Reading *reading, const Node *node) {
    return type_of(&reading->types, node)->kind == TYPE_POINTER;
}

/* The pointer that this one is made from, or NULL. */
static Node *step_back(Reading *reading, Node *pointer) {
    Node *next = NULL;
    if (node_is_cast(pointer)) {
        next = pointer->last;
    } else if (pointer->kind == CXCursor_BinaryOperator &&
               is_among(node_operator(reading->arena, pointer), "+ -")) {
        next = is_pointer(reading, pointer->first) ? pointer->first : pointer->last;
    } else if (pointer->kind == CXCursor_UnaryOperator &&
               equal(node_operator(reading->arena, pointer), "&")) {
        Node *element = node_unwrap(pointer->first);
        next = element->kind == CXCursor_ArraySubscriptExpr ? element->first : NULL;
    } else if (pointer->kind == CXCursor_DeclRefExpr) {
        next = initialiser_of(reading, pointer);
    }
    next = next ? node_unwrap(next) : NULL;
    return next && is_pointer(reading, next) ? next : NULL;
}

static enum CXChildVisitResult find_alignment(CXCursor child, CXCursor parent, CXClientData found) {
    (void)parent;
    *(bool *)found |= child.kind == CXCursor_AlignedAttr;
    return CXChildVisit_Continue;
}

/* Whether it points into a variable or a field that is declared with an alignment of its own. */
static bool is_declared_aligned(Node *pointer) {
    bool is_aligned = false;
    for (Node *node = pointer; node; node = node->first) {
        if (node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr) {
            clang_visitChildren(clang_getCursorReferenced(node->cursor), find_alignment,
                                &is_aligned);
        }
    }
    return is_aligned;
}

Promise promise_of(Reading *reading, Node *pointer) {
    Node *origin = node_unwrap(pointer);
    Promise promise = {.claimed = alignment_behind(origin)};
    Node *weakest = NULL;
    for (int steps = 0; promise.claimed > 1 && steps < MOST_STEPS; steps++) {
        Node *earlier = step_back(reading, origin);
        if (!earlier) {
            break;
        }
        origin = earlier;
        unsigned alignment = alignment_behind(origin);
        if (alignment && alignment < (weakest ? promise.known : promise.claimed)) {
            weakest = origin;
            promise.known = alignment;
        }
    }
    if (!weakest) {
        return (Promise){0};
    }
    /* Storage that is aligned well enough stays so, unless a known offset says otherwise. */
    Object object = object_behind(reading, pointer);
    bool is_askew = object.size && object.offset % promise.claimed != 0;
    if (!is_askew && (is_declared_aligned(origin) ||
                      (object.size && alignment_behind(origin) >= promise.claimed))) {
        return (Promise){0};
    }
    promise.source = take_string(reading->arena, clang_getTypeSpelling(target_type(weakest)));
    return promise;
}
