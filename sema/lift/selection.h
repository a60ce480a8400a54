/* How much of each function of a file is kept for the solver. */
#ifndef NEONCHECK_SEMA_LIFT_SELECTION_H
#define NEONCHECK_SEMA_LIFT_SELECTION_H

#include "sema/lift/linkage.h"

/* Sets each link's `detail` and `leads_to_extension`, and the linkage's `data_users`.
 * Returns whether the file has anything for the solver. */
bool procedures_select(Linkage *linkage);

#endif
