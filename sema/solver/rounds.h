/* The first round follows only the variables next to the tests. Each further one also follows what
 * a failing verdict may depend on. Every round is sound by itself, so the best whole one gives the
 * verdicts. */
#ifndef NEONCHECK_SEMA_SOLVER_ROUNDS_H
#define NEONCHECK_SEMA_SOLVER_ROUNDS_H

#include "sema/solver/entries.h"

typedef struct {
    Verdicts verdicts;
    StringList missing; /* functions that tests choose, and the run lacks */
} Judgement;

/* Also sets what the verdicts say of the program's functions. */
Judgement rounds_run(Solver *solver, Arena *arena);

#endif
