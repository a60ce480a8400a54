/* Sources and objects are one group, with the few built libraries that are named beside them. Of
 * many libraries, and in a package, each stands alone unless it needs another's test or kernel. */
#include "sema/gate/groups.h"

enum { MOST_ALWAYS_JOINED = 4 };

typedef struct {
    size_t unit;
    bool is_needed; /* by a built library that refers to it */
} Provider;

typedef LIST(Provider) ProviderList;

static size_t leader_of(size_t *leaders, size_t unit) {
    while (leaders[unit] != unit) {
        unit = leaders[unit] = leaders[leaders[unit]];
    }
    return unit;
}

static void join(size_t *leaders, size_t left, size_t right) {
    size_t leader = leader_of(leaders, left);
    leaders[leader_of(leaders, right)] = leader;
}

static bool is_kernel(const ProjectFunction *function) {
    EACH (use, function->summary->uses) {
        if (use_lacks(use, function->unit->baseline)) {
            return true;
        }
    }
    return false;
}

static void define(Arena *arena, Map *definitions, const char *symbol, Provider provider) {
    ProviderList *list = map_get(definitions, symbol);
    if (!list) {
        list = NEW(arena, ProviderList);
        map_put(arena, definitions, symbol, list);
    }
    PUSH(arena, *list, provider);
}

static Map list_definitions(Arena *arena, const Project *project, const bool *stands_apart) {
    Map definitions = {0};
    EACH (each, project->functions) {
        const FunctionSummary *summary = (*each)->summary;
        size_t unit = (size_t)((*each)->unit - project->units.items);
        if (!summary->is_shared) {
            continue;
        }
        Provider provider = {unit,
                             !stands_apart[unit] || summary->is_exported_test || is_kernel(*each)};
        define(arena, &definitions, summary->symbol, provider);
        EACH (alias, summary->aliases) {
            define(arena, &definitions, *alias, provider);
        }
    }
    return definitions;
}

/* With its own, a built file has the tests of the libraries that were found beside it. */
static Map list_own_symbols(Arena *arena, const ProjectUnit *unit) {
    Map own = {0};
    EACH (summary, unit->summaries) {
        map_put(arena, &own, summary->symbol, summary);
        EACH (alias, summary->aliases) {
            map_put(arena, &own, *alias, summary);
        }
    }
    return own;
}

static void join_definers(const Project *project, const Map *definitions, size_t index,
                          bool stands_apart, size_t *leaders) {
    Arena scratch = {0};
    const ProjectUnit *unit = &project->units.items[index];
    Map own = list_own_symbols(&scratch, unit);
    EACH (summary, unit->summaries) {
        EACH (reference, summary->references) {
            const ProviderList *found = map_get(definitions, reference->symbol);
            EACH (each, found && !map_get(&own, reference->symbol) ? *found : (ProviderList){0}) {
                if (each->is_needed || !stands_apart) {
                    join(leaders, index, each->unit);
                }
            }
        }
    }
    arena_close(&scratch);
}

const size_t *units_group(Arena *arena, const Project *project) {
    size_t count = project->units.count, linked = 0, apart = 0, first = count;
    size_t *leaders = NEW_ARRAY(arena, size_t, count);
    bool *stands_apart = NEW_ARRAY(arena, bool, count);
    EACH (unit, project->units) {
        linked += unit->is_linked && !unit->member;
    }
    for (size_t index = 0; index < count; index++) {
        const ProjectUnit *unit = &project->units.items[index];
        stands_apart[index] = unit->member || (unit->is_linked && linked > MOST_ALWAYS_JOINED);
        apart += stands_apart[index];
        first = first == count && !stands_apart[index] ? index : first;
        leaders[index] = stands_apart[index] ? index : first;
    }
    if (!apart) {
        return leaders;
    }
    Map definitions = list_definitions(arena, project, stands_apart);
    for (size_t index = 0; index < count; index++) {
        join_definers(project, &definitions, index, stands_apart[index], leaders);
    }
    for (size_t index = 0; index < count; index++) {
        leaders[index] = leader_of(leaders, index);
    }
    return leaders;
}
