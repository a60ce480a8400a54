/* What the next round follows. */
#ifndef NEONCHECK_SEMA_SOLVER_PLAN_H
#define NEONCHECK_SEMA_SOLVER_PLAN_H

#include "sema/solver/leads.h"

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
