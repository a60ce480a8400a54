/* The values that a vector's lanes can reach, as whole numbers that never wrap. Bytes from memory
 * are taken to have any value. Wider data and arguments may be bounded by a contract, so nothing is
 * known of them. A range thus leaves out what is in doubt, and what it holds can happen. */
#ifndef NEONCHECK_SEMA_LOOPS_RANGES_H
#define NEONCHECK_SEMA_LOOPS_RANGES_H

#include "sema/loops/code.h"

typedef struct {
    bool is_known;
    double low, high;
    SsaValue base;  /* a loop's phi, whose value comes on top; or 0 */
    SsaValue sum;   /* the last addition that went into it */
    double terms;   /* how many values were added up */
    unsigned turns; /* of the longest loop that added them, or 0 */
    uint32_t loop;  /* its head */
    bool is_bytes;  /* as they were loaded, and so of either sign */
} LaneRange;

typedef struct {
    SsaValue reader; /* it widens, shifts or converts a lane that has wrapped */
    LaneRange range;
    unsigned bits;
    bool is_signed;
} Overflow;

typedef LIST(Overflow) OverflowList;

OverflowList overflows_in(const LoopCode *code);

#endif
