/* Which targets of --for an entry is checked for. A database describes one architecture's build:
 * its list of files and its generated headers may be wrong for another. */
#ifndef NEONCHECK_DRIVER_INPUTS_CROSSING_H
#define NEONCHECK_DRIVER_INPUTS_CROSSING_H

#include "driver/inputs/planner.h"

typedef enum {
    FIT_OWN,       /* the entry is for the target's architecture, or for none in particular */
    FIT_ELSEWHERE, /* another entry or database serves the target */
    FIT_CROSSING,  /* none does, so this one must do */
    FIT_NEVER,     /* likewise, but the file's path shows that it is not for the target */
} Fit;

/* `entry` may be NULL, or another file's. A crossing gets its notice here. */
Fit entry_fit(Planner *planner, const DatabaseEntry *entry, const char *file,
              const NamedTarget *target);

#endif
