/* What is kept while a plan is made. plan.c chooses the files, and units.c gives them flags. */
#ifndef NEONCHECK_DRIVER_INPUTS_PLANNER_H
#define NEONCHECK_DRIVER_INPUTS_PLANNER_H

#include "driver/inputs/database.h"
#include "driver/inputs/flags.h"
#include "support/map.h"
#include "support/text.h"

typedef struct {
    const char *name;
    const Target *target;
} NamedTarget;

typedef struct {
    Arena *arena;
    const Settings *settings;
    const Database *database;
    Plan *plan;
    const char *directory; /* the working directory */
    Flags typed;           /* after "--" */
    Flags configured;
    Prober *prober; /* open only for --for */
    LIST(NamedTarget) targets;
    Map seen_units, seen_unchecked, include_folders;
    const char *retargeted_from, *retargeted_to;
    bool has_native_entry; /* one that names no triple but has flags for Arm */
} Planner;

/* Reads the user's flags and targets. Close the planner even if this fails. */
bool planner_open(Planner *planner, const char **error);
/* Sorts the plan and adds the notices that sum it up. */
void planner_close(Planner *planner);

void planner_notice(Planner *planner, const char *pattern, ...) PRINTF_LIKE(2, 3);
void planner_refuse(Planner *planner, const char *file, const char *reason);
/* Adds the units of a file, under the flags of `entry`, which may be NULL or another file's.
 * `text` is NULL to read it from disk. False if the file is not C or C++. */
bool planner_add(Planner *planner, const char *file, const Buffer *text, const Entry *entry);

#endif
