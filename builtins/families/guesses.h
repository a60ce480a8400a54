/* What an undeclared name may be a misspelling of. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_GUESSES_H
#define NEONCHECK_BUILTINS_FAMILIES_GUESSES_H

#include "builtins/families/family.h"

/* The few likeliest of the family's intrinsics or builtins. */
StringList family_guesses(Arena *arena, const Family *family, const Registry *given,
                          const Arch *arch, const char *name);
/* The family that has the name, or else one that has a near one. NULL if none does. */
const Family *family_meant(Arena *arena, const Registry *given, const Target *target,
                           const char *name);

#endif
