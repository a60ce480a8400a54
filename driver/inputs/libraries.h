/* Tells from a command's output which library or program its object is linked into. */
#ifndef NEONCHECK_DRIVER_INPUTS_LIBRARIES_H
#define NEONCHECK_DRIVER_INPUTS_LIBRARIES_H

#include "driver/inputs/database.h"

/* What follows -o, or NULL. */
const char *entry_output(const DatabaseEntry *entry);
/* The folder of the CMake or Meson target. NULL unless that is known to be linked by itself, for
 * the objects of a static or an object library may end up anywhere. */
const char *entry_library(Arena *arena, const DatabaseEntry *entry);

#endif
