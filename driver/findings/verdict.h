/* From the units' results to the findings that the user is shown. Prints nothing. */
#ifndef NEONCHECK_DRIVER_FINDINGS_VERDICT_H
#define NEONCHECK_DRIVER_FINDINGS_VERDICT_H

#include "driver/findings/coverage.h"
#include "driver/findings/dispatch.h"
#include "driver/inputs/inputs.h"
#include "driver/text/source_text.h"

typedef struct {
    FindingList findings; /* sorted */
    size_t suppressed;    /* findings hidden by comments */
    size_t known;         /* findings hidden by the known-findings file */
    size_t mended;        /* known findings, in files that were read, that did not occur */
    Coverage coverage;
    DispatchMap dispatch;
    const char *gate_setback, *gate_failure; /* as in GateOutcome */
    UnreadList unread;                       /* by cause */
    StringList notices;                      /* for standard error */
} Verdict;

/* Merges the findings, runs the gate, and applies excludes, severities, suppression comments and
 * known findings. `results` holds one result for each of the plan's units. Give `sources` the
 * buffers that were checked. False if the baseline or the known-findings file is at fault. */
bool verdict_reach(Arena *arena, const Settings *settings, const Plan *plan, ResultList results,
                   Sources *sources, Verdict *verdict, const char **error);

#endif
