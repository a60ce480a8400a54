/* What the bytes that were taken as data would need, where they read as code after all. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_GAPS_H
#define NEONCHECK_SEMA_DISASSEMBLY_GAPS_H

#include "sema/disassembly/descent.h"

typedef struct {
    const Need *need; /* NULL as in Decoded */
    uint64_t address; /* of the first instruction that has it */
} GapNeed;

typedef LIST(GapNeed) GapNeeds;

/* Adds each need that the list lacks. The descent must have marked all that it can. */
void gaps_read(Arena *arena, const Descent *descent, GapNeeds *needs);

#endif
