#include "sema/loops/stream.h"

#include <stdlib.h>

enum { LONGEST_STRIDE = 4096, FARTHEST = 1 << 30 };

typedef struct {
    int64_t start, end;
} Interval;

typedef LIST(Interval) IntervalList;

static int by_start(const void *left, const void *right) {
    int64_t first = ((const Interval *)left)->start;
    int64_t second = ((const Interval *)right)->start;
    return (first > second) - (first < second);
}

/* Joins those that touch, and gives the bytes of all. */
static int64_t unite(IntervalList *list) {
    SORT(*list, by_start);
    size_t kept = 0;
    int64_t bytes = 0;
    EACH (interval, *list) {
        Interval *last = kept ? &list->items[kept - 1] : NULL;
        if (!last || interval->start > last->end) {
            bytes += interval->end - interval->start;
            list->items[kept++] = *interval;
        } else if (interval->end > last->end) {
            bytes += interval->end - last->end;
            last->end = interval->end;
        }
    }
    list->count = kept;
    return bytes;
}

static bool is_near(const MemoryAccess *access, Linear origin) {
    return access->address.terms == origin.terms && access->address.constant > -FARTHEST &&
           access->address.constant < FARTHEST;
}

static bool belongs(const MemoryAccess *access, const Stream *stream, Linear origin) {
    return access->size && access->is_store == stream->first.is_store && is_near(access, origin);
}

static Interval interval_of(const MemoryAccess *access, const Stream *stream, Linear origin) {
    int64_t offset = access->address.constant - origin.constant;
    return stream->descends ? (Interval){-offset - access->size, -offset}
                            : (Interval){offset, offset + access->size};
}

/* Where the first turn starts. False if it has no access of the stream. */
static bool find_origin(const LoopRun *run, const Stream *stream, Linear *origin) {
    const MemoryAccess *first = NULL;
    EACH (access, run->state.accesses) {
        if (access->turn == 1 && access->value == stream->first.value && !first) {
            first = access;
        }
    }
    if (!first || !is_near(first, first->address)) {
        return false;
    }
    int64_t start = INT64_MAX;
    EACH (access, run->state.accesses) {
        if (access->turn == 1 && belongs(access, stream, first->address)) {
            int64_t own = interval_of(access, stream, (Linear){0}).start;
            start = own < start ? own : start;
        }
    }
    *origin = (Linear){stream->descends ? -start : start, first->address.terms};
    return start != INT64_MAX;
}

/* The same access, one turn later. */
static const MemoryAccess *successor_of(const LoopRun *run, const MemoryAccess *access) {
    size_t earlier = 0;
    EACH (other, run->state.accesses) {
        earlier += other < access && other->turn == 1 && other->value == access->value;
        if (other->turn == 2 && other->value == access->value && earlier-- == 0) {
            return other;
        }
    }
    return NULL;
}

/* False unless all its accesses move alike. */
static bool measure(const LoopRun *run, Stream *stream) {
    Arena *arena = run->state.code->arena;
    Linear origin = {0};
    if (!find_origin(run, stream, &origin)) {
        return false;
    }
    int64_t step = stream->descends ? -stream->stride : stream->stride;
    IntervalList whole = {0};
    IntervalList folded = {0};
    EACH (access, run->state.accesses) {
        stream->is_incomplete |= access->turn && !access->size && is_near(access, origin);
        if (access->turn != 1 || !belongs(access, stream, origin)) {
            continue;
        }
        const MemoryAccess *next = successor_of(run, access);
        if (!next ||
            !linear_equal(next->address, linear_sum(access->address, linear_number(step)))) {
            return false;
        }
        Interval interval = interval_of(access, stream, origin);
        stream->work += access->size;
        PUSH(arena, whole, interval);
        if (stream->stride) {
            int64_t start = interval.start % stream->stride;
            int64_t end = start + (access->size < stream->stride ? access->size : stream->stride);
            PUSH(arena, folded, (Interval){start, end < stream->stride ? end : stream->stride});
            PUSH(arena, folded, (Interval){0, end > stream->stride ? end - stream->stride : 0});
        }
    }
    unite(&whole);
    stream->solid = whole.count ? whole.items[0].end : 0;
    stream->span = whole.count ? LAST(whole).end : 0;
    stream->covered = unite(&folded);
    stream->is_incomplete |= run->has_skipped;
    return true;
}

StreamList streams_of(const LoopRun *run) {
    const LoopCode *code = run->state.code;
    StreamList tried = {0};
    StreamList streams = {0};
    EACH (access, run->state.accesses) {
        bool is_new = access->turn == 1 && access->size && is_access(code, access->value);
        EACH (stream, tried) {
            is_new &= !belongs(access, stream, stream->first.address);
        }
        const MemoryAccess *next = is_new ? successor_of(run, access) : NULL;
        if (!next || !is_near(access, access->address) || !is_near(next, access->address)) {
            continue;
        }
        int64_t step = next->address.constant - access->address.constant;
        Stream stream = {*access, step < 0, llabs(step)};
        PUSH(code->arena, tried, stream);
        if (stream.stride <= LONGEST_STRIDE && measure(run, &stream)) {
            PUSH(code->arena, streams, stream);
        }
    }
    return streams;
}

Footprint footprint_of(const LoopRun *run, const Stream *stream, const Footprint *like) {
    Footprint print = {.is_incomplete = run->has_skipped,
                       .is_forced = run->is_forced,
                       .has_partial_turn = run->state.has_partial_turn};
    if (like) {
        print.origin = like->origin;
    }
    /* A run that is cut inside the loop shows how far the loop goes at least. */
    if ((run->is_cut && run->phase != IN_GOAL) ||
        !(like ? like->is_valid : find_origin(run, stream, &print.origin))) {
        return print;
    }
    Arena scratch = {0};
    IntervalList all = {0};
    IntervalList tail = {0};
    int64_t span = 0;
    EACH (access, run->state.accesses) {
        print.is_incomplete |= !access->size && is_near(access, print.origin);
        if (!belongs(access, stream, print.origin)) {
            /* A tail that steps by an unknown amount is lost after its first turn. */
            print.is_incomplete |= print.tail_end && access->value == print.last_in_tail.value &&
                                   access->address.terms != print.origin.terms &&
                                   access->is_store == stream->first.is_store;
            continue;
        }
        Interval interval = interval_of(access, stream, print.origin);
        if (access->turn) {
            print.turns = access->turn;
            span = access->turn == 1 && interval.end > span ? interval.end : span;
            print.last_in_loop = interval.end > print.loop_end ? *access : print.last_in_loop;
            print.loop_end = interval.end > print.loop_end ? interval.end : print.loop_end;
        } else if (interval.end > (print.turns ? print.turns - 1 : 0) * stream->stride) {
            print.last_in_tail = interval.end > print.tail_end ? *access : print.last_in_tail;
            print.tail_end = interval.end > print.tail_end ? interval.end : print.tail_end;
            print.tail_work += access->size;
            PUSH(&scratch, tail, interval);
        }
        PUSH(&scratch, all, interval);
    }
    print.tail_bytes = unite(&tail);
    unite(&all);
    print.solid = all.count ? LAST(all).end - LAST(all).start : 0;
    /* Rows that lie a count apart pass for one stream, whose span then varies. */
    print.is_valid = like || span == stream->span || print.has_partial_turn;
    arena_close(&scratch);
    return print;
}

int64_t footprint_reach(const Stream *stream, const Footprint *footprint) {
    int64_t strides = footprint->turns * stream->stride;
    return footprint->tail_end             ? footprint->tail_end
           : footprint->loop_end < strides ? footprint->loop_end
                                           : strides;
}
