/* Arithmetic on single atoms. */
#ifndef NEONCHECK_SEMA_SOLVER_KNOWN_BITS_H
#define NEONCHECK_SEMA_SOLVER_KNOWN_BITS_H

#include "sema/solver/arithmetic.h"

/* It includes every result of the operands' members. A comparison gives 0, 1 or an unknown bit. */
Atom atom_compute(const Computation *computation, const Atom *left, const Atom *right);

#endif
