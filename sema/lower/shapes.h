/* The declared types of C's variables. The IR gives a variable the type of its first value, which
 * has no name if it spells out bit-fields or, from Clang 20 on, padding. */
#ifndef NEONCHECK_SEMA_LOWER_SHAPES_H
#define NEONCHECK_SEMA_LOWER_SHAPES_H

#include "support/list.h"
#include "support/map.h"

#include <stdint.h>

typedef struct {
    uint32_t offset, size;
    const struct TypeShape *shape; /* NULL unless it holds a struct */
} ShapeField;

/* A struct, or an array that holds structs. */
typedef struct TypeShape {
    uint32_t size;
    const struct TypeShape *element; /* NULL for a struct */
    const char *name;                /* as the IR has it: "struct.point" */
    LIST(ShapeField) fields;         /* but for bit-fields */
} TypeShape;

struct Reading;

/* Those of the variables in the user's files that have a first value and hold a struct. */
Map shapes_read(Arena *arena, const struct Reading *reading);
/* NULL unless exactly one variable of that size may have the symbol. */
const TypeShape *shape_of_symbol(Arena *scratch, const Map *shapes, const char *symbol,
                                 uint64_t size);

#endif
