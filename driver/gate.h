/* Runs the rules that need the whole project and a policy. */
#ifndef NEONCHECK_DRIVER_GATE_H
#define NEONCHECK_DRIVER_GATE_H

#include "driver/inputs.h"

/* Adds to `findings`. False if the baseline is unknown. Does nothing without a policy. */
bool gate_check(Arena *arena, const Settings *settings, const Plan *plan, ResultList results,
                FindingList *findings, const char **error);

#endif
