/* Files that are mapped into memory until all are closed at once. */
#ifndef NEONCHECK_SEMA_BUILT_MAPPED_FILES_H
#define NEONCHECK_SEMA_BUILT_MAPPED_FILES_H

#include "sema/formats/bytes.h"
#include "support/list.h"

/* Start from {arena}. */
typedef struct {
    Arena *arena;
    LIST(Bytes) mappings;
    StringList sought; /* every path that was asked for, found or not */
} MappedFiles;

/* False, with the cause in errno, if it cannot be read. Libraries may change the bytes, which
 * leaves the file as it is. */
bool mapped_files_open(MappedFiles *files, const char *path, Bytes *bytes);
void mapped_files_close(MappedFiles *files);

#endif
