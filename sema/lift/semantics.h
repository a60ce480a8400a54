/* Turns what an instruction does to registers and memory into ops. Where it goes is not its job. */
#ifndef NEONCHECK_SEMA_LIFT_SEMANTICS_H
#define NEONCHECK_SEMA_LIFT_SEMANTICS_H

#include "sema/lift/registers.h"

void instruction_lift(RegisterFile *file);
/* Whether a conditional instruction takes effect. */
Predication instruction_predicate(RegisterFile *file);

#endif
