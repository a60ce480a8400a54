#include "sema/ast/objects.h"

#include "support/text.h"

#include <limits.h>

static const Object unknown = {0};

static CXType canonical_type(CXCursor cursor) {
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static bool is_reference(CXType type) {
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

static bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

static CXCursor named_declaration(Node *node) {
    return node->kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(node->cursor)
                                              : clang_getNullCursor();
}

/* libclang shows such a parameter with the array type that was written. It is only a pointer. */
static bool is_array_parameter(CXCursor declaration) {
    return declaration.kind == CXCursor_ParmDecl &&
           is_array(clang_getCanonicalType(clang_getCursorType(declaration)));
}

static Object whole(Reading *reading, CXType type, CXCursor declaration) {
    long long size = clang_Type_getSizeOf(type);
    if (size <= 0) {
        return unknown;
    }
    if (clang_Cursor_isNull(declaration)) {
        return (Object){.size = size};
    }
    return (Object){cursor_name(reading->arena, declaration), size,
                    .declaration = place_at(reading->places, clang_getCursorLocation(declaration))};
}

static Object moved(Object object, const Node *pointer, const Node *steps, int sign) {
    if (!object.size) {
        return unknown;
    }
    CXType type = canonical_type(pointer->cursor);
    long long step = clang_Type_getSizeOf(type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                                                      : clang_getElementType(type));
    long long count = 0;
    if (step <= 0 || step > INT_MAX || !node_integer(steps, &count) || count > INT_MAX ||
        count < -INT_MAX || object.offset > INT_MAX || object.offset < -INT_MAX) {
        return unknown;
    }
    object.offset += sign * count * step;
    return object;
}

static enum CXVisitorResult keep_field(CXCursor field, CXClientData last) {
    *(CXCursor *)last = field;
    return CXVisit_Continue;
}

static Object object_of(Reading *reading, Node *value);

static Object member_object(Reading *reading, Node *member) {
    CXCursor field = clang_getCursorReferenced(member->cursor);
    if (field.kind != CXCursor_FieldDecl || is_reference(canonical_type(field))) {
        return unknown;
    }
    CXCursor record = clang_getCursorSemanticParent(field);
    if (canonical_type(field).kind == CXType_ConstantArray && record.kind != CXCursor_UnionDecl) {
        /* A trailing array is often allocated longer than it is declared. */
        CXCursor last = field;
        clang_Type_visitFields(clang_getCursorType(record), keep_field, &last);
        return clang_equalCursors(last, field) || clang_Cursor_isAnonymousRecordDecl(record)
                   ? unknown
                   : whole(reading, canonical_type(field), field);
    }
    /* Loading from &point.x to get x, y, z and w is usual, so the whole struct is the object. */
    Node *base = member->first;
    if (!base ||
        !clang_equalCursors(clang_getTypeDeclaration(canonical_type(base->cursor)), record)) {
        return unknown;
    }
    Object object = object_of(reading, base);
    long long bit = clang_Cursor_getOffsetOfField(field);
    object.offset += bit / 8;
    return bit < 0 ? unknown : object;
}

static Object dereferenced(Reading *reading, Node *dereference) {
    Object object = object_behind(reading, dereference->first);
    Node *pointer = node_unwrap(dereference->first);
    CXType type = canonical_type(dereference->cursor);
    /* A pointer to an array is taken at its word, unless it is the first row of a parameter. */
    if (!object.size && type.kind == CXType_ConstantArray &&
        pointer->kind == CXCursor_DeclRefExpr && !is_array_parameter(named_declaration(pointer))) {
        return whole(reading, type, clang_getNullCursor());
    }
    return object;
}

/* The object that an lvalue is, or is a part of. */
static Object object_of(Reading *reading, Node *value) {
    value = node_unwrap(value);
    CXType type = canonical_type(value->cursor);
    switch (value->kind) {
    case CXCursor_DeclRefExpr: {
        CXCursor variable = named_declaration(value);
        bool is_variable = variable.kind == CXCursor_VarDecl || variable.kind == CXCursor_ParmDecl;
        bool is_part = is_reference(canonical_type(variable)) && !is_array(type);
        return !is_variable || is_part || is_array_parameter(variable)
                   ? unknown
                   : whole(reading, type, variable);
    }
    case CXCursor_MemberRefExpr:
        return member_object(reading, value);
    case CXCursor_ArraySubscriptExpr:
        return moved(object_behind(reading, value->first), value->first, value->last, 1);
    case CXCursor_CompoundLiteralExpr:
    case CXCursor_StringLiteral:
        return whole(reading, type, clang_getNullCursor());
    case CXCursor_UnaryOperator:
        return equal(node_operator(reading->arena, value), "*") ? dereferenced(reading, value)
                                                                : unknown;
    default:
        return unknown;
    }
}

static const Object *local_pointer(Reading *reading, CXCursor variable) {
    return declaration_map_get(&reading->local_pointers, variable);
}

static void set_local_pointer(Reading *reading, CXCursor variable, Object object) {
    declaration_map_put(reading->arena, &reading->local_pointers, variable,
                        arena_copy(reading->arena, &object, sizeof object));
}

/* Notes where each pointer variable that the code only ever reads points. */
static void read_local_pointers(Reading *reading, Node *root) {
    for (Node *node = root; node; node = node_following(node, root)) {
        bool is_pointer_use = node->kind == CXCursor_DeclRefExpr &&
                              canonical_type(node->cursor).kind == CXType_Pointer;
        if (is_pointer_use && node->parent && node->parent->kind != CXCursor_UnexposedExpr) {
            set_local_pointer(reading, named_declaration(node), unknown);
        }
    }
    for (Node *node = root; node; node = node_following(node, root)) {
        if (node->kind == CXCursor_VarDecl && node->parent && node->last &&
            node->parent->kind == CXCursor_DeclStmt && clang_isExpression(node->last->kind) &&
            canonical_type(node->cursor).kind == CXType_Pointer &&
            !local_pointer(reading, node->cursor)) {
            set_local_pointer(reading, node->cursor, object_behind(reading, node->last));
        }
    }
}

static Object object_behind_variable(Reading *reading, Node *use) {
    Node *root = node_root(use);
    if (reading->local_pointers_root != root) {
        reading->local_pointers_root = root;
        read_local_pointers(reading, root);
    }
    const Object *object = local_pointer(reading, named_declaration(use));
    return object ? *object : unknown;
}

Object object_behind(Reading *reading, Node *pointer) {
    pointer = node_uncast(pointer);
    if (pointer->kind == CXCursor_BinaryOperator) {
        const char *symbol = node_operator(reading->arena, pointer);
        bool is_left = type_of(&reading->types, pointer->first)->kind == TYPE_POINTER;
        Node *base = is_left ? pointer->first : pointer->last;
        if ((!equal(symbol, "+") && !equal(symbol, "-")) ||
            type_of(&reading->types, base)->kind != TYPE_POINTER) {
            return unknown;
        }
        return moved(object_behind(reading, base), base, is_left ? pointer->last : pointer->first,
                     equal(symbol, "+") ? 1 : -1);
    }
    if (pointer->kind == CXCursor_UnaryOperator &&
        equal(node_operator(reading->arena, pointer), "&")) {
        return object_of(reading, pointer->first);
    }
    if (canonical_type(pointer->cursor).kind == CXType_ConstantArray) {
        return object_of(reading, pointer);
    }
    return named_declaration(pointer).kind == CXCursor_VarDecl
               ? object_behind_variable(reading, pointer)
               : unknown;
}
