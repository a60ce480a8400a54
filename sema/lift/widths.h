/* Which of AArch64's argument registers a function relies on in all 64 bits. */
#ifndef NEONCHECK_SEMA_LIFT_WIDTHS_H
#define NEONCHECK_SEMA_LIFT_WIDTHS_H

#include "sema/lift/lift.h"

enum { ARGUMENT_CELLS = 8 };

/* The instruction that takes the register whole, if its upper half comes to bear on an address or
 * a test. Else NULL. */
const Instruction *wide_use_of(const Lifted *lifted, unsigned cell);

#endif
