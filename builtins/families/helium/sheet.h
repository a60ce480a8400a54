#ifndef NEONCHECK_BUILTINS_FAMILIES_HELIUM_SHEET_H
#define NEONCHECK_BUILTINS_FAMILIES_HELIUM_SHEET_H

#include "builtins/families/sheet.h"

/* The sheet on a name of arm_mve.h. */
bool helium_sheet(Arena *arena, const char *name, const StringList *arguments, Sheet *sheet);

#endif
