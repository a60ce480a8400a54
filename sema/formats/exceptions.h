/* Where a function's exceptions land, by the tables of the Itanium C++ ABI. */
#ifndef NEONCHECK_SEMA_FORMATS_EXCEPTIONS_H
#define NEONCHECK_SEMA_FORMATS_EXCEPTIONS_H

#include "sema/formats/image.h"

/* The calls from `start` up to `end` go on at `pad` if they throw. */
typedef struct {
    uint64_t start, end, pad;
} LandingPad;

typedef LIST(LandingPad) LandingPads;

/* False unless the file tells all the pads of the function that starts there. */
bool landing_pads_read(Arena *arena, const Image *image, uint64_t function, LandingPads *pads);

#endif
