/* A hook names the files that have changed. If a CPU test in one chooses kernels elsewhere, only
 * the rest of the database can tell whether it is the right test. */
#ifndef NEONCHECK_DRIVER_FINDINGS_WIDENING_H
#define NEONCHECK_DRIVER_FINDINGS_WIDENING_H

#include "driver/findings/coverage.h"
#include "driver/findings/gate.h"

/* `narrow` is the gate's outcome on the plan alone, and stands unless it lacks kernels. Then the
 * gate runs on the whole database, and what it says of the files in `coverage` is returned. */
GateOutcome gate_widen(Arena *arena, const Settings *settings, const Plan *plan, ResultList results,
                       const Coverage *coverage, GateOutcome narrow);

#endif
