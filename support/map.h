/* A hash table in an arena, on uthash. An all-zero Map is empty. Keys are copied. */
#ifndef NEONCHECK_SUPPORT_MAP_H
#define NEONCHECK_SUPPORT_MAP_H

#include "support/arena.h"

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
} Map;

/* NULL if the key is absent. */
void *map_get(const Map *map, const char *key);
void *map_get_bytes(const Map *map, const void *key, size_t size);
void map_put(Arena *arena, Map *map, const char *key, const void *value);
void map_put_bytes(Arena *arena, Map *map, const void *key, size_t size, const void *value);

#endif
