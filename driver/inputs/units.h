/* Makes the units of one file from its entry, the user's flags and --for. */
#ifndef NEONCHECK_DRIVER_INPUTS_UNITS_H
#define NEONCHECK_DRIVER_INPUTS_UNITS_H

#include "driver/inputs/planner.h"

/* Adds the units of a file, under the flags of `entry`, which may be NULL or another file's.
 * `text` is NULL to read it from disk. False if its language is not checked; its own entry is then
 * counted as left out. */
bool planner_add(Planner *planner, const char *file, const Buffer *text,
                 const DatabaseEntry *entry);

#endif
