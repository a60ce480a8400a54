/* What `neoncheck explain` says, for other parts of the program. */
#ifndef NEONCHECK_DRIVER_COMMANDS_EXPLAIN_EXPLAIN_H
#define NEONCHECK_DRIVER_COMMANDS_EXPLAIN_EXPLAIN_H

#include "builtins/arch/target.h"
#include "builtins/records/registry.h"

/* Plain text in aligned columns, about an intrinsic or a builtin. NULL if the name is neither. */
const char *explain_intrinsic_text(Arena *arena, const Registry *registry, const Target *target,
                                   const char *name);

#endif
