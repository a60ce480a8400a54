#include "driver/engine/schedule.h"

#include "support/map.h"
#include "support/text.h"

enum { FILES_AHEAD = 63 };

/* A group or a folder is known by the first unit that has it. */
typedef struct {
    size_t group, folder, unit;
    size_t peers; /* how many of the group a worker starts with; 0 until the shares are made */
} Rank;

typedef struct {
    size_t next, end;
} Share;

struct Schedule {
    LIST(Rank) ranks;
    StringList files; /* in the same order */
    LIST(Share) shares;
};

static int compare_ranks(const void *left_item, const void *right_item) {
    const Rank *left = left_item;
    const Rank *right = right_item;
    if (left->peers != right->peers) {
        return left->peers > right->peers ? -1 : 1;
    }
    if (left->group != right->group) {
        return left->group < right->group ? -1 : 1;
    }
    if (left->folder != right->folder) {
        return left->folder < right->folder ? -1 : 1;
    }
    return (left->unit > right->unit) - (left->unit < right->unit);
}

static const Unit *first_with(Arena *arena, Map *firsts, const char *key, const Unit *unit) {
    const Unit *first = map_get(firsts, key);
    if (!first) {
        map_put(arena, firsts, key, unit);
    }
    return first ? first : unit;
}

/* The small groups can then borrow what the large ones have precompiled. */
static void put_large_groups_first(Rank *ranks, size_t count) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ranks[end].group == ranks[first].group) {
            end++;
        }
        for (size_t index = first; index < end; index++) {
            ranks[index].peers = end - first;
        }
    }
    list_sort(ranks, count, sizeof *ranks, compare_ranks);
}

Schedule *schedule_make(Arena *arena, UnitList units, size_t workers) {
    Schedule *schedule = NEW(arena, Schedule);
    Map groups = {0};
    Map folders = {0};
    EACH (unit, units) {
        const Unit *group =
            first_with(arena, &groups, strings_join(arena, unit->flags, "\n"), unit);
        const Unit *folder = first_with(arena, &folders, path_directory(arena, unit->file), unit);
        PUSH(arena, schedule->ranks,
             (Rank){(size_t)(group - units.items), (size_t)(folder - units.items),
                    (size_t)(unit - units.items)});
    }
    SORT(schedule->ranks, compare_ranks);
    /* Rounded up, so that a lone unit goes to the first worker, which an editor keeps warm. */
    for (size_t worker = 0; worker < workers; worker++) {
        PUSH(arena, schedule->shares,
             (Share){(units.count * worker + workers - 1) / workers,
                     (units.count * (worker + 1) + workers - 1) / workers});
        Share share = LAST(schedule->shares);
        if (share.next < share.end) {
            put_large_groups_first(schedule->ranks.items + share.next, share.end - share.next);
        }
    }
    EACH (rank, schedule->ranks) {
        PUSH(arena, schedule->files, units.items[rank->unit].file);
    }
    return schedule;
}

static Share *share_with_work(Schedule *schedule, size_t worker) {
    Share *own = &schedule->shares.items[worker];
    if (own->next == own->end) {
        Share *largest = own;
        EACH (share, schedule->shares) {
            largest = share->end - share->next > largest->end - largest->next ? share : largest;
        }
        *own = (Share){(largest->next + largest->end) / 2, largest->end};
        largest->end = own->next;
    }
    return own;
}

Turn schedule_peek(Schedule *schedule, size_t worker) {
    const Share *share = share_with_work(schedule, worker);
    const Rank *rank = &schedule->ranks.items[share->next];
    size_t count = 0;
    while (count < FILES_AHEAD && share->next + count + 1 < share->end &&
           rank[count + 1].group == rank->group) {
        count++;
    }
    return (Turn){rank->unit, {schedule->files.items + share->next + 1, count}};
}

size_t schedule_take(Schedule *schedule, size_t worker) {
    return schedule->ranks.items[share_with_work(schedule, worker)->next++].unit;
}
