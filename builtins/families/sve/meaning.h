#ifndef NEONCHECK_BUILTINS_FAMILIES_SVE_MEANING_H
#define NEONCHECK_BUILTINS_FAMILIES_SVE_MEANING_H

#include "builtins/families/meaning.h"

Meaning sve_meaning(const char *full_name);

#endif
