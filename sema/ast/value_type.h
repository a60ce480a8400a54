/* Reads libclang's types into ValueTypes. */
#ifndef NEONCHECK_SEMA_AST_VALUE_TYPE_H
#define NEONCHECK_SEMA_AST_VALUE_TYPE_H

#include "sema/ast/tree.h"
#include "sema/facts/types.h"
#include "support/map.h"

/* Start from {arena}. */
typedef struct {
    Arena *arena;
    Map known;
} TypeReader;

const ValueType *value_type(TypeReader *reader, CXType type);
const ValueType *type_of(TypeReader *reader, const Node *node);
/* Leaves out deeply nested template arguments, whose text may double in length at each level. */
const char *brief_spelling(Arena *arena, CXType type);
const char *full_spelling(TypeReader *reader, CXType type);

#endif
