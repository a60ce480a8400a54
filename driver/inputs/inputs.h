/* Turns arguments, compile databases and --for into the units to check. */
#ifndef NEONCHECK_DRIVER_INPUTS_INPUTS_H
#define NEONCHECK_DRIVER_INPUTS_INPUTS_H

#include "driver/inputs/omissions.h"
#include "driver/settings/settings.h"

typedef struct Database Database;

typedef struct {
    UnitList units;          /* sorted, without repeats */
    UncheckedList unchecked; /* inputs that are missing, unreadable, binary or too large */
    LeftOutList left_out;
    UnreadList unread;  /* files that may hold Arm code and have no unit */
    BufferList buffers; /* standard input, if it was read */
    StringList notices;
    const char *database;  /* the compile database or flags file that was read, or NULL */
    StringList databases;  /* all of them, when -p names several */
    bool is_whole_project; /* no FILE or DIR argument narrowed a database */
} Plan;

/* False if nothing can be checked, as with a malformed database or an unknown --for. */
bool inputs_plan(Arena *arena, const Settings *settings, Plan *plan, const char **error);

/* For the language server: plans one file whose text is at hand and whose path is canonical. It
 * gets no unit if it is excluded. The plan may point into the database. */
bool inputs_plan_buffer(Arena *arena, const Settings *settings, const Database *database,
                        const Buffer *file, Plan *plan, const char **error);

#endif
