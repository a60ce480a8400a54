/* Declarations for the NEON names that a unit uses and lacks. With them a second parse keeps each
 * use in the AST and has none of the errors that follow from an undeclared name. A function's
 * phantom is a variable: calling it fails, and Clang says no more about what is done with the
 * result of a failed call. */
#ifndef NEONCHECK_SEMA_PARSE_PHANTOMS_H
#define NEONCHECK_SEMA_PARSE_PHANTOMS_H

#include "sema/facts.h"
#include "sema/parse/stand_ins.h"

#define PHANTOM_PATH MADE_UP_FOLDER "phantoms.h"
#define PHANTOM_PREFIX "__neoncheck_phantom_"

/* Adds the names that the diagnostics call for. False if there is no new one. */
bool phantoms_extend(Arena *arena, Facts *facts, StringList *names);
Buffer phantoms_header(Arena *arena, StringList names);

bool is_crc_intrinsic(const char *name);
/* The few intrinsics or builtins that an undeclared name may be a misspelling of. */
StringList nearest_neon_names(Arena *arena, const Pass *pass, const char *name);

#endif
