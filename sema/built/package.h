/* Walks a package, and the packages within it, in memory. Only one member is held at a time. */
#ifndef NEONCHECK_SEMA_BUILT_PACKAGE_H
#define NEONCHECK_SEMA_BUILT_PACKAGE_H

#include "sema/formats/bytes.h"
#include "support/arena.h"

typedef struct {
    void *context;
    bool (*wants)(const char *name, Bytes start);
    /* Neither the name nor the bytes outlive the call. */
    void (*visit)(void *context, const char *name, Bytes bytes);
} PackageVisitor;

/* A zip file, a tar file, a Debian package or anything compressed. */
bool is_package(Bytes start);
/* Both return NULL, or why the rest of it cannot be read. */
const char *package_walk_file(Arena *arena, const char *path, Bytes start, PackageVisitor visitor);
const char *package_walk_bytes(Arena *arena, const char *path, Bytes bytes, PackageVisitor visitor);

#endif
