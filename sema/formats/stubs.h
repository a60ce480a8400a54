/* For linked files that keep the stubs of their imports among the other code. */
#ifndef NEONCHECK_SEMA_FORMATS_STUBS_H
#define NEONCHECK_SEMA_FORMATS_STUBS_H

#include "sema/formats/builder.h"

/* Makes each run of stubs a section. The slots must have theirs already. */
void carve_stubs(ImageBuilder *builder);

#endif
