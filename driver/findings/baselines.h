/* Gives each unit the baseline that applies to it. */
#ifndef NEONCHECK_DRIVER_FINDINGS_BASELINES_H
#define NEONCHECK_DRIVER_FINDINGS_BASELINES_H

#include "driver/inputs/inputs.h"
#include "sema/gate/project.h"

/* Adds to `notices` what the user should know of it. Returns why the baseline cannot be used, or
 * NULL. */
const char *baselines_set(Project *project, const Settings *settings, const Plan *plan,
                          StringList *notices);

#endif
