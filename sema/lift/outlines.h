/* Summaries that are made without lifting. */
#ifndef NEONCHECK_SEMA_LIFT_OUTLINES_H
#define NEONCHECK_SEMA_LIFT_OUTLINES_H

#include "sema/lift/struct_stores.h"

/* No body: the first instruction with each need, and the functions on the way to a kernel that it
 * names. Its tables are added when the data has been cut. */
void outline_procedure(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary);
/* The first instruction with each need, which nothing gets to. */
void outline_dead(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary);
/* The first instruction with each need, after a test for that. */
void outline_toolchain(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary);
/* What the toolchain's resolvers choose, they have tested for. */
void outline_resolver(Linkage *linkage, const Procedure *resolver, FunctionSummary *summary);
/* Stands for the loads of all the code that is not lifted, or else for its stores and the addresses
 * that it takes. It stores anything, and on any CPU. */
void outline_accesses(Linkage *linkage, bool are_loads, FunctionSummary *summary);
/* Stores anything in each of those words of its argument. */
void outline_struct_stores(Linkage *linkage, StructWords words, FunctionSummary *summary);

#endif
