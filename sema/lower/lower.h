/* A unit's summaries, by way of LLVM IR. The lowering is total: what it does not model is an
 * unknown value, and a unit that has no IR gets a summary that says why. */
#ifndef NEONCHECK_SEMA_LOWER_LOWER_H
#define NEONCHECK_SEMA_LOWER_LOWER_H

#include "sema/gate/summary.h"

/* Start from {reading, decoder}, after the walk and the reading of assembly. */
typedef struct LoweredUnit {
    const struct Reading *reading;
    struct Decoder *decoder;
    bool is_lowered;
    SummaryList summaries;
    const char *failure; /* why there was no IR */
} LoweredUnit;

/* They are in the reading's arena. The first call runs Clang, unless the parse made the IR. */
SummaryList lowered_summaries(LoweredUnit *unit);

#endif
