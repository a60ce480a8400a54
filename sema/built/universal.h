/* Apple's universal files, which hold a slice for each architecture, as mach-o/fat.h lays down. */
#ifndef NEONCHECK_SEMA_BUILT_UNIVERSAL_H
#define NEONCHECK_SEMA_BUILT_UNIVERSAL_H

#include "sema/formats/bytes.h"
#include "support/list.h"

typedef struct {
    const char *name; /* as Apple calls its architecture */
    Bytes bytes;
} UniversalSlice;

typedef LIST(UniversalSlice) UniversalSlices;

bool is_universal(Bytes start);
/* False if it is damaged. */
bool universal_list(Arena *arena, Bytes file, UniversalSlices *slices);

#endif
