/* The bytes of one stored result: a format mark, a checksum, and the entry in the codec's form. */
#ifndef NEONCHECK_DRIVER_ENGINE_CACHE_ENTRY_H
#define NEONCHECK_DRIVER_ENGINE_CACHE_ENTRY_H

#include "sema/analysis.h"
#include "sema/parse/dependencies.h"

#define CACHE_ENTRY_FIELDS(FIELD)                                                                  \
    FIELD(ONE, CacheKey, key)                                                                      \
    FIELD(ONE, Dependencies, dependencies)                                                         \
    FIELD(ONE, uint64_t, digest)           /* of what they found */                                \
    FIELD(ONE, PackedSummaries, summaries) /* whose bytes follow the entry */                      \
    FIELD(ONE, Buffer, result) /* coded by itself, so that a worker can send it on unread */
STORED_STRUCT(CacheEntry, CACHE_ENTRY_FIELDS)

Buffer cache_entry_write(Arena *arena, CacheEntry entry);
/* Puts the mark and the checksum before a body. */
Buffer cache_entry_seal(Arena *arena, const char *body, size_t size);
/* False if the bytes are damaged or of another format. */
bool cache_entry_read(Arena *arena, Buffer bytes, CacheEntry *entry);

#endif
