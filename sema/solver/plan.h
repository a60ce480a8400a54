/* What the next round follows. */
#ifndef NEONCHECK_SEMA_SOLVER_PLAN_H
#define NEONCHECK_SEMA_SOLVER_PLAN_H

#include "sema/solver/solver.h"

typedef LIST(Region *) RegionList;

/* What the entries that failed in a round may depend on, and it did not follow. */
typedef struct {
    RegionList causes;    /* that their conditions name */
    RegionList tested;    /* by the branches near them */
    RegionList stored_in; /* where the addresses of their kernels went */
    bool has_failures;
    bool has_doubts; /* some failure is not certain */
} Leads;

typedef enum {
    PLAN_FOLLOW_ANSWERS, /* after these two, the round's doubts stand */
    PLAN_FOLLOW_DOUBTS,
    PLAN_FOLLOW_POINTERS, /* only a test where a stored pointer is called could still help */
    PLAN_WIDEN, /* nothing that it left is known to matter, but a greater effort may tell */
    PLAN_STOP
} NextStep;

/* Marks the regions that are wanted. For PLAN_WIDEN, plan_widen comes once the round is judged. */
NextStep plan_next(Solver *solver, const Leads *leads, bool is_first);
void plan_widen(Solver *solver);

#endif
