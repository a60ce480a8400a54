/* Which ops of a lifted function the solver needs. */
#ifndef NEONCHECK_SEMA_LIFT_LIVENESS_H
#define NEONCHECK_SEMA_LIFT_LIVENESS_H

#include "sema/lift/ops.h"

enum { IS_LIVE = 1, IS_TAKEN = 2 /* it is used, and not only as the address of an access */ };

/* Gives a byte for each op. It first moves constant offsets to the addresses that they belong to.
 */
uint8_t *liveness_find(Ops *ops);

/* It is a constant, a known address or one in the frame, and so needs none of its operands. */
bool op_is_folded(const Ops *ops, OpId id);

#endif
