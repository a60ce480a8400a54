/* At -Oz, Clang moves runs of instructions that recur into functions of their own. Such a fragment
 * follows no calling convention: it works on its caller's registers, flags and frame. */
#ifndef NEONCHECK_SEMA_LIFT_FRAGMENTS_H
#define NEONCHECK_SEMA_LIFT_FRAGMENTS_H

#include "sema/lift/call_graph.h"

/* The callee's instructions, if it may be one, and else NULL. They run straight to a return or to a
 * jump out, and it is right to lift any such function in its caller's place. */
const Listing *fragment_called(ProcedureGraph *graph, const Listing *caller, Spot callee);
/* Whether one of them is a call or that jump. */
bool fragment_calls(const Listing *fragment);
/* How many of them run. */
size_t fragment_length(const Listing *fragment);

#endif
