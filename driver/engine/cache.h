/* Results kept between runs. Every fault of the cache is a miss, never an error. */
#ifndef NEONCHECK_DRIVER_ENGINE_CACHE_H
#define NEONCHECK_DRIVER_ENGINE_CACHE_H

#include "driver/engine/cache_entry.h"
#include "driver/settings/settings.h"

typedef struct Cache Cache;

typedef struct {
    uint64_t run; /* what is learnt about the disk is trusted until this changes */
    const Unit *unit;
    const Checks *checks;
    CacheKey key; /* set by cache_find */
} CacheQuery;

/* NULL if the settings want none, or the user has no cache folder. NULL may be closed. */
Cache *cache_open(const Settings *settings);
void cache_close(Cache *cache);

/* What a worker gives for a unit. */
typedef struct {
    Buffer result; /* in the codec's form, without its summaries */
    PackedSummaries summaries;
} Checked;

/* Leaves the bytes of the summaries unread. */
bool cache_find(Cache *cache, Arena *arena, CacheQuery *query, Checked *checked);
/* Reads those bytes. False if the entry has gone or changed. */
bool cache_load(Cache *cache, Arena *arena, PackedSummaries *summaries);
/* Takes the query that cache_find missed before the unit was analyzed. */
void cache_store(Cache *cache, Arena *arena, const CacheQuery *query,
                 const Dependencies *dependencies, Checked checked);

/* For answers that depend on nothing but their question. */
bool cache_recall(Cache *cache, Arena *arena, Buffer question, Buffer *answer);
void cache_remember(Cache *cache, Buffer question, Buffer answer);

#endif
