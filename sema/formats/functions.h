/* Cuts an image's code into functions, at its symbols. */
#ifndef NEONCHECK_SEMA_FORMATS_FUNCTIONS_H
#define NEONCHECK_SEMA_FORMATS_FUNCTIONS_H

#include "sema/formats/image.h"

/* For formats whose symbols have no size: in a compiler's object, each reaches to the next. */
void functions_measure(Arena *arena, Image *image);
/* Also gives the sections their mappings and labels. */
void functions_cut(Arena *arena, Image *image);

#endif
