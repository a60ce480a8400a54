/* The functions that tests of the CPU choose, and that the run does not define. */
#ifndef NEONCHECK_SEMA_SOLVER_MISSING_H
#define NEONCHECK_SEMA_SOLVER_MISSING_H

#include "sema/solver/needs.h"

/* Their names, each once. */
StringList missing_functions(const CallGraph *graph, Arena *arena);

#endif
