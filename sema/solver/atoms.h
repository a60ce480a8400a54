/* How the atoms of one set absorb and merge with each other. */
#ifndef NEONCHECK_SEMA_SOLVER_ATOMS_H
#define NEONCHECK_SEMA_SOLVER_ATOMS_H

#include "sema/solver/value.h"

/* A bit for the grade of each atom of `other` that is within none of `wide` that is as believed and
 * as doubted. */
unsigned grades_beyond(const Set *wide, const Set *other);
/* Adds to the bag, leaving at most one integer of each kind, a 0 among answers, and one pointer for
 * each object. `lost` is the origin of the bits that this forgets. */
void bag_add_widened(Values *values, Atom atom, Origin lost);
/* Bounds the bag's integers, and sorts it. */
void bag_settle(Values *values);

uint32_t common_divisor(uint32_t left, uint32_t right);

#endif
