/* The line over each kernel, which says what it needs and how it is entered. */
#ifndef NEONCHECK_DRIVER_LSP_LENSES_H
#define NEONCHECK_DRIVER_LSP_LENSES_H

#include "driver/findings/dispatch.h"

#define LENS_FIELDS(FIELD)                                                                         \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, String, title)                                                                      \
    FIELD(MANY, Span, entries)
STORED_STRUCT(Lens, LENS_FIELDS)

STORED_LIST(LensList, Lens)

/* Adds those of the kernels in `files`. */
void lenses_add(Arena *arena, const DispatchMap *map, BufferList files, LensList *lenses);

#endif
