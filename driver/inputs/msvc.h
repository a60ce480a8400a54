/* The entries of cl.exe and clang-cl, and those of any database that was made on Windows. */
#ifndef NEONCHECK_DRIVER_INPUTS_MSVC_H
#define NEONCHECK_DRIVER_INPUTS_MSVC_H

#include "support/list.h"

/* Whether it is cl or clang-cl, in any case and with either kind of slash. */
bool takes_msvc_options(const char *compiler);
/* Rewrites their arguments for flags_read. */
StringList flags_from_msvc(Arena *arena, const char *compiler, StringList arguments);

/* "C:\src" or "C:/src" */
bool is_drive_path(const char *path);
const char *with_slashes(Arena *arena, const char *path);

/* One folder, as a Windows machine named it and as it is named here. */
typedef struct {
    const char *there, *here;
} PathMapping;

/* Seeks the longest end of a Windows path that exists at or above `folder`. Both members are NULL
 * if there is none. */
PathMapping relocation_of(Arena *arena, const char *file, const char *folder);
/* Moves the path that is, or ends, the word. Other words stay as they are. */
const char *relocated(Arena *arena, PathMapping relocation, const char *word);

#endif
