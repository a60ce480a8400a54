/* Reads an object, a library or a program, whatever its format. */
#ifndef NEONCHECK_SEMA_FORMATS_FORMATS_H
#define NEONCHECK_SEMA_FORMATS_FORMATS_H

#include "sema/formats/format.h"

bool is_image(Bytes start);
/* The image points into the bytes. It is all zero if there is a defect. */
Defect image_read(Arena *arena, ImageFile file, Image *image);

#endif
