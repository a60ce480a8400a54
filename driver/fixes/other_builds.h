/* A run may check less than the project builds: it names some files, or its options replace the
 * configuration's targets or the database's flags. A fix is safe only if those builds want it too,
 * so the ones that may read its file are checked as well, and only their fixes are looked at. */
#ifndef NEONCHECK_DRIVER_FIXES_OTHER_BUILDS_H
#define NEONCHECK_DRIVER_FIXES_OTHER_BUILDS_H

#include "driver/engine/run.h"

typedef struct {
    const Settings *settings; /* the run's */
    Settings wider;           /* for checking the other builds */
    Settings configured;      /* as if there were no options */
    const Database *database; /* NULL if it or the configuration could not be read */
    bool has_more_compilers;
} OtherBuilds;

/* The folders are those of settings_load and inputs_database. */
OtherBuilds other_builds_open(Arena *arena, const Settings *settings, const char *folder,
                              const char *database_folder);
/* Those whose results fixes_confirm needs. If they cannot be known, no fix stays safe. */
UnitList other_builds_units(Arena *arena, const OtherBuilds *builds, const Run *run,
                            FindingList findings);
bool has_safe_fix(FindingList findings);

/* All the steps, in the working directory. Takes `is_safe` from each fix that another build
 * disputes. `buffers` are the texts that the run's results are of. Does nothing if no fix is safe.
 */
void fixes_ask_other_builds(Arena *arena, const Settings *settings, const Run *run,
                            BufferList buffers, FindingList findings);

#endif
