/* Keeps the prefixes of a worker, and finds a unit's. Only a prefix with nothing to report is used,
 * so a unit's result is the same with or without. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_PREFIX_POOL_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_PREFIX_POOL_H

#include "sema/parse/precompile/plan.h"
#include "sema/parse/precompile/prefix.h"

/* Units with the same flags, read as the same compiler, that have one recipe. An editor tells of no
 * units to come and so has no plan: its cohorts are files or folders, whose habits are learnt. */
typedef struct {
    uint64_t key;
    size_t last_use;
    Arena arena;
    StringList shared; /* the lines that the latest units had in common */
    unsigned sightings;
    uint64_t last_file; /* a hash of its path */
    size_t longest;     /* 0 for no limit */
    Prefix prefix;
} Cohort;

/* An all-zero PrefixPool is ready for use. */
typedef struct {
    Cohort cohorts[16];
    size_t uses;
} PrefixPool;

void prefix_pool_close(PrefixPool *openings);

/* The keys of the recipes whose prefixes would serve the pass as they are. */
StringList ready_recipes(const PrefixPool *openings, Arena *arena, const Pass *pass);

/* Each gives a prefix that covers the unit's first `size` bytes, or NULL. It may be still to parse.
 * `library` is for a recipe that units are led to, and may be NULL. */
Prefix *planned_opening(PrefixPool *openings, Arena *arena, const Pass *pass, const Recipe *recipe,
                        const Prefix *library, size_t *size);
Prefix *learnt_opening(PrefixPool *openings, Arena *arena, const Pass *pass, uint64_t run,
                       size_t *size);

#endif
