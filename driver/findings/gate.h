/* Runs the rules that need the whole project and a policy. */
#ifndef NEONCHECK_DRIVER_FINDINGS_GATE_H
#define NEONCHECK_DRIVER_FINDINGS_GATE_H

#include "driver/findings/dispatch.h"
#include "driver/inputs/inputs.h"

#define GATE_OUTCOME_FIELDS(FIELD)                                                                 \
    FIELD(ONE, MaybeString, error) /* why the baseline cannot be used */                           \
    FIELD(ONE, FindingList, findings)                                                              \
    FIELD(ONE, DispatchMap, dispatch)                                                              \
    FIELD(ONE, StringList, absent_kernels) /* chosen by a CPU test, and not in the run */          \
    FIELD(ONE, StringList, notices)                                                                \
    FIELD(UNSTORED, const char *, setback) /* as in Solving */                                     \
    FIELD(UNSTORED, const char *, failure) /* the same, if not even the entries could be listed */
STORED_STRUCT(GateOutcome, GATE_OUTCOME_FIELDS)

/* Empty without a policy. */
GateOutcome gate_check(Arena *arena, const Settings *settings, const Plan *plan,
                       ResultList results);
/* Without one, most runs need no summaries. */
bool gate_has_policy(const Policy *policy);

#endif
