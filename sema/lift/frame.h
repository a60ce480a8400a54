/* Promotes the slots of the stack frame to values. */
#ifndef NEONCHECK_SEMA_LIFT_FRAME_H
#define NEONCHECK_SEMA_LIFT_FRAME_H

#include "sema/lift/ops.h"

typedef enum {
    PROMOTE_SAVES,     /* only saved registers, as setjmp demands */
    PROMOTE_UNESCAPED, /* also what lies below every address that is taken */
    PROMOTE_ALL        /* as if no pointer led into the frame; the stores stay too */
} Promotion;

/* Needs constant propagation before and after. A call's last operand is the stack pointer, which
 * gives way to the arguments that lie there. */
void frame_promote(Ops *ops, Promotion promotion);

#endif
