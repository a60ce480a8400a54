/* Bodies that are made without lifting. */
#ifndef NEONCHECK_SEMA_LIFT_OUTLINES_H
#define NEONCHECK_SEMA_LIFT_OUTLINES_H

#include "sema/lift/linkage.h"

/* Only the first instruction with each need. In the toolchain's code, a test precedes it. */
void outline_uses(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary);
/* What the toolchain's resolvers choose, they have tested for. */
void outline_resolver(Linkage *linkage, const Procedure *resolver, FunctionSummary *summary);
/* Stands for all the code that is not lifted: it may call the callees, and write the variables
 * that it names, with anything and on any CPU. */
void outline_unlifted(Linkage *linkage, ProcedureList callees, FunctionSummary *summary);

#endif
