/* What an entry of the database means for Arm, and which entry suits a file that has none. */
#ifndef NEONCHECK_DRIVER_INPUTS_ENTRIES_H
#define NEONCHECK_DRIVER_INPUTS_ENTRIES_H

#include "driver/inputs/planner.h"

typedef LIST(const DatabaseEntry *) EntryRefs;

/* The architecture that its own command shows, or NULL. */
const Arch *entry_arch(const DatabaseEntry *entry);

/* An entry's flags over the configuration's. If they were for another processor, its target flags
 * are gone and `foreign` names it. */
Flags entry_flags(const Planner *planner, const DatabaseEntry *entry, const char **foreign);
/* The entries whose flags are likeliest to suit a file that has none: for a header, one of each
 * database that includes it; otherwise the nearest, if there is any. */
EntryRefs entries_nearest(Planner *planner, const char *file);
/* The files of the entries that are one of `files`, or may include one under any #if. */
StringList entries_reaching(Arena *arena, const Settings *settings, const Database *database,
                            StringList files);

#endif
