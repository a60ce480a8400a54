/* What code outside the run may call or read. */
#ifndef NEONCHECK_SEMA_SOLVER_ROOTS_H
#define NEONCHECK_SEMA_SOLVER_ROOTS_H

#include "sema/solver/solver.h"

typedef struct {
    Solver *solver;
    bool *is_reached; /* by references, from a root */
    bool *is_root;
} Rooting;

/* Both add to the round's roots. */
Rooting roots_find(Solver *solver);
/* After a run. Returns whether it added any. */
bool roots_add_assumed(Rooting *rooting);

#endif
