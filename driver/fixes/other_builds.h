/* A run may check less than the project builds: it names some files, or its options replace the
 * configuration's targets or the database's flags. A fix is safe only if those builds want it too,
 * so the ones that may read its file are checked as well, and only their fixes are looked at. */
#ifndef NEONCHECK_DRIVER_FIXES_OTHER_BUILDS_H
#define NEONCHECK_DRIVER_FIXES_OTHER_BUILDS_H

#include "driver/engine/run.h"

/* Takes `is_safe` from each fix that another build disputes. `buffers` are the texts that the run's
 * results are of. Does nothing if no fix is safe. */
void fixes_ask_other_builds(Arena *arena, const Settings *settings, const Run *run,
                            BufferList buffers, FindingList findings);

#endif
