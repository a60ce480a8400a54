/* Tells arguments and results from what just happens to be in their registers. */
#ifndef NEONCHECK_SEMA_LIFT_ARGUMENTS_H
#define NEONCHECK_SEMA_LIFT_ARGUMENTS_H

#include "sema/lift/ops.h"

void arguments_trim(Ops *ops, const ProcedureGraph *graph);

#endif
