/* An object, an archive, a library, a program or a package of them, read into a unit's result. */
#ifndef NEONCHECK_SEMA_BUILT_BUILT_H
#define NEONCHECK_SEMA_BUILT_BUILT_H

#include "sema/formats/bytes.h"
#include "sema/gate/unit.h"

/* A built file's unit has no other flags than these. */
#define BUILT_FLAG "-xbuilt"
#define ALONE_FLAG "-fwhole-program" /* the run has no other unit */
#define FOUND_FLAG "-ffound"         /* in the unit's directory, so it need not be for Arm */

bool is_built_unit(const Unit *unit);

/* A package, a universal file and a file that was found give their results as `members`. `sought`
 * gets each path that was looked at. With a baseline, code within it may get no summary. */
Result built_read(Arena *arena, const Unit *unit, const Target *baseline, StringList *sought);
/* The same without a look at the disk. The bytes may be changed. */
Result built_read_bytes(Arena *arena, const Unit *unit, Bytes bytes);
/* Why members that are all for other architectures, or none at all, cannot be checked. */
const char *no_arm_code(Arena *arena, StringList machines);

#endif
