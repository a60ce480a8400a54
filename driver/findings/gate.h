/* Runs the rules that need the whole project and a policy. */
#ifndef NEONCHECK_DRIVER_FINDINGS_GATE_H
#define NEONCHECK_DRIVER_FINDINGS_GATE_H

#include "driver/findings/dispatch.h"
#include "driver/inputs/inputs.h"

/* Adds to `findings`, and to `notices` what the user should know of units that the baseline does
 * not apply to. False if the baseline is unknown. Does nothing without a policy. */
bool gate_check(Arena *arena, const Settings *settings, const Plan *plan, ResultList results,
                FindingList *findings, DispatchMap *dispatch, StringList *notices,
                const char **error);

/* Its first step. No unit has a baseline yet. */
Project *gate_open(Arena *arena, const Policy *policy, UnitList units, ResultList results);
/* The step that gives each unit the baseline that applies to it. */
bool gate_set_baselines(Project *project, const Settings *settings, StringList *notices,
                        const char **error);

#endif
