#ifndef NEONCHECK_BUILTINS_FAMILIES_ACLE_SHEET_H
#define NEONCHECK_BUILTINS_FAMILIES_ACLE_SHEET_H

#include "builtins/families/sheet.h"

/* The sheet on a name of arm_acle.h. */
bool acle_sheet(Arena *arena, const char *name, const StringList *arguments, Sheet *sheet);

#endif
