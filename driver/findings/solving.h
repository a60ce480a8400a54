/* Runs work that needs the solver in a worker, under the limits, and through the cache. */
#ifndef NEONCHECK_DRIVER_FINDINGS_SOLVING_H
#define NEONCHECK_DRIVER_FINDINGS_SOLVING_H

#include "driver/inputs/inputs.h"
#include "sema/gate/project.h"

typedef struct Solving Solving;

struct Solving {
    const char *name; /* tells its answers from those of other work in the cache */
    /* May depend on the policy, the targets, the plan's units and the results' summaries. */
    void (*work)(Arena *arena, const Solving *solving, Codec *writer);
    const Settings *settings;
    const Plan *plan;
    ResultList results;  /* `work` gets them with their functions */
    const char *setback; /* why the first worker gave no answer, or NULL */
};

/* If the worker dies or passes a limit, a second one only lists the entries. Opens `reader` on what
 * `work` wrote, and returns why there is nothing, or NULL. */
const char *solving_run(Arena *arena, Solving *solving, Codec *reader);

/* The steps of `work`. No unit has a baseline after the first. */
Project *solving_open(Arena *arena, const Policy *policy, UnitList units, ResultList results);
void solving_solve(const Solving *solving, Project *project);

#endif
