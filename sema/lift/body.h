/* Gives a function of machine code its body, its references and its uses. */
#ifndef NEONCHECK_SEMA_LIFT_BODY_H
#define NEONCHECK_SEMA_LIFT_BODY_H

#include "sema/lift/linkage.h"

/* The summary must be the next that is added to the linkage's. */
void body_lift(Linkage *linkage, Procedure *procedure, FunctionSummary *summary);

#endif
