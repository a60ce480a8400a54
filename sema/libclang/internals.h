/* All that rests on how libclang lays out its cursors and types, which its interface does not
 * promise. The tests run with each supported version, so a change there shows. */
#ifndef NEONCHECK_SEMA_LIBCLANG_INTERNALS_H
#define NEONCHECK_SEMA_LIBCLANG_INTERNALS_H

#include "support/map.h"

#include <clang-c/Index.h>
#include <stdbool.h>

/* Maps keyed on a declaration or on a type. libclang's own equality cannot key a table, and differs
 * between two cursors for one declaration. Their first word is the pointer to Clang's node. */
void *declaration_map_get(const Map *map, CXCursor declaration);
void declaration_map_put(Arena *arena, Map *map, CXCursor declaration, const void *value);
void *type_map_get(const Map *map, CXType type);
void type_map_put(Arena *arena, Map *map, CXType type, const void *value);

/* clang_equalCursors also compares the enclosing declaration, which a recursive visit varies. */
bool is_same_node(CXCursor left, CXCursor right);

/* Each time that a file is entered, its bytes get consecutive numbers of their own. */
static inline unsigned location_number(CXSourceLocation location) {
    return location.int_data;
}

/* Those of a precompiled header are numbered from the top down, and the top bit marks a macro's. */
static inline bool is_precompiled(CXSourceLocation location) {
    return (location.int_data >> 30) & 1;
}

/* The binary operators in the order of Clang's, and then the unary ones. */
/* NOLINTNEXTLINE(cert-int09-c): the assigning operators leave a gap. */
typedef enum {
    OPERATOR_NONE,
    OPERATOR_MEMBER_POINTER = 2,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_THREE_WAY,
    OPERATOR_LESS,
    OPERATOR_GREATER,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_AND,
    OPERATOR_XOR,
    OPERATOR_OR,
    OPERATOR_LOGICAL_AND,
    OPERATOR_LOGICAL_OR,
    OPERATOR_ASSIGN,
    OPERATOR_COMMA = 33,
    OPERATOR_POST_INCREMENT,
    OPERATOR_POST_DECREMENT,
    OPERATOR_PRE_INCREMENT,
    OPERATOR_PRE_DECREMENT,
    OPERATOR_ADDRESS,
    OPERATOR_DEREFERENCE,
    OPERATOR_PLUS,
    OPERATOR_MINUS,
    OPERATOR_COMPLEMENT,
    OPERATOR_NOT,
    OPERATOR_OTHER
} Operator;

/* Of `+=` and its kin, the operator that they apply. */
Operator operator_of(CXCursor expression);

/* Makes the translation unit show another ASTUnit, and returns the one that it had. One of the two
 * must have no diagnostics. */
void *exchange_ast_unit(CXTranslationUnit unit, void *ast_unit);

/* The first argument of an attribute, which must be a string. */
const char *attribute_string(Arena *arena, CXCursor attribute);

#endif
