/* One round: runs the program from its roots until nothing changes. */
#ifndef NEONCHECK_SEMA_SOLVER_EXPLORE_H
#define NEONCHECK_SEMA_SOLVER_EXPLORE_H

#include "sema/solver/solver.h"

/* Leaves the graph under round->start, unless the solver is then exhausted. */
void round_run(Solver *solver, Round *round, bool is_blind);
void round_close(Solver *solver);

#endif
