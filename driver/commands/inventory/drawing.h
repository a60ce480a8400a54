/* The drawing of tests, entries and kernels, in SVG. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INVENTORY_DRAWING_H
#define NEONCHECK_DRIVER_COMMANDS_INVENTORY_DRAWING_H

#include "driver/commands/inventory/reach.h"

/* Each entry and kernel has the class cN for every class N of CPUs that gets there. */
void drawing_print(Arena *arena, const ReachTable *table);

#endif
