/* Turns arguments, compile databases and --for into the units to check. */
#ifndef NEONCHECK_DRIVER_INPUTS_H
#define NEONCHECK_DRIVER_INPUTS_H

#include "driver/settings.h"

typedef struct {
    const char *file;
    const char *reason;
} Unchecked;

typedef LIST(Unchecked) UncheckedList;

typedef struct {
    UnitList units;          /* sorted, without repeats */
    UncheckedList unchecked; /* inputs that are missing, unreadable, binary or too large */
    BufferList buffers;      /* standard input, if it was read */
    StringList notices;
    const char *database;  /* the compile database or flags file that was read, or NULL */
    bool is_whole_project; /* no FILE or DIR argument narrowed a database */
} Plan;

/* False if nothing can be checked, as with a malformed database or an unknown --for. */
bool inputs_plan(Arena *arena, const Settings *settings, Plan *plan, const char **error);

#endif
