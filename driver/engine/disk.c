#include "driver/engine/disk.h"

#include "support/text.h"

#include <string.h>
#include <xxhash.h>

/* A file or a folder, by however many paths. Clang reads a #pragma once header only once, and
 * searches a folder only once, so it matters which paths meet. */
typedef struct {
    uint64_t digest; /* the number of the last that met it */
    size_t position; /* of the first lookup there that led to it */
} FileIdentity;

typedef struct {
    Version version;
    FileIdentity *identity; /* NULL if nothing is there */
    bool is_read, is_steady;
    uint64_t hash;
} Sight;

void disk_forget(Disk *disk) {
    arena_close(&disk->arena);
    *disk = (Disk){0};
}

static FileIdentity *identity_of(Disk *disk, const Version *version) {
    uint64_t key[] = {version->device, version->inode};
    FileIdentity *identity = map_get_bytes(&disk->identities, key, sizeof key);
    if (!identity) {
        identity = NEW(&disk->arena, FileIdentity);
        map_put_bytes(&disk->arena, &disk->identities, key, sizeof key, identity);
    }
    return identity;
}

/* Resolving a path costs a system call for each of its parts, so folders are remembered. */
static const char *canonical_path(Disk *disk, Arena *scratch, const char *path) {
    struct stat status;
    if (path[0] != '/' || lstat(path, &status) != 0 || S_ISLNK(status.st_mode)) {
        return path_canonical(scratch, ".", path);
    }
    const char *folder = path_directory(scratch, path);
    const char *resolved = map_get(&disk->folders, folder);
    if (!resolved) {
        resolved = path_canonical(&disk->arena, "/", folder);
        map_put(&disk->arena, &disk->folders, folder, resolved);
    }
    return path_join(scratch, resolved, path_base_name(path));
}

static void read_contents(Disk *disk, const char *path, Sight *sight) {
    Arena scratch = {0};
    Buffer file;
    sight->is_read = true;
    if (sight->version.kind == S_IFREG && file_read(&scratch, path, &file)) {
        const char *canonical = canonical_path(disk, &scratch, path);
        Version after = version_at(path);
        sight->is_steady = versions_agree(&sight->version, &after);
        sight->hash = XXH3_64bits_withSeed(canonical, strlen(canonical),
                                           contents_hash(file.bytes, file.size));
    }
    arena_close(&scratch);
}

static const Sight *sight_of(Disk *disk, const Lookup *lookup) {
    Sight *sight = map_get(&disk->sights, lookup->path);
    if (!sight) {
        sight = NEW(&disk->arena, Sight);
        sight->version = version_at(lookup->path);
        sight->identity = sight->version.kind ? identity_of(disk, &sight->version) : NULL;
        map_put(&disk->arena, &disk->sights, lookup->path, sight);
        disk->size++;
    }
    if (lookup->is_read && !sight->is_read) {
        read_contents(disk, lookup->path, sight);
    }
    return sight;
}

uint64_t disk_digest(Disk *disk, const Dependencies *dependencies) {
    uint64_t digest = 0;
    disk->digests++;
    EACH (lookup, dependencies->lookups) {
        const Sight *sight = sight_of(disk, lookup);
        FileIdentity *identity = sight->identity;
        if (identity && identity->digest != disk->digests) {
            *identity =
                (FileIdentity){disk->digests, (size_t)(lookup - dependencies->lookups.items)};
        }
        uint64_t facts[] = {sight->version.kind, identity ? identity->position : 0,
                            lookup->is_read ? sight->hash : 0};
        digest = XXH3_64bits_withSeed(facts, sizeof facts, digest);
    }
    return digest;
}

bool disk_is_as_parsed(Disk *disk, const Dependencies *dependencies) {
    EACH (lookup, dependencies->lookups) {
        const Sight *sight = sight_of(disk, lookup);
        if (!versions_agree(&sight->version, &lookup->found) ||
            (lookup->is_read && !sight->is_steady)) {
            return false;
        }
    }
    return true;
}
