#include "support/map.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* uthash expands these inside map_put_bytes, where `arena` is in scope. */
#define uthash_malloc(size) arena_alloc(arena, size)
#define uthash_free(memory, size) ((void)0)
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits((key), (size)))
#include <uthash.h>
/* The length of a chain at which the table grows. Each step along one is a miss of the cache. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

struct MapEntry {
    const void *value;
    UT_hash_handle hh;
};

/* NOLINTBEGIN(readability-function-*): the size is that of uthash's macros. */
static MapEntry *find(const Map *map, const void *key, size_t size) {
    MapEntry *entry = NULL;
    HASH_FIND(hh, map->entries, key, (unsigned)size, entry);
    return entry;
}

void map_put_bytes(Arena *arena, Map *map, const void *key, size_t size, const void *value) {
    MapEntry *entry = find(map, key, size);
    if (!entry) {
        entry = NEW(arena, MapEntry);
        const void *own_key = arena_copy(arena, key, size);
        HASH_ADD_KEYPTR(hh, map->entries, own_key, (unsigned)size, entry);
    }
    entry->value = value;
}
/* NOLINTEND(readability-function-*) */

void *map_get_bytes(const Map *map, const void *key, size_t size) {
    MapEntry *entry = find(map, key, size);
    return entry ? (void *)entry->value : NULL;
}

void *map_get(const Map *map, const char *key) {
    return map_get_bytes(map, key, strlen(key));
}

void map_put(Arena *arena, Map *map, const char *key, const void *value) {
    map_put_bytes(arena, map, key, strlen(key), value);
}
