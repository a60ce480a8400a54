/* Finds and reads compile_commands.json and compile_flags.txt. */
#ifndef NEONCHECK_DRIVER_INPUTS_DATABASE_H
#define NEONCHECK_DRIVER_INPUTS_DATABASE_H

#include "driver/settings/settings.h"

typedef struct {
    const char *file; /* canonical; NULL in a flags file */
    const char *directory;
    const char *compiler; /* without wrappers; NULL in a flags file */
    StringList arguments;
    const char *database; /* one of the database's `paths` */
} DatabaseEntry;

typedef LIST(DatabaseEntry) DatabaseEntryList;

typedef struct Database {
    const char *path; /* the first of `paths`, or NULL if there is none */
    StringList paths; /* several -p are read into one */
    DatabaseEntryList entries;
    const DatabaseEntry *fixed; /* what a flags file gives to every file */
} Database;

/* The databases that -p names, or else the one in `folder`, the project's root or their build/.
 * It is empty if there is none, and NULL if it cannot be read. */
const Database *inputs_database(Arena *arena, const Settings *settings, const char *folder,
                                const char **error);

/* The flags file in the nearest folder above `file`. Its path is NULL if there is none. */
bool database_above(Arena *arena, const char *file, Database *database, const char **error);
/* Puts the contents of response files in place of each @FILE that can be read. */
bool response_files_expand(Arena *arena, const char *directory, StringList *arguments,
                           const char **error);

#endif
