/* The small numbers that stand for answers, such as the members of an enum of implementations. */
#ifndef NEONCHECK_SEMA_SOLVER_LEVELS_H
#define NEONCHECK_SEMA_SOLVER_LEVELS_H

#include "sema/solver/solver.h"

/* Adds those that the value may be: for LEVEL_LOOSE, only where a test says yes. */
void levels_note(Solver *solver, LevelKind kind, const Value *value, Worlds worlds);
/* If it later turns out to be one, the round is unsure. */
bool is_level(Solver *solver, LevelKind kind, uint64_t number);

#endif
