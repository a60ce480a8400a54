/* Gathers all that a run did not judge, and tells the gate of what could hide a feature. */
#ifndef NEONCHECK_DRIVER_FINDINGS_UNREAD_H
#define NEONCHECK_DRIVER_FINDINGS_UNREAD_H

#include "driver/findings/coverage.h"
#include "driver/inputs/inputs.h"
#include "sema/gate/project.h"

/* What a solved project lacks: kernels that are not in the run, files outside the baseline, and a
 * verdict on bytes that may be code above the policy. There is one result for each of its units. */
UnreadList unread_of_project(const Project *project, ResultList results);
/* Without repeats or excluded files. Those of one cause are together, in the order of their places.
 * `may_hide_feature` stays only where a policy applies and no entry of the gate tells of it. */
UnreadList unread_collect(Arena *arena, const Settings *settings, const Plan *plan,
                          ResultList results, const Coverage *coverage, UnreadList of_gate);
/* The entries from `first` on that share its cause. */
UnreadList unread_cause_at(UnreadList all, const Unread *first);
/* Adds an unverified-code finding for each that may hide a feature. */
void unread_report(Arena *arena, UnreadList all, FindingList *findings);
/* For commands whose report has no such list. */
void unread_print_notices(Arena *arena, UnreadList all);

/* "a.c:3", or "a.c" for a whole file. */
const char *unread_place(Arena *arena, const Unread *unread);

#endif
