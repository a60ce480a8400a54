/* The steps that `check`, `features` and `init` share: plan the units and check them. */
#ifndef NEONCHECK_DRIVER_ENGINE_RUN_H
#define NEONCHECK_DRIVER_ENGINE_RUN_H

#include "driver/inputs/inputs.h"

typedef struct {
    Plan plan;
    ResultList results;      /* one for each of the plan's units */
    UncheckedList unchecked; /* the plan's and the units that failed; sorted, without repeats */
} Run;

/* Prints each notice once and names what went unchecked, on standard error.
 * False, with the error printed, if nothing could be checked. */
bool run_units(Arena *arena, const Settings *settings, Run *run);
/* Under checks.skips_summaries, which it clears if the results turn out to need them. */
bool run_units_sparingly(Arena *arena, Settings *settings, Run *run);
/* The database's units of other files than those of `part`, with its buffers. Prints nothing. */
Run run_rest_of_database(Arena *arena, const Settings *settings, const Plan *part);
/* The step that takes out the units that failed as the plan foresaw. */
void run_leave_out_failures(Arena *arena, Run *run);

#endif
