/* Which of a function's enabled features its code gives a compiler cause to use. */
#ifndef NEONCHECK_SEMA_LOWER_EMITTABLE_H
#define NEONCHECK_SEMA_LOWER_EMITTABLE_H

#include "sema/gate/summary.h"

/* Sets `has_loop` and `emittable` in all of one unit's summaries. */
void find_emittable(const Arch *arch, SummaryList summaries);

#endif
