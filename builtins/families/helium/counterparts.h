/* From NEON's names to Helium's, and back. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_HELIUM_COUNTERPARTS_H
#define NEONCHECK_BUILTINS_FAMILIES_HELIUM_COUNTERPARTS_H

#include "builtins/families/family.h"

/* Each gives what follows "use", or NULL, and names only intrinsics that the other set has. */
const char *helium_counterpart(Arena *arena, const char *neon_name);
const char *neon_counterpart(Arena *arena, const Callee *of_helium);

#endif
