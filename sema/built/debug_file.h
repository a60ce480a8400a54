/* Where an ELF file's debugging information is, in a form that libdw reads. */
#ifndef NEONCHECK_SEMA_BUILT_DEBUG_FILE_H
#define NEONCHECK_SEMA_BUILT_DEBUG_FILE_H

#include "sema/built/mapped_files.h"

/* The separate debugging file of the file at `path`; empty if it has none or is no ELF file. */
Bytes debug_file_find(MappedFiles *files, const char *path, Bytes file);
/* The file itself, or a copy in which no section is compressed with zstd. */
Bytes debug_file_without_zstd(Arena *arena, Bytes file);

#endif
