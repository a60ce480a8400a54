/* Bodies that are made without lifting. */
#ifndef NEONCHECK_SEMA_LIFT_OUTLINES_H
#define NEONCHECK_SEMA_LIFT_OUTLINES_H

#include "sema/lift/linkage.h"

/* Only the first instruction with each need. In the toolchain's code, a test precedes it. */
void outline_uses(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary);
/* What the toolchain's resolvers choose, they have tested for. */
void outline_resolver(Linkage *linkage, const Procedure *resolver, FunctionSummary *summary);
/* Calls each under a condition that cannot be read, and that `doubt` describes. */
void outline_doubted_calls(Linkage *linkage, ProcedureList callees, const char *doubt,
                           FunctionSummary *summary);

#endif
