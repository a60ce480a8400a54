/* How the atoms of one set absorb and merge with each other. */
#ifndef NEONCHECK_SEMA_SOLVER_ATOMS_H
#define NEONCHECK_SEMA_SOLVER_ATOMS_H

#include "sema/solver/value.h"

/* Whether each atom of `narrow` is within one of `wide` that is as believed and as doubted. */
bool set_includes(const Set *wide, const Set *narrow);
/* Adds to the bag, leaving at most one integer of each kind, a 0 among answers, and one pointer for
 * each object. `lost` is the origin of the bits that this forgets. */
void bag_add_widened(Values *values, Atom atom, Origin lost);
/* Bounds the bag's integers, and sorts it. */
void bag_settle(Values *values);

uint32_t common_divisor(uint32_t left, uint32_t right);

#endif
