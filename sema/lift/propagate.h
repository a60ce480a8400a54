/* Constant propagation: finds each op's base and offset. */
#ifndef NEONCHECK_SEMA_LIFT_PROPAGATE_H
#define NEONCHECK_SEMA_LIFT_PROPAGATE_H

#include "sema/lift/ops.h"

typedef struct {
    OpId base;
    int64_t offset;
} Sum;

void propagate(Ops *ops);

/* What the op gives for these values of `a` and `b`. The base is NO_OP if that is not known. */
Sum sum_evaluate(Ops *ops, OpId id, Sum a, Sum b);
/* What the file holds at a place, once it is relocated. */
Sum sum_stored(Ops *ops, Spot place, unsigned bits);

static inline Sum sum_of(const Ops *ops, OpId id) {
    return (Sum){op_at(ops, id)->base, op_at(ops, id)->offset};
}

#endif
