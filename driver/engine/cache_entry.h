/* The bytes of one stored result: a format mark, a checksum, and the entry in the codec's form. */
#ifndef NEONCHECK_DRIVER_ENGINE_CACHE_ENTRY_H
#define NEONCHECK_DRIVER_ENGINE_CACHE_ENTRY_H

#include "driver/engine/codec.h"

typedef struct {
    uint64_t high, low;
} CacheKey;

typedef struct {
    CacheKey key;
    Dependencies dependencies;
    uint64_t layout; /* which of the headers that were looked for existed; see disk_layout */
    Result result;
} CacheEntry;

Buffer cache_entry_write(Arena *arena, CacheEntry entry);
/* Puts the mark and the checksum before a body. */
Buffer cache_entry_seal(Arena *arena, const char *body, size_t size);
/* False if the bytes are damaged or of another format. */
bool cache_entry_read(Arena *arena, Buffer bytes, CacheEntry *entry);

#endif
