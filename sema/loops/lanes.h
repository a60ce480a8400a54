/* Follows the lanes that a predicate has off along runs of a function, to where they are read. */
#ifndef NEONCHECK_SEMA_LOOPS_LANES_H
#define NEONCHECK_SEMA_LOOPS_LANES_H

#include "sema/loops/count.h"

typedef struct {
    SsaValue reader;
    SsaValue origin;      /* an _x form, or an _m or _z form that loses an accumulator */
    SsaValue accumulator; /* the operand that is lost, or 0 */
    SsaValue maker;       /* of the origin's predicate */
    bool
        is_skipped; /* the reader has that predicate, and leaves out lanes that the origin filled */
    /* The run that shows it. `active` is negative for a comparison. */
    Count count;
    int64_t n, vector_bytes, active;
} InactiveRead;

typedef LIST(InactiveRead) InactiveReadList;

InactiveReadList inactive_reads(const LoopCode *code);
/* Whether the value is, or comes from, a vector that a loop updates from its own last value. */
bool is_accumulator(const LoopCode *code, SsaValue value);

#endif
