#include "driver/engine/summaries.h"

#include "driver/engine/cache.h"
#include "driver/engine/engine.h"

static bool unpack(Arena *arena, Cache *cache, StringPool *pool, Result *result) {
    PackedSummaries packed = result->packed;
    if (!packed.size) {
        return true;
    }
    Arena scratch = {0};
    bool is_unpacked = packed.bytes.count || (cache && cache_load(cache, &scratch, &packed));
    if (is_unpacked) {
        Codec reader = codec_reader(arena, &scratch, packed.bytes.items, packed.bytes.count);
        reader.pool = pool;
        CODE(&reader, SummaryList, &result->functions);
        result->packed = (PackedSummaries){0};
    }
    arena_close(&scratch);
    return is_unpacked;
}

static Result checked_again(Arena *arena, const Settings *settings, const Plan *plan, Unit *unit) {
    Engine *engine = engine_open(settings);
    Result result = engine_run(engine, arena, (UnitList){unit, 1, 1}, plan->buffers).items[0];
    engine_close(engine);
    unpack(arena, NULL, NULL, &result);
    if (result.failure) {
        PUSH(arena, result.unread,
             (Unread){{unit->file}, result.failure, .may_hide_feature = true});
    }
    return result;
}

ResultList summaries_unpack(Arena *arena, const Settings *settings, const Plan *plan,
                            ResultList results) {
    Arena scratch = {0};
    StringPool pool = {&scratch};
    Cache *cache = cache_open(settings);
    ResultList unpacked = {0};
    EACH (result, results) {
        PUSH(arena, unpacked, *result);
        if (!unpack(arena, cache, &pool, &LAST(unpacked))) {
            LAST(unpacked) =
                checked_again(arena, settings, plan, &plan->units.items[result - results.items]);
        }
    }
    cache_close(cache);
    arena_close(&scratch);
    return unpacked;
}
