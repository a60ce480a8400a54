#include "driver/findings/length_tests.h"

#include "driver/engine/summaries.h"
#include "sema/rules/rule.h"
#include "support/map.h"
#include "support/text.h"

typedef struct {
    const FunctionSummary *summary;
    const Result *unit;
} User;

typedef LIST(User) UserList;

typedef struct {
    Arena *arena;
    Map users;   /* by the symbol that they refer to */
    Map sources; /* the symbols of functions and variables that may give the length */
} Links;

static void link_function(Links *links, const Result *unit, const FunctionSummary *summary) {
    bool tells = summary->tells_length;
    EACH (reference, summary->references) {
        UserList *users = map_get(&links->users, reference->symbol);
        if (!users) {
            users = NEW(links->arena, UserList);
            map_put(links->arena, &links->users, reference->symbol, users);
        }
        PUSH(links->arena, *users, (User){summary, unit});
        tells |= equal(reference->symbol, "prctl");
    }
    if (tells) {
        map_put(links->arena, &links->sources, summary->symbol, summary);
        EACH (reference, summary->references) {
            if (reference->kind == REFERENCE_VARIABLE) {
                map_put(links->arena, &links->sources, reference->symbol, summary);
            }
        }
    }
}

static Links links_of(Arena *arena, ResultList results) {
    Links links = {arena};
    EACH (result, results) {
        EACH (summary, result->functions) {
            link_function(&links, result, summary);
        }
    }
    /* A function that only reads such a variable is its accessor. */
    EACH (result, results) {
        EACH (summary, result->functions) {
            const Reference *only =
                summary->references.count == 1 ? summary->references.items : NULL;
            if (only && map_get(&links.sources, only->symbol)) {
                map_put(arena, &links.sources, summary->symbol, summary);
            }
        }
    }
    return links;
}

static bool may_test(const Links *links, const FunctionSummary *summary, const Map *on_the_way) {
    bool may = summary->tells_length;
    EACH (reference, summary->references) {
        may |= equal(reference->symbol, "prctl") || (map_get(&links->sources, reference->symbol) &&
                                                     !map_get(on_the_way, reference->symbol));
    }
    return may;
}

/* The function's own unit has been judged more exactly already. */
static bool is_tested_elsewhere(Links *links, const Result *unit, const char *symbol) {
    Map seen = {0};
    StringList pending = {0};
    map_put(links->arena, &seen, symbol, symbol);
    PUSH(links->arena, pending, symbol);
    while (pending.count) {
        const UserList *users = map_get(&links->users, pending.items[--pending.count]);
        for (size_t index = 0; users && index < users->count; index++) {
            User user = users->items[index];
            if (user.unit != unit && may_test(links, user.summary, &seen)) {
                return true;
            }
            if (!map_get(&seen, user.summary->symbol)) {
                map_put(links->arena, &seen, user.summary->symbol, user.summary);
                PUSH(links->arena, pending, user.summary->symbol);
            }
        }
    }
    return false;
}

static bool is_excused(Links *links, const Result *unit, const Finding *finding) {
    EACH (summary, unit->functions) {
        bool is_named = equal(summary->name, finding->function) ||
                        ends_with(summary->name, format(links->arena, "::%s", finding->function));
        if (is_named && is_tested_elsewhere(links, unit, summary->symbol)) {
            return true;
        }
    }
    return false;
}

ResultList without_tested_lengths(Arena *arena, const Settings *settings, const Plan *plan,
                                  ResultList results) {
    bool has_any = false;
    EACH (result, results) {
        EACH (finding, result->findings) {
            has_any |= finding->rule == &rule_vector_length;
        }
    }
    if (!has_any || results.count == 1) {
        return results;
    }
    ResultList unpacked = summaries_unpack(arena, settings, plan, results);
    Links links = links_of(arena, unpacked);
    ResultList kept = {0};
    EACH (result, results) {
        const Result *unit = &unpacked.items[kept.count];
        PUSH(arena, kept, *result);
        LAST(kept).findings = (FindingList){0};
        EACH (finding, result->findings) {
            if (finding->rule != &rule_vector_length || !is_excused(&links, unit, finding)) {
                PUSH(arena, LAST(kept).findings, *finding);
            }
        }
    }
    return kept;
}
