/* A fix keeps behaviour only if every unit that compiles its line wants the same, and was
 * understood. */
#ifndef NEONCHECK_DRIVER_FINDINGS_AGREEMENT_H
#define NEONCHECK_DRIVER_FINDINGS_AGREEMENT_H

#include "sema/analysis.h"

/* Gives the merged findings fixes of their own, with `is_safe` and `is_disputed` as all the results
 * together have it. */
void fixes_reconcile(Arena *arena, ResultList results, FindingList findings);
/* Leaves safe only the fixes that these further results have no objection to. */
void fixes_confirm(ResultList results, FindingList findings);
/* Leaves none safe. */
void fixes_distrust(FindingList findings);

#endif
