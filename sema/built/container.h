/* The images in a built file: itself, or the members of an archive. */
#ifndef NEONCHECK_SEMA_BUILT_CONTAINER_H
#define NEONCHECK_SEMA_BUILT_CONTAINER_H

#include "sema/built/mapped_files.h"
#include "sema/formats/format.h"

typedef struct {
    const char *name; /* in its archive; NULL if there is none */
    ImageFile file;
    Image image;
} Member;

/* Start from {arena, files, path}. Without the last two, no other file is looked for. */
typedef struct {
    Arena *arena;
    MappedFiles *files;
    const char *path;
    LIST(Member *) members;
} Container;

/* The bytes must outlive it, and may be changed. */
Defect container_open(Container *container, Bytes bytes);

#endif
