/* Makes a pass as Clang take the #if branches that GCC takes, for a unit that GCC builds. Unlike a
 * pass as GCC, it changes only the compiler's name, so that Clang can still generate code. */
#ifndef NEONCHECK_SEMA_PARSE_GCC_BRANCHES_H
#define NEONCHECK_SEMA_PARSE_GCC_BRANCHES_H

#include "sema/parse/parsed.h"

/* Whether GCC builds the unit, and a file of the user's may read otherwise for it. */
bool may_take_other_branches(const Parsed *parsed);
/* Declaring GCC's own builtins costs the precompiled headers. Without them, a use is an error. */
Pass pass_through_gcc_branches(Arena *arena, Pass pass, bool has_builtins);

#endif
