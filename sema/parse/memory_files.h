/* Files in memory, by which Clang is lent our buffers and hands back its output. */
#ifndef NEONCHECK_SEMA_PARSE_MEMORY_FILES_H
#define NEONCHECK_SEMA_PARSE_MEMORY_FILES_H

#include "support/files.h"

/* Start from {arena}. */
typedef struct {
    Arena *arena;
    LIST(int) descriptors;
    bool has_failed; /* errno tells why */
} MemoryFiles;

int memory_file_open(MemoryFiles *files);
bool memory_file_read(MemoryFiles *files, int descriptor, Buffer *contents);
/* The flags that make Clang read each buffer in place of its file. */
StringList memory_files_lend(MemoryFiles *files, BufferList buffers);
void memory_files_close(MemoryFiles *files);

#endif
