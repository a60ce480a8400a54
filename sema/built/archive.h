/* Archives of objects: GNU's, thin ones too, BSD's and Apple's, and Microsoft's .lib files. */
#ifndef NEONCHECK_SEMA_BUILT_ARCHIVE_H
#define NEONCHECK_SEMA_BUILT_ARCHIVE_H

#include "sema/formats/bytes.h"
#include "support/list.h"

typedef struct {
    const char *name;
    Bytes bytes; /* none in a thin archive, where the name is a path */
} ArchiveEntry;

typedef LIST(ArchiveEntry) ArchiveEntries;

bool is_archive(Bytes start);
bool is_thin_archive(Bytes start);
/* Without its tables. False if it is damaged, or its index names a member that is gone. */
bool archive_list(Arena *arena, Bytes archive, ArchiveEntries *entries);

#endif
