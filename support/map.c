/* Open addressing with linear probing. A key of one word, as most are, lies in its slot, so that a
 * search misses the processor's cache only once. */
#include "support/map.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 8 };

typedef struct {
    uint32_t hash; /* 0 in a free slot */
    uint32_t size;
    union {
        char bytes[sizeof(void *)];
        const void *copy;
    } key;
    const void *value;
} MapSlot;

struct MapTable {
    MapSlot *slots;
    size_t count, capacity; /* the second is a power of two */
};

static uint32_t hash_of(const void *key, size_t size) {
    return (uint32_t)XXH3_64bits(key, size) | 1U << 31;
}

static bool has_key(const MapSlot *slot, const void *key, size_t size) {
    if (size == sizeof slot->key) { /* which needs no call */
        return memcmp(slot->key.bytes, key, sizeof slot->key) == 0;
    }
    return !size ||
           memcmp(size < sizeof slot->key ? slot->key.bytes : slot->key.copy, key, size) == 0;
}

/* The key's slot, or the free one where it belongs. */
static MapSlot *slot_for(const MapTable *table, uint32_t hash, const void *key, size_t size) {
    for (size_t index = hash;; index++) {
        MapSlot *slot = &table->slots[index & (table->capacity - 1)];
        if (!slot->hash || (slot->hash == hash && slot->size == size && has_key(slot, key, size))) {
            return slot;
        }
    }
}

static void grow(Arena *arena, MapTable *table) {
    MapTable old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->slots = NEW_ARRAY(arena, MapSlot, table->capacity);
    for (size_t from = 0; from < old.capacity; from++) {
        if (!old.slots[from].hash) {
            continue;
        }
        size_t to = old.slots[from].hash & (table->capacity - 1);
        while (table->slots[to].hash) {
            to = (to + 1) & (table->capacity - 1);
        }
        table->slots[to] = old.slots[from];
    }
}

void map_put_bytes(Arena *arena, Map *map, const void *key, size_t size, const void *value) {
    if (!map->entries) {
        map->entries = NEW(arena, MapTable);
        grow(arena, map->entries);
    }
    MapTable *table = map->entries;
    uint32_t hash = hash_of(key, size);
    MapSlot *slot = slot_for(table, hash, key, size);
    slot->value = value;
    if (slot->hash) {
        return;
    }
    slot->hash = hash;
    slot->size = (uint32_t)size;
    if (size > sizeof slot->key) {
        slot->key.copy = arena_copy(arena, key, size);
    } else if (size) {
        memcpy(slot->key.bytes, key, size);
    }
    if (++table->count > table->capacity / 4 * 3) {
        grow(arena, table);
    }
}

void *map_get_bytes(const Map *map, const void *key, size_t size) {
    return map->entries ? (void *)slot_for(map->entries, hash_of(key, size), key, size)->value
                        : NULL;
}

void *map_get(const Map *map, const char *key) {
    return map_get_bytes(map, key, strlen(key));
}

void map_put(Arena *arena, Map *map, const char *key, const void *value) {
    map_put_bytes(arena, map, key, strlen(key), value);
}
