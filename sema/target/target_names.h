/* What sema/target/target.c and sema/target/target_names.c need of each other. */
#ifndef NEONCHECK_SEMA_TARGET_TARGET_NAMES_H
#define NEONCHECK_SEMA_TARGET_TARGET_NAMES_H

#include "sema/target/target.h"

Arena *prober_arena(Prober *prober);

/* The text of Target.name. */
const char *target_description(Arena *arena, const Target *target);
/* Finds the flag that Clang refuses. `complaint` is Clang's own message, or empty. */
const char *explain_refusal(Prober *prober, const Target *target, const char *complaint);

#endif
