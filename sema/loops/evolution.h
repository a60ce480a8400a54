/* Scalar evolution: an index or a pointer as its value in a loop's first turn, plus a constant for
 * each further turn. Unlike a run, it holds on every path. */
#ifndef NEONCHECK_SEMA_LOOPS_EVOLUTION_H
#define NEONCHECK_SEMA_LOOPS_EVOLUTION_H

#include "sema/loops/code.h"
#include "sema/loops/linear.h"

typedef struct {
    bool is_known;
    Linear start;
    int64_t step;
    SsaValue increment; /* of the first variable that moves it, or 0 */
} Evolution;

/* Calls of functions without branches, such as operator[], are looked into. */
Evolution evolution_of(const LoopCode *code, uint32_t head, SsaValue value);

#endif
