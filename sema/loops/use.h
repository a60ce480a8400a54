/* Whether a loop needs all that it loads. */
#ifndef NEONCHECK_SEMA_LOOPS_USE_H
#define NEONCHECK_SEMA_LOOPS_USE_H

#include "sema/loops/code.h"

/* For that load, and the loop's others through the same pointer. False if any lane may be dropped.
 */
bool uses_all_lanes(const LoopCode *code, uint32_t head, SsaValue load);

#endif
