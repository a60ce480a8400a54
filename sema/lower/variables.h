/* A variable's first value. */
#ifndef NEONCHECK_SEMA_LOWER_VARIABLES_H
#define NEONCHECK_SEMA_LOWER_VARIABLES_H

#include "sema/lower/symbols.h"

/* With its span, references and body. */
FunctionSummary lower_variable(Module *module, const Global *variable);
/* Adds a summary for each intrinsic whose address is taken. It is a kernel like any other. */
void add_intrinsics_pointed_to(Module *module, SummaryList *summaries);

#endif
