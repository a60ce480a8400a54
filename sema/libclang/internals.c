#include "sema/libclang/internals.h"

#include "sema/libclang/strings.h"

#include <stdint.h>
#include <string.h>

void *declaration_map_get(const Map *map, CXCursor declaration) {
    return map_get_bytes(map, (const void *)declaration.data, sizeof(void *));
}

void declaration_map_put(Arena *arena, Map *map, CXCursor declaration, const void *value) {
    map_put_bytes(arena, map, (const void *)declaration.data, sizeof(void *), value);
}

void *type_map_get(const Map *map, CXType type) {
    return map_get_bytes(map, (const void *)type.data, sizeof(void *));
}

void type_map_put(Arena *arena, Map *map, CXType type, const void *value) {
    map_put_bytes(arena, map, (const void *)type.data, sizeof(void *), value);
}

bool is_same_node(CXCursor left, CXCursor right) {
    bool is_code = clang_isExpression(left.kind) || clang_isStatement(left.kind);
    int identity = is_code ? 1 : 0;
    return left.kind == right.kind && left.data[identity] == right.data[identity];
}

void *exchange_ast_unit(CXTranslationUnit unit, void *ast_unit) {
    void **field = (void **)unit + 1;
    void *former = *field;
    *field = ast_unit;
    clang_getNumDiagnostics(unit); /* drops its copies of them, if their number has changed */
    return former;
}

/* libclang has no call for this string, and pretty-printing leaves out inherited attributes and,
 * since Clang 19, those of templates. It does spell an asm label, and Clang generates one layout
 * for every attribute whose first argument is a string. */
const char *attribute_string(Arena *arena, CXCursor attribute) {
    attribute.kind = CXCursor_AsmLabelAttr;
    return cursor_name(arena, attribute);
}

/* Counted from 1. libclang 16 has no call for it, but Clang 16 keeps it at bit 18 of the node. */
static unsigned operator_number(CXCursor expression) {
    bool is_unary = expression.kind == CXCursor_UnaryOperator;
#if CINDEX_VERSION_MINOR >= 64
    return is_unary ? (unsigned)clang_getCursorUnaryOperatorKind(expression)
                    : (unsigned)clang_getCursorBinaryOperatorKind(expression);
#else
    return 1 + (*(const unsigned *)expression.data[1] >> 18 & (is_unary ? 31 : 63));
#endif
}

Operator operator_of(CXCursor expression) {
    if (expression.kind != CXCursor_UnaryOperator && expression.kind != CXCursor_BinaryOperator &&
        expression.kind != CXCursor_CompoundAssignOperator) {
        return OPERATOR_NONE;
    }
    unsigned number = operator_number(expression);
    if (expression.kind == CXCursor_UnaryOperator) {
        number += OPERATOR_COMMA;
        return number < OPERATOR_OTHER ? (Operator)number : OPERATOR_OTHER;
    }
    if (expression.kind == CXCursor_CompoundAssignOperator) {
        number -= OPERATOR_ASSIGN + 1 - OPERATOR_MULTIPLY;
        return number > OPERATOR_SHIFT_RIGHT
                   ? (Operator)(number + OPERATOR_AND - OPERATOR_THREE_WAY)
                   : (Operator)number;
    }
    return number < OPERATOR_MEMBER_POINTER ? OPERATOR_MEMBER_POINTER : (Operator)number;
}
