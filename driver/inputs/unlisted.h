/* Finds the Arm code that a database made for another processor leaves out. */
#ifndef NEONCHECK_DRIVER_INPUTS_UNLISTED_H
#define NEONCHECK_DRIVER_INPUTS_UNLISTED_H

#include "driver/inputs/planner.h"

/* The sources below `folder`, or for NULL those of the whole project, that hold Arm's intrinsics or
 * assembly and that no entry builds or includes. None if any entry is for Arm. */
StringList unlisted_arm_sources(Planner *planner, const char *folder);
/* The command that checks them too. */
const char *unlisted_command(const Planner *planner);

#endif
