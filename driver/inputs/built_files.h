/* Plans built files, whether they are named or lie in a folder that is. */
#ifndef NEONCHECK_DRIVER_INPUTS_BUILT_FILES_H
#define NEONCHECK_DRIVER_INPUTS_BUILT_FILES_H

#include "driver/inputs/planner.h"

void plan_built_file(Planner *planner, const char *file);

/* Plans the folder's built files, unless it has sources too; headers are none. False if that leaves
 * nothing else to look for there. */
bool plan_built_files_below(Planner *planner, const char *folder);

#endif
