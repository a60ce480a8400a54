#ifndef NEONCHECK_BUILTINS_FAMILIES_HELIUM_MEANING_H
#define NEONCHECK_BUILTINS_FAMILIES_HELIUM_MEANING_H

#include "builtins/families/meaning.h"

Meaning helium_meaning(const char *full_name);

#endif
