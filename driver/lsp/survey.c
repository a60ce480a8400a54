#include "driver/lsp/survey.h"

#include "driver/lsp/stamps.h"

#include <xxhash.h>

typedef struct {
    Arena arena;
    const Unit *unit; /* during survey_renew */
    Result result;
    uint64_t stamp;
} Kept;

typedef LIST(Kept *) KeptList;

static Kept *kept_for(WorkspaceScan *survey, Arena *scratch, Unit *unit) {
    Codec key = codec_writer(scratch);
    CODE(&key, Unit, unit);
    Kept *kept = map_get_bytes(&survey->kept, key.output.bytes, key.output.size);
    if (!kept) {
        kept = NEW(&survey->arena, Kept);
        map_put_bytes(&survey->arena, &survey->kept, key.output.bytes, key.output.size, kept);
    }
    kept->unit = unit;
    return kept;
}

static uint64_t mix(uint64_t stamp, uint64_t value) {
    return XXH3_64bits_withSeed(&value, sizeof value, stamp);
}

static uint64_t stamp_of_text(Moment *moment, BufferList buffers, const char *path) {
    const Buffer *buffer = buffer_find(buffers, path);
    if (buffer) {
        return XXH3_64bits(buffer->bytes, buffer->size);
    }
    const uint64_t *stamp = map_get(&moment->stamps, path);
    if (!stamp) {
        stamp = arena_copy(moment->arena, &(uint64_t){stamp_file(0, path)}, sizeof *stamp);
        map_put(moment->arena, &moment->stamps, path, stamp);
    }
    return *stamp;
}

static uint64_t stamp_of(Moment *moment, BufferList buffers, const Kept *kept) {
    uint64_t stamp = mix(moment->creations, stamp_of_text(moment, buffers, kept->unit->file));
    EACH (file, kept->result.files) {
        stamp = mix(stamp, stamp_of_text(moment, buffers, file->path));
    }
    return kept->result.failure ? mix(stamp, moment->saves) : stamp;
}

static void keep(Kept *kept, Result *result) {
    Arena scratch = {0};
    Codec writer = codec_writer(&scratch);
    CODE(&writer, Result, result);
    arena_close(&kept->arena);
    kept->result = (Result){0};
    Codec reader = codec_reader(&kept->arena, &scratch, writer.output.bytes, writer.output.size);
    CODE(&reader, Result, &kept->result);
    arena_close(&scratch);
}

/* False if it was abandoned. What was finished by then is kept. */
static bool check_again(Engine *engine, Moment *moment, KeptList stale, BufferList buffers) {
    Arena arena = {0};
    UnitList units = {0};
    EACH (kept, stale) {
        PUSH(&arena, units, *(*kept)->unit);
    }
    ResultList results = engine_run(engine, &arena, units, buffers);
    bool is_finished = true;
    for (size_t index = 0; index < stale.count; index++) {
        if (results.items[index].failure == engine_abandoned) {
            is_finished = false;
        } else {
            keep(stale.items[index], &results.items[index]);
            stale.items[index]->stamp = stamp_of(moment, buffers, stale.items[index]);
        }
    }
    arena_close(&arena);
    return is_finished;
}

static Engine *attended_engine(const WorkspaceScan *survey) {
    Engine *engine = engine_open(survey->settings);
    engine_set_attendant(engine, survey->attendant);
    return engine;
}

/* Only an engine's first run plans which headers its units share. */
static bool check_saved(const WorkspaceScan *survey, Moment *moment, KeptList stale) {
    Engine *engine = attended_engine(survey);
    bool is_finished = check_again(engine, moment, stale, (BufferList){0});
    engine_close(engine);
    return is_finished;
}

static bool check_edited(WorkspaceScan *survey, Moment *moment, KeptList stale) {
    if (!survey->editing) {
        survey->editing = attended_engine(survey);
        engine_bypass_cache(survey->editing, true); /* no keystroke is worth storing */
    }
    if (survey->creations != moment->creations) {
        engine_retire_workers(survey->editing);
        survey->creations = moment->creations;
    }
    return check_again(survey->editing, moment, stale, moment->unsaved);
}

/* Units that are not known to read an unsaved text go first, through the cache. */
SurveyOutcome survey_renew(WorkspaceScan *survey, Moment *moment, UnitList units,
                           ResultList *results) {
    Arena *arena = moment->arena;
    const BufferList none = {0};
    KeptList all = {0};
    KeptList saved = {0};
    EACH (unit, units) {
        Kept *kept = kept_for(survey, arena, unit);
        uint64_t stamp = stamp_of(moment, moment->unsaved, kept);
        PUSH(arena, all, kept);
        if (stamp != kept->stamp && stamp == stamp_of(moment, none, kept)) {
            PUSH(arena, saved, kept);
        }
    }
    if (!check_saved(survey, moment, saved)) {
        return SURVEY_ABANDONED;
    }
    KeptList edited = {0};
    EACH (kept, all) {
        if (stamp_of(moment, moment->unsaved, *kept) != (*kept)->stamp) {
            PUSH(arena, edited, *kept);
        }
    }
    if (!check_edited(survey, moment, edited)) {
        return SURVEY_ABANDONED;
    }
    EACH (kept, all) {
        PUSH(arena, *results, (*kept)->result);
    }
    return saved.count || edited.count ? SURVEY_RENEWED : SURVEY_UNCHANGED;
}
