/* The allowances that `init` gives machine code, which go by symbol. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INIT_SYMBOLS_H
#define NEONCHECK_DRIVER_COMMANDS_INIT_SYMBOLS_H

#include "sema/gate/project.h"

/* Allows each function what the gate would report of it, or of a function that it always calls. */
void allow_symbols(const Project *project, Policy *policy);

#endif
