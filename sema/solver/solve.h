/* Runs the gate's analysis on a project. */
#ifndef NEONCHECK_SEMA_SOLVER_SOLVE_H
#define NEONCHECK_SEMA_SOLVER_SOLVE_H

#include "sema/gate/project.h"

/* The units must have their baselines. Leaves the entries, and what each function exceeds. */
void project_solve(Project *project);

#endif
