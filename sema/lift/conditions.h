/* Folds the flags into comparisons. */
#ifndef NEONCHECK_SEMA_LIFT_CONDITIONS_H
#define NEONCHECK_SEMA_LIFT_CONDITIONS_H

#include "sema/lift/ops.h"

/* Replaces each condition by a comparison, which stands where the flags were set. */
void conditions_fold(Ops *ops);

#endif
