/* The words of an image's data that point to code. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_TABLES_H
#define NEONCHECK_SEMA_DISASSEMBLY_TABLES_H

#include "sema/disassembly/addresses.h"

typedef enum { POINTER_PLAIN, POINTER_AT_START, POINTER_TO_RESOLVER } PointerKind;

typedef struct {
    PointerKind kind;
    Spot from, to; /* `to` keeps Thumb's bit */
} Pointer;

typedef LIST(Pointer) Pointers;

/* By section and address. In an object, they include those to symbols of other files. */
Pointers pointers_find(Arena *arena, const Image *image);
/* In an object, those from the place to the end of its table. The result points into `all`. */
Pointers pointers_of_table(Pointers all, Spot table);

#endif
