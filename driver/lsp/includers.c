#include "driver/lsp/includers.h"

#include "driver/inputs/skim.h"
#include "support/text.h"

enum { MOST_INCLUDERS = 6 };

/* Units with the same flags share what was explored, so each header is followed only once. */
typedef struct {
    Skimmer skimmer;
    const char *flags;
    Map explored;
} IncluderSearch;

static bool reaches(IncluderSearch *search, const Unit *unit, const char *header) {
    Arena *arena = search->skimmer.arena;
    const char *flags = strings_join(arena, unit->flags, "\n");
    if (!equal(flags, search->flags) || map_get(&search->explored, header)) {
        search->flags = flags;
        search->explored = (Map){0};
    }
    skim_included(&search->skimmer, unit->file, unit->flags, &search->explored);
    EACH (flag, unit->flags) {
        if (flag != unit->flags.items && equal(flag[-1], "-include")) {
            const char *forced = path_canonical(arena, unit->directory, *flag);
            map_put(arena, &search->explored, forced, forced);
            skim_included(&search->skimmer, forced, unit->flags, &search->explored);
        }
    }
    return map_get(&search->explored, header);
}

typedef struct {
    const Unit *unit;
    size_t shared; /* with the header's path, which puts blur.c first for blur.h */
} Includer;

static int nearest_first(const void *left_item, const void *right_item) {
    const Includer *left = left_item;
    const Includer *right = right_item;
    if (left->shared != right->shared) {
        return left->shared > right->shared ? -1 : 1;
    }
    return (left->unit > right->unit) - (left->unit < right->unit);
}

StringList likely_includers(Arena *arena, UnitList units, const char *header) {
    Arena scratch = {0};
    LIST(Includer) candidates = {0};
    EACH (unit, units) {
        size_t shared = 0;
        while (header[shared] && header[shared] == unit->file[shared]) {
            shared++;
        }
        PUSH(&scratch, candidates, (Includer){unit, shared});
    }
    SORT(candidates, nearest_first);

    IncluderSearch search = {.skimmer = {&scratch}};
    StringList includers = {0};
    EACH (candidate, candidates) {
        const char *file = candidate->unit->file;
        if (includers.count < MOST_INCLUDERS && !equal(file, header) &&
            reaches(&search, candidate->unit, header)) {
            strings_add_once(arena, &includers, file);
        }
    }
    arena_close(&scratch);
    return includers;
}
