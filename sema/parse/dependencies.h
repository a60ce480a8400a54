/* Every path that a parse asked the file system about, and what it found there, so that a stored
 * result or a precompiled header can be proved current. */
#ifndef NEONCHECK_SEMA_PARSE_DEPENDENCIES_H
#define NEONCHECK_SEMA_PARSE_DEPENDENCIES_H

#include "support/map.h"
#include "support/stored.h"

#include <sys/stat.h>

/* Files that are opened by way of this folder are our own, in memory. */
#define OWN_DESCRIPTORS "/proc/self/fd/"

/* What stood at a path. All zero for nothing. A folder has only its identity. */
typedef struct {
    uint64_t device, inode, size;
    int64_t seconds, nanoseconds; /* of its last change */
    uint64_t kind;                /* S_IFREG, S_IFDIR and so on */
} Version;

#define LOOKUP_FIELDS(FIELD)                                                                       \
    FIELD(ONE, String, path) /* as it was asked for: a link in it may come to point elsewhere */   \
    FIELD(ONE, bool, is_read)                                                                      \
    FIELD(UNSTORED, Version, found)
STORED_STRUCT(Lookup, LOOKUP_FIELDS)

/* An all-zero Dependencies is empty. */
#define DEPENDENCIES_FIELDS(FIELD)                                                                 \
    FIELD(MANY, Lookup, lookups)         /* each path once */                                      \
    FIELD(UNSTORED, bool, is_incomplete) /* the lookups do not prove what was parsed */            \
    FIELD(UNSTORED, Map, positions)
STORED_STRUCT(Dependencies, DEPENDENCIES_FIELDS)

typedef struct {
    Arena *arena;
    Dependencies *dependencies; /* NULL to record nothing */
    bool has_seen_stat, has_seen_open;
} Watch;

/* Between these two, all that libclang and LLVM look for is added. Watches may nest. */
Watch dependencies_watch(Arena *arena, Dependencies *dependencies);
void dependencies_unwatch(Watch outer);

/* For a file that is read in some other way. `dependencies` may be NULL. */
void dependencies_add_file(Arena *arena, Dependencies *dependencies, const char *path);
/* Copies deeply. */
void dependencies_append(Arena *arena, Dependencies *to, const Dependencies *from);
/* Whether each path still leads to what it did. */
bool dependencies_hold(const Dependencies *dependencies);

Version version_at(const char *path);
bool versions_agree(const Version *left, const Version *right);
uint64_t contents_hash(const void *bytes, size_t size);

#endif
