/* Where a function's exceptions land, by the tables of the Itanium C++ ABI. */
#ifndef NEONCHECK_SEMA_FORMATS_EXCEPTIONS_H
#define NEONCHECK_SEMA_FORMATS_EXCEPTIONS_H

#include "sema/formats/image.h"

/* Sets the `pads` of a linked file for 32-bit Arm, whose index covers all its functions. */
void landing_pads_index(Arena *arena, Image *image);
/* False unless the file tells all the function's pads. */
bool landing_pads_read(Arena *arena, const Image *image, const ImageFunction *function,
                       LandingPads *pads);

#endif
