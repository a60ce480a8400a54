/* Which functions of a file are lifted. */
#ifndef NEONCHECK_SEMA_LIFT_SELECTION_H
#define NEONCHECK_SEMA_LIFT_SELECTION_H

#include "sema/lift/linkage.h"

/* Sets is_lifted and leads_to_extension. Returns whether any function is lifted. */
bool procedures_select(Linkage *linkage);

#endif
