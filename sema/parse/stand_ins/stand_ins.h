/* The headers that we parse in place of those of the catalogs. They hold prototypes only, so
 * they parse quickly and every intrinsic is a named call. Each intrinsic keeps its #if condition,
 * and one that is a macro stays a macro, so the user's code cannot tell the difference. */
#ifndef NEONCHECK_SEMA_PARSE_STAND_INS_STAND_INS_H
#define NEONCHECK_SEMA_PARSE_STAND_INS_STAND_INS_H

#include "sema/parse/stand_ins/scan.h"
#include "sema/source/place.h"
#include "sema/target/pass.h"

/* One for each header of the architecture's families. */
StandInList stand_ins_for(Arena *arena, const Pass *pass, const Selection *selection);
/* The header that Clang opens by that path, if it has a stand-in. Else NULL. */
const Header *header_at(const char *path);
const Header *header_named(const char *name);

#endif
