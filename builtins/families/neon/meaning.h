#ifndef NEONCHECK_BUILTINS_FAMILIES_NEON_MEANING_H
#define NEONCHECK_BUILTINS_FAMILIES_NEON_MEANING_H

#include "builtins/families/meaning.h"

Meaning neon_meaning(const char *full_name);

#endif
