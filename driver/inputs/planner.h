/* What is kept while a plan is made. plan.c chooses the files, and units.c gives them flags. */
#ifndef NEONCHECK_DRIVER_INPUTS_PLANNER_H
#define NEONCHECK_DRIVER_INPUTS_PLANNER_H

#include "driver/inputs/database.h"
#include "driver/inputs/flags.h"
#include "driver/inputs/inputs.h"
#include "driver/inputs/skim.h"
#include "support/text.h"

typedef struct {
    const char *name;
    const Target *target;
} NamedTarget;

/* A file with an entry whose architecture no target of --for has. */
typedef struct {
    const char *file, *language;
} Unserved;

typedef struct {
    Arena *arena;
    const Settings *settings;
    const Database *database;
    Plan *plan;
    const char *directory; /* the working directory */
    Flags typed;           /* after "--" */
    Flags configured;
    bool is_named;  /* the file being added was asked for by name */
    Prober *prober; /* open only for --for */
    LIST(NamedTarget) targets;
    Map seen_units, seen_unchecked, include_folders;
    Skimmer skimmer;
    Map included;                /* for an entry, the Map of the files that it includes */
    Map database_arches;         /* the ArchSet of each database's path */
    const char *sources_folder;  /* that holds all the entries' sources, once it is needed */
    StringList native_databases; /* whose entries have flags for Arm, if no triple */
    /* For the notices. `lender` gave its flags to the last of the borrowers. */
    const char *retargeted_from, *retargeted_database;
    const DatabaseEntry *lender;
    LIST(Unserved) unserved;
    StringList fragments, borrowers;

} Planner;

/* Reads the user's flags and targets. Close the planner even if this fails. */
bool planner_open(Planner *planner, const char **error);
/* Sorts the plan and adds the notices that sum it up. */
void planner_close(Planner *planner);

void planner_notice(Planner *planner, const char *pattern, ...) PRINTF_LIKE(2, 3);
void planner_refuse(Planner *planner, const char *file, const char *reason);

#endif
