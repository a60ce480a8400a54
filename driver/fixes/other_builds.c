#include "driver/fixes/other_builds.h"

#include "driver/engine/engine.h"
#include "driver/findings/agreement.h"
#include "driver/inputs/entries.h"
#include "support/words.h"

typedef struct {
    Arena *arena;
    const Run *run;
    StringList fixed;   /* the files that have a safe fix */
    StringList readers; /* the main files of the units that may read one */
    Map known;          /* by unit_key */
    UnitList units;
} BuildSearch;

static StringList files_with_safe_fixes(Arena *arena, FindingList findings) {
    StringList files = {0};
    EACH (finding, findings) {
        EACH (fix, finding->fixes) {
            if (fix->is_safe) {
                strings_add_once(arena, &files, fix->edits.items[0].span.file);
            }
        }
    }
    return files;
}

static const char *unit_key(Arena *arena, const Unit *unit) {
    return format(arena, "%s\n%d\n%s", unit->file, unit->is_built_by_gcc,
                  strings_join(arena, unit->flags, "\n"));
}

static bool reads_fixed(const BuildSearch *search, const Result *result) {
    EACH (file, result->files) {
        if (strings_contain(search->fixed, file->path)) {
            return true;
        }
    }
    return false;
}

static void find_readers(BuildSearch *search, const Settings *settings, const Database *database) {
    Arena *arena = search->arena;
    const Run *run = search->run;
    EACH (result, run->results) {
        if (reads_fixed(search, result)) {
            strings_add_once(arena, &search->readers,
                             run->plan.units.items[result - run->results.items].file);
        }
    }
    StringList includers = entries_reaching(arena, settings, database, search->fixed);
    EACH (file, includers) {
        strings_add_once(arena, &search->readers, *file);
    }
}

/* A file that is excluded from the checks is built all the same. */
static void add_units(BuildSearch *search, Settings settings, const Database *database) {
    Arena *arena = search->arena;
    settings.inputs.excludes = (StringList){0};
    EACH (file, search->readers) {
        const Buffer *given = buffer_find(search->run->plan.buffers, *file);
        settings.inputs.paths = (StringList){file, 1, 1};
        Plan plan = {0};
        const char *error = NULL;
        inputs_plan_buffer(arena, &settings, database, given, &plan, &error);
        EACH (unit, plan.units) {
            const char *key = unit_key(arena, unit);
            if (!map_get(&search->known, key)) {
                map_put(arena, &search->known, key, key);
                PUSH(arena, search->units, *unit);
            }
        }
    }
}

static StringList without_machine_flags(Arena *arena, StringList flags) {
    StringList kept = {0};
    for (size_t index = 0; index < flags.count; index++) {
        if (is_among(flags.items[index], "-target --target -arch")) {
            index++;
        } else if (!is_among(flags.items[index], "-march=* -mcpu=* -mfpu=* -mfloat-abi=* "
                                                 "--target=*")) {
            PUSH(arena, kept, flags.items[index]);
        }
    }
    return kept;
}

static bool names_architecture(const Database *database) {
    EACH (entry, database->entries) {
        if (entry_arch(entry)) {
            return true;
        }
    }
    return database->fixed && entry_arch(database->fixed);
}

/* Files may be built for more than the baseline, so it tells only of another architecture. */
static bool is_for_other_architecture(const Run *run, const char *baseline) {
    Prober *prober = prober_open();
    const char *error = NULL;
    const Target *target = target_from_name(prober, baseline, &error);
    bool is_other = target != NULL;
    EACH (result, run->results) {
        is_other = is_other && result->arch != target->arch;
    }
    prober_close(prober);
    return is_other;
}

static void add_builds(BuildSearch *search, const Settings *settings, const Settings *configured,
                       const Database *database) {
    Settings each = *settings;
    add_units(search, each, database);
    if (configured->inputs.targets.count) {
        each.inputs.targets = configured->inputs.targets;
        add_units(search, each, database);
    }
    const char *baselines[] = {settings->policy.baseline, configured->policy.baseline};
    for (size_t index = 0; index < COUNT_OF(baselines); index++) {
        if (baselines[index] && is_for_other_architecture(search->run, baselines[index])) {
            each.inputs.targets = (StringList){&baselines[index], 1, 1};
            add_units(search, each, database);
        }
    }
    if (names_architecture(database) || settings->inputs.default_flags.count) {
        each.inputs.targets = (StringList){0};
        each.inputs.flags = without_machine_flags(search->arena, settings->inputs.flags);
        add_units(search, each, database);
    }
}

/* True if the configuration names a release of GCC that --compilers leaves out. */
static bool add_compilers(Arena *arena, Checks *checks, const Checks *configured) {
    size_t count = checks->gcc_majors.count;
    checks->gcc_majors.capacity = count; /* makes PUSH copy */
    EACH (major, configured->gcc_majors) {
        bool is_named = false;
        EACH (named, checks->gcc_majors) {
            is_named |= *named == *major;
        }
        if (!is_named) {
            PUSH(arena, checks->gcc_majors, *major);
        }
    }
    return checks->gcc_majors.count > count;
}

OtherBuilds other_builds_open(Arena *arena, const Settings *settings, const char *folder,
                              const char *database_folder) {
    OtherBuilds builds = {settings, *settings};
    const char *error = NULL;
    Settings *bare = NEW(arena, Settings);
    bare->config_path = settings->given->config_path;
    /* Flags after "--" keep the run from looking for a database. */
    builds.wider.inputs.has_flags = false;
    if (settings_load(arena, bare, folder, &builds.configured, &error)) {
        builds.database = inputs_database(arena, &builds.wider, database_folder, &error);
        builds.has_more_compilers =
            add_compilers(arena, &builds.wider.checks, &builds.configured.checks);
    }
    return builds;
}

UnitList other_builds_units(Arena *arena, const OtherBuilds *builds, const Run *run,
                            FindingList findings) {
    BuildSearch search = {arena, run, files_with_safe_fixes(arena, findings)};
    if (!builds->database) {
        fixes_distrust(findings);
        return search.units;
    }
    if (!builds->has_more_compilers) {
        EACH (unit, run->plan.units) {
            map_put(arena, &search.known, unit_key(arena, unit), unit);
        }
    }
    find_readers(&search, builds->settings, builds->database);
    add_builds(&search, builds->settings, &builds->configured, builds->database);
    return search.units;
}

bool has_safe_fix(FindingList findings) {
    Arena scratch = {0};
    bool has_one = files_with_safe_fixes(&scratch, findings).count > 0;
    arena_close(&scratch);
    return has_one;
}

void fixes_ask_other_builds(Arena *arena, const Settings *settings, const Run *run,
                            BufferList buffers, FindingList findings) {
    if (!has_safe_fix(findings)) {
        return;
    }
    OtherBuilds builds = other_builds_open(arena, settings, ".", ".");
    UnitList units = other_builds_units(arena, &builds, run, findings);
    if (units.count) {
        Engine *engine = engine_open(&builds.wider);
        fixes_confirm(engine_run(engine, arena, units, buffers), findings);
        engine_close(engine);
    }
}
