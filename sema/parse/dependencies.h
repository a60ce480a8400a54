/* All that a parse took from the file system, so that a stored result can be proved current. */
#ifndef NEONCHECK_SEMA_PARSE_DEPENDENCIES_H
#define NEONCHECK_SEMA_PARSE_DEPENDENCIES_H

#include "support/list.h"
#include "support/map.h"

#include <clang-c/Index.h>
#include <stdint.h>

/* The environment variables that add to Clang's search path. */
#define INCLUDE_PATH_VARIABLES "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"

typedef struct {
    const char *path; /* as Clang opened it: a symlink in it may come to point elsewhere */
    uint64_t hash;    /* of the bytes that Clang parsed */
} FileRead;

/* An all-zero Dependencies is empty. Each list is free of repeats. */
typedef struct Dependencies {
    LIST(FileRead) files;
    StringList names;      /* of headers that were looked for, as they were spelled */
    StringList folders;    /* where any of the names may have been looked for */
    StringList neighbours; /* each name joined to the folder of a file that asked for it */
    bool is_incomplete;    /* the parse read something that libclang does not reveal */
    Map seen;
    Map appended; /* files that a precompiled prefix has already accounted for */
} Dependencies;

/* Appends. The unit must have been parsed with a detailed preprocessing record. */
void dependencies_collect(Arena *arena, CXTranslationUnit unit, StringList flags,
                          Dependencies *dependencies);
/* Copies deeply. */
void dependencies_append(Arena *arena, Dependencies *to, const Dependencies *from);

uint64_t contents_hash(const void *bytes, size_t size);

#endif
