#include "driver/fixes/rounds.h"

#include "driver/fixes/other_builds.h"
#include "driver/text/output.h"
#include "support/pattern.h"

#include <sys/stat.h>

/* Fixes that start at one place, as in a + b + c, take a round each. */
enum { MOST_ROUNDS = 200 };

typedef LIST(const Fix *) FixList;

typedef struct {
    FixList fixes;
    Map paths;        /* whose text the round has to check */
    bool is_disputed; /* it has only fixes on which the units disagree */
} FixRound;

static const Fix *chosen_fix(const Settings *settings, const Finding *finding) {
    const Fix *chosen = NULL;
    EACH (fix, finding->fixes) {
        if (fix->is_safe) {
            return fix;
        }
        chosen = !chosen && settings->allows_unsafe_fixes ? fix : chosen;
    }
    return chosen;
}

/* A fix's edits are all in one file. */
static const char *path_of(const Fix *fix) {
    return fix->edits.items[0].span.file;
}

/* No fix adds or removes a line, so this lasts until its own line is edited. */
static const char *fix_key(Arena *arena, const Fix *fix) {
    Span first = fix->edits.items[0].span;
    return format(arena, "%s:%u:%u:%u %s", first.file, first.line, first.column,
                  LAST(fix->edits).span.end_column, fix->title);
}

/* Clang takes the hard links of a file for one file, so they share a patch. */
static void add_links(Fixer *fixer, Patch *patch) {
    struct stat own;
    struct stat other;
    PUSH(fixer->arena, patch->paths, patch->original.path);
    if (stat(patch->original.path, &own) != 0 || own.st_nlink == 1) {
        return;
    }
    EACH (result, fixer->run.results) {
        EACH (file, result->files) {
            if (stat(file->path, &other) == 0 && other.st_dev == own.st_dev &&
                other.st_ino == own.st_ino) {
                strings_add_once(fixer->arena, &patch->paths, file->path);
            }
        }
    }
}

static Patch *open_patch(Fixer *fixer, const char *path) {
    const Settings *settings = fixer->settings;
    Sources files = {.buffers = fixer->run.plan.buffers};
    Buffer text;
    if (path_matches_any(settings->root, settings->inputs.excludes, path) ||
        !sources_read(&files, fixer->arena, path, &text)) {
        return NULL;
    }
    Patch *patch = NEW(fixer->arena, Patch);
    *patch = patch_open(fixer->arena, text);
    PUSH(fixer->arena, fixer->patches, patch);
    add_links(fixer, patch);
    patch_list_paths(fixer->arena, patch, &fixer->by_path);
    return patch;
}

/* A file is first read into memory and checked there, in case it has changed since the run. */
static FixRound plan_round(Fixer *fixer, FindingList findings, bool is_disputed) {
    Arena *arena = fixer->arena;
    FixRound round = {.is_disputed = is_disputed};
    Map opened = {0};
    Map claims = {0};
    EACH (finding, findings) {
        const Fix *fix = chosen_fix(fixer->settings, finding);
        if (!fix || fix->is_disputed != is_disputed) {
            continue;
        }
        const char *path = path_of(fix);
        const char *refusal = map_get(&fixer->refused, fix_key(arena, fix));
        const Patch *patch = map_get(&fixer->by_path, path);
        if (refusal) {
            strings_add_once(arena, &fixer->refusals, refusal);
        } else if (!patch) {
            patch = open_patch(fixer, path);
            if (patch) {
                patch_list_paths(arena, patch, &opened);
                patch_list_paths(arena, patch, &round.paths);
            }
        } else if (!map_get(&opened, path) && patch_claim(arena, patch, &claims, fix)) {
            PUSH(arena, round.fixes, fix);
            patch_list_paths(arena, patch, &round.paths);
        }
    }
    return round;
}

static Patch patched(Arena *arena, const Patch *patch, FixList fixes) {
    EditList edits = {0};
    size_t count = patch->fix_count;
    EACH (fix, fixes) {
        if (strings_contain(patch->paths, path_of(*fix))) {
            count++;
            EACH (edit, (*fix)->edits) {
                PUSH(arena, edits, *edit);
            }
        }
    }
    Patch result = edits.count ? patch_edited(arena, patch, edits) : *patch;
    result.fix_count = count;
    return result;
}

static BufferList texts_with(const Fixer *fixer, FixList fixes) {
    BufferList buffers = {0};
    EACH (patch, fixer->patches) {
        Buffer text = patched(fixer->arena, *patch, fixes).present.text;
        EACH (path, (*patch)->paths) {
            PUSH(fixer->arena, buffers, (Buffer){*path, text.bytes, text.size});
        }
    }
    EACH (buffer, fixer->run.plan.buffers) {
        if (!map_get(&fixer->by_path, buffer->path)) {
            PUSH(fixer->arena, buffers, *buffer);
        }
    }
    return buffers;
}

static bool reads_any(const Result *result, const Map *paths) {
    EACH (file, result->files) {
        if (map_get(paths, file->path)) {
            return true;
        }
    }
    return false;
}

/* The results of all units. Only those that read one of the paths are checked. */
static ResultList results_with(Fixer *fixer, const Map *paths, FixList fixes) {
    Arena *arena = fixer->arena;
    const Run *run = &fixer->run;
    ResultList results = {0};
    UnitList units = {0};
    LIST(size_t) indexes = {0};
    EACH (result, run->results) {
        if (reads_any(result, paths)) {
            PUSH(arena, units, run->plan.units.items[results.count]);
            PUSH(arena, indexes, results.count);
        }
        PUSH(arena, results, *result);
    }
    ResultList fresh = engine_run(fixer->engine, arena, units, texts_with(fixer, fixes));
    for (size_t index = 0; index < indexes.count; index++) {
        results.items[indexes.items[index]] = fresh.items[index];
    }
    return results;
}

void fixer_take_back(Fixer *fixer, const Map *paths) {
    EACH (patch, fixer->patches) {
        if (map_get(paths, (*patch)->original.path)) {
            StringList links = (*patch)->paths;
            **patch = patch_open(fixer->arena, (*patch)->original);
            (*patch)->paths = links;
        }
    }
    fixer->run.results = results_with(fixer, paths, (FixList){0});
}

/* Other fixes may rightly uncover findings, as when they turn on the code behind a guard. */
static bool is_harmed(const FixRound *round, const Result *before, const Result *after) {
    return (after->failure && !before->failure) ||
           (round->is_disputed && after->findings.count > before->findings.count);
}

static Result result_with(Fixer *fixer, size_t unit, FixList fixes) {
    UnitList units = {&fixer->run.plan.units.items[unit], 1, 1};
    return engine_run(fixer->engine, fixer->arena, units, texts_with(fixer, fixes)).items[0];
}

static FixList fixes_read_by(const Fixer *fixer, FixList fixes, const Result *result) {
    Arena *arena = fixer->arena;
    Map paths = {0};
    EACH (file, result->files) {
        const Patch *patch = map_get(&fixer->by_path, file->path);
        if (patch) {
            patch_list_paths(arena, patch, &paths);
        }
    }
    FixList read = {0};
    EACH (fix, fixes) {
        if (map_get(&paths, path_of(*fix))) {
            PUSH(arena, read, *fix);
        }
    }
    return read;
}

static void refuse(Fixer *fixer, FixRound *round, const Fix *fix, size_t unit, const Result *harm) {
    Arena *arena = fixer->arena;
    const char *name = display_path(arena, fixer->run.plan.units.items[unit].file);
    const char *cause = harm->failure
                            ? format(arena, "%s could not be checked: %s", name, harm->failure)
                            : format(arena, "%s has a new finding", name);
    map_put(arena, &fixer->refused, fix_key(arena, fix),
            format(arena, "%s:%u: the fix \"%s\" was left out, because with it %s",
                   display_path(arena, path_of(fix)), fix->edits.items[0].span.line, fix->title,
                   cause));
    size_t kept = 0;
    EACH (each, round->fixes) {
        round->fixes.items[kept] = *each;
        kept += *each != fix;
    }
    round->fixes.count = kept;
}

/* Finds by bisection each fix that harms the unit, and takes it out of the round. */
static void protect(Fixer *fixer, FixRound *round, size_t unit) {
    const Result *before = &fixer->run.results.items[unit];
    for (;;) {
        FixList fixes = fixes_read_by(fixer, round->fixes, before);
        Result harm = result_with(fixer, unit, fixes);
        if (!fixes.count || !is_harmed(round, before, &harm)) {
            return;
        }
        size_t harmless = 0;
        while (fixes.count - harmless > 1) {
            FixList first = {fixes.items, harmless + (fixes.count - harmless) / 2};
            Result result = result_with(fixer, unit, first);
            if (is_harmed(round, before, &result)) {
                fixes = first;
                harm = result;
            } else {
                harmless = first.count;
            }
        }
        refuse(fixer, round, LAST(fixes), unit, &harm);
    }
}

static void play(Fixer *fixer, FixRound *round) {
    ResultList results;
    size_t tried = 0;
    do {
        tried = round->fixes.count;
        results = results_with(fixer, &round->paths, round->fixes);
        for (size_t unit = 0; unit < results.count; unit++) {
            if (is_harmed(round, &fixer->run.results.items[unit], &results.items[unit])) {
                protect(fixer, round, unit);
            }
        }
    } while (round->fixes.count < tried);
    fixer->run.results = results;
    EACH (patch, fixer->patches) {
        **patch = patched(fixer->arena, *patch, round->fixes);
    }
}

bool fixer_settle(Fixer *fixer, FindingList findings, const char **error) {
    Arena *arena = fixer->arena;
    for (int count = 0;; count++) {
        fixer->refusals.count = 0;
        FixRound round = plan_round(fixer, findings, false);
        if (!round.paths.entries) {
            round = plan_round(fixer, findings, true);
        }
        if (!round.paths.entries) {
            return true;
        }
        if (count == MOST_ROUNDS) {
            EACH (fix, round.fixes) {
                strings_add_once(
                    arena, &fixer->refusals,
                    format(arena, "%s was not fixed: its fixes had not settled after %d rounds",
                           display_path(arena, path_of(*fix)), MOST_ROUNDS));
            }
            fixer_take_back(fixer, &round.paths);
            return true;
        }
        play(fixer, &round);
        Sources sources = {.arena = arena, .buffers = texts_with(fixer, (FixList){0})};
        Verdict verdict;
        if (!verdict_reach(arena, fixer->settings, &fixer->run.plan, fixer->run.results, &sources,
                           &verdict, error)) {
            return false;
        }
        findings = verdict.findings;
        fixes_ask_other_builds(arena, fixer->settings, &fixer->run, sources.buffers, findings);
    }
}
