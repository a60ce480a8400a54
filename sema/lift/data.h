/* Cuts the data of machine code into objects, and summarises those that matter. */
#ifndef NEONCHECK_SEMA_LIFT_DATA_H
#define NEONCHECK_SEMA_LIFT_DATA_H

#include "sema/lift/linkage.h"

/* Follows the lifting of functions, whose summaries start at `first`, and completes their
 * references to data. */
void data_summarize(Linkage *linkage, size_t first);

#endif
