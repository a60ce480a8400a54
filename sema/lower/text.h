/* A summary as text, for tests and debugging. */
#ifndef NEONCHECK_SEMA_LOWER_TEXT_H
#define NEONCHECK_SEMA_LOWER_TEXT_H

#include "sema/gate/summary.h"

const char *summary_text(Arena *arena, const FunctionSummary *summary);

#endif
