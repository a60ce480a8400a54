/* A function's summary. */
#ifndef NEONCHECK_SEMA_LOWER_FUNCTIONS_H
#define NEONCHECK_SEMA_LOWER_FUNCTIONS_H

#include "sema/lower/symbols.h"

/* With its span, target, uses, references and body. It takes an alias or an ifunc too. */
FunctionSummary lower_function(Module *module, const Global *function);
/* For one that has no IR: its body runs all its uses. */
FunctionSummary summary_of_definition(Module *module, const Definition *definition);

#endif
