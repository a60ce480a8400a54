/* A package is checked as one unit, and then counts as one unit for each of its members. */
#ifndef NEONCHECK_DRIVER_ENGINE_MEMBERS_H
#define NEONCHECK_DRIVER_ENGINE_MEMBERS_H

#include "driver/inputs/inputs.h"

/* Changes the plan's units to match the results that it returns. Members for other architectures
 * are left out, and a folder that has no others is unchecked. */
ResultList members_unfold(Arena *arena, Plan *plan, ResultList results);

#endif
