/* Compares a parse's dependencies with the file system, looking at each path only once. */
#ifndef NEONCHECK_DRIVER_ENGINE_DISK_H
#define NEONCHECK_DRIVER_ENGINE_DISK_H

#include "sema/parse/dependencies.h"
#include "support/files.h"

#include <time.h>

typedef struct {
    Arena arena;
    Map hashes;   /* by path */
    Map searches; /* by list of folders and name */
    size_t size;
    struct timespec opened;
} Disk;

Disk disk_open(void);
/* Forgets what was seen, but keeps the time of opening: a precompiled prefix may be that old. */
void disk_forget(Disk *disk);
void disk_close(Disk *disk);

/* Whether each file, or the buffer that stands for it, still holds what was parsed. */
bool disk_has_files(Disk *disk, const Dependencies *dependencies, BufferList buffers);

typedef struct {
    uint64_t hash; /* of which names exist in which folders */
    bool is_fresh; /* one of them changed after disk_open, so a parse may have missed it */
} Layout;

Layout disk_layout(Disk *disk, const Dependencies *dependencies);

#endif
