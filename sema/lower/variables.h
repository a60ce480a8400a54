/* A variable's first value. */
#ifndef NEONCHECK_SEMA_LOWER_VARIABLES_H
#define NEONCHECK_SEMA_LOWER_VARIABLES_H

#include "sema/lower/symbols.h"

/* With its span, references and body. */
FunctionSummary lower_variable(Module *module, const Global *variable);

#endif
