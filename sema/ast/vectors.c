#include "sema/ast/vectors.h"

#include "support/text.h"

static Site site_of(Facts *facts, const Function *function, Node *node) {
    Node *written = node_unwrap(node);
    CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(written->cursor));
    return (Site){place_at(facts->places, start), function,
                  written->call ? written->call->name : NULL};
}

static bool is_assignment(Facts *facts, const Node *node) {
    return node->kind == CXCursor_BinaryOperator && equal(node_operator(facts->arena, node), "=");
}

bool has_disputed_type(Facts *facts, Node *node) {
    node = node_unwrap(node);
    if (node->kind != CXCursor_BinaryOperator || is_assignment(facts, node)) {
        return false;
    }
    const ValueType *left = type_of(&facts->types, node_unwrap(node->first));
    const ValueType *right = type_of(&facts->types, node_unwrap(node->last));
    return (left->kind != TYPE_NUMBER && right->kind != TYPE_NUMBER &&
            (left->kind != right->kind || !neon_types_equal(left->neon, right->neon))) ||
           has_disputed_type(facts, node->first) || has_disputed_type(facts, node->last);
}

/* GCC too lets the operands of an operator differ, and a cast says what it means. */
static bool demands_same_type(Facts *facts, const Node *user) {
    bool is_operator =
        user->kind == CXCursor_BinaryOperator || user->kind == CXCursor_CompoundAssignOperator;
    return is_operator ? is_assignment(facts, user) : !node_is_cast(user) && !user->call;
}

void conversion_read(Facts *facts, const Function *function, Node *node) {
    if (node->child_count != 1 || !clang_isExpression(node->first->kind)) {
        return;
    }
    const ValueType *to = type_of(&facts->types, node);
    if (to->kind != TYPE_VECTOR) {
        return;
    }
    const ValueType *from = type_of(&facts->types, node->first);
    if (from->kind != TYPE_VECTOR || from->bits != to->bits ||
        neon_types_equal(from->neon, to->neon) || !node_is_wrapper(node)) {
        return;
    }
    const Node *user = node_outermost(node)->parent;
    if (user && demands_same_type(facts, user) && !has_disputed_type(facts, node)) {
        PUSH(facts->arena, facts->conversions,
             (Conversion){site_of(facts, function, node), node, from->neon, to->neon});
    }
}

static void initializer_read(Facts *facts, const Function *function, Node *value,
                             const ValueType *target) {
    if (value->kind == CXCursor_UnexposedExpr && value->child_count == 2 &&
        value->first->kind == CXCursor_MemberRef) {
        target = type_of(&facts->types, value->first);
        value = value->last;
    }
    /* Without inner braces, a vector initialises the first one of a tuple. */
    NeonType to = target->neon;
    to.vectors = 1;
    const ValueType *from = type_of(&facts->types, value);
    if ((target->kind == TYPE_VECTOR || target->kind == TYPE_TUPLE) && from->kind == TYPE_VECTOR &&
        from->bits == to.lanes * to.lane_bits && !neon_types_equal(from->neon, to) &&
        !has_disputed_type(facts, value)) {
        PUSH(facts->arena, facts->conversions,
             (Conversion){site_of(facts, function, value), value, from->neon, to});
    }
}

typedef struct {
    Facts *facts;
    const Function *function;
    Node *value;
} FieldReader;

/* Stops where values and fields may no longer pair up. */
static enum CXVisitorResult read_field(CXCursor field, CXClientData data) {
    FieldReader *reader = data;
    Node *value = reader->value;
    const ValueType *type = value_type(&reader->facts->types, clang_getCursorType(field));
    bool is_single =
        type->kind == TYPE_VECTOR || (type->kind == TYPE_NUMBER && !clang_Cursor_isBitField(field));
    if (!value || !is_single || type_of(&reader->facts->types, value)->kind != type->kind) {
        return CXVisit_Break;
    }
    initializer_read(reader->facts, reader->function, value, type);
    reader->value = value->next;
    return CXVisit_Continue;
}

void initializers_read(Facts *facts, const Function *function, Node *list) {
    const ValueType *whole = type_of(&facts->types, list);
    FieldReader reader = {facts, function, list->first};
    if (whole->kind == TYPE_RECORD) {
        CXType record = clang_getCanonicalType(clang_getCursorType(list->cursor));
        /* In C++ the values may be for base classes, or for a constructor. */
        if (!facts->is_cpp) {
            clang_Type_visitFields(record, read_field, &reader);
        }
    } else if (whole->kind != TYPE_POINTER && whole->kind != TYPE_TUPLE) {
        return;
    }
    for (Node *value = reader.value; value; value = value->next) {
        initializer_read(facts, function, value,
                         whole->kind == TYPE_POINTER ? whole->pointee : whole);
    }
}

static bool is_vector(Facts *facts, const Node *node) {
    return node && type_of(&facts->types, node)->kind == TYPE_VECTOR;
}

/* The NEON vector on which the node uses GNU syntax, or NULL. */
static Node *extended_vector(Facts *facts, Node *node, ExtensionKind *kind) {
    if (node->kind == CXCursor_InitListExpr) {
        *kind = EXTENSION_BRACES;
        return is_vector(facts, node) && !is_vector(facts, node->first) ? node : NULL;
    }
    if (node->kind == CXCursor_ArraySubscriptExpr) {
        *kind = EXTENSION_SUBSCRIPT;
        return is_vector(facts, node->first) ? node->first : NULL;
    }
    if (node_is_cast(node)) {
        *kind = EXTENSION_CAST;
        Node *operand = node_unwrap(node->last);
        const ValueType *from = type_of(&facts->types, operand);
        const ValueType *to = type_of(&facts->types, node);
        if (to->kind == TYPE_VECTOR && from->kind == TYPE_VECTOR) {
            return neon_types_equal(from->neon, to->neon) ? NULL : node;
        }
        if (to->kind == TYPE_VECTOR && from->kind == TYPE_NUMBER) {
            return node;
        }
        return to->kind == TYPE_NUMBER && from->kind == TYPE_VECTOR ? operand : NULL;
    }
    if (node->kind != CXCursor_BinaryOperator && node->kind != CXCursor_UnaryOperator &&
        node->kind != CXCursor_CompoundAssignOperator) {
        return NULL;
    }
    *kind = EXTENSION_OPERATOR;
    Node *vector = is_vector(facts, node->first) ? node->first : node->last;
    const char *symbol = is_vector(facts, vector) ? node_operator(facts->arena, node) : "";
    bool is_plain_c = !*symbol || equal(symbol, "=") || equal(symbol, ",") ||
                      equal(symbol, "__extension__") ||
                      (node->kind == CXCursor_UnaryOperator && equal(symbol, "&"));
    return is_plain_c ? NULL : vector;
}

void extension_read(Facts *facts, const Function *function, Node *node) {
    ExtensionKind kind = EXTENSION_BRACES;
    Node *vector = extended_vector(facts, node, &kind);
    if (vector) {
        PUSH(facts->arena, facts->extensions,
             (Extension){site_of(facts, function, node), kind, node,
                         type_of(&facts->types, vector)->neon});
    }
}
