/* The ELF files in a built file: itself, or the members of an archive. */
#ifndef NEONCHECK_SEMA_BUILT_CONTAINER_H
#define NEONCHECK_SEMA_BUILT_CONTAINER_H

#include "sema/formats/image.h"

#include <libelf.h>

typedef struct {
    const char *name; /* in its archive; NULL if there is none */
    Elf *elf, *debug; /* the second is its separate debugging file, or NULL */
    Image image;
} Member;

/* Start from {arena}. */
typedef struct {
    Arena *arena;
    LIST(Member *) members;
    LIST(Elf *) opened;
} Container;

/* Both return NULL, or why it cannot be checked. The container must be closed either way. */
const char *container_open(Container *container, const char *path);
/* The bytes must outlive it, and may be changed. Other files are looked for beside `path`. */
const char *container_open_bytes(Container *container, const char *path, char *bytes, size_t size);
void container_close(Container *container);

#endif
