#include "driver/lsp/workspace.h"

#include "driver/inputs/database.h"
#include "driver/lsp/stamps.h"
#include "driver/settings/config.h"
#include "sema/rules/rule.h"
#include "support/text.h"

#include <sys/mman.h>

static const char *const database_names[] = {"compile_commands.json",
                                             "build/compile_commands.json"};

static const char *folder_above(Arena *arena, const char *path) {
    return equal(path, "/") ? NULL : path_directory(arena, path);
}

static bool has_database(Arena *arena, const char *folder) {
    for (size_t index = 0; index < COUNT_OF(database_names); index++) {
        if (is_regular_file(path_join(arena, folder, database_names[index]))) {
            return true;
        }
    }
    return false;
}

const char *workspace_folder_of(Arena *arena, const char *file) {
    const char *folder = folder_above(arena, file);
    while (folder && !has_database(arena, folder) &&
           !is_regular_file(path_join(arena, folder, CONFIG_NAME))) {
        folder = folder_above(arena, folder);
    }
    return folder;
}

/* A folder with its own configuration may still be built by the project around it. */
static const char *database_folder(Arena *arena, const char *start) {
    const char *folder = start;
    while (folder && !has_database(arena, folder)) {
        folder = folder_above(arena, folder);
    }
    return folder ? folder : start;
}

static uint64_t stamp_folder(Arena *arena, uint64_t stamp, const char *folder) {
    for (size_t index = 0; index < COUNT_OF(database_names); index++) {
        stamp = stamp_file(stamp, path_join(arena, folder, database_names[index]));
    }
    stamp = stamp_file(stamp, path_join(arena, folder, "compile_flags.txt"));
    return stamp_file(stamp, path_join(arena, folder, CONFIG_NAME));
}

uint64_t stamp_folders(uint64_t stamp, const char *folder) {
    Arena arena = {0};
    for (; folder; folder = folder_above(&arena, folder)) {
        stamp = stamp_folder(&arena, stamp, folder);
    }
    arena_close(&arena);
    return stamp;
}

/* Adds the files that the settings name. */
static uint64_t stamp_named(uint64_t stamp, const Settings *settings) {
    Arena arena = {0};
    EACH (build, settings->inputs.build_directories) {
        stamp =
            is_directory(*build) ? stamp_folder(&arena, stamp, *build) : stamp_file(stamp, *build);
    }
    EACH (path, settings->record_files) {
        stamp = stamp_file(stamp, *path);
    }
    arena_close(&arena);
    return stamp_file(stamp_file(stamp, settings->config_path), settings->known_findings);
}

bool workspace_is_outdated(const Workspace *workspace) {
    return workspace->stamp !=
           stamp_named(stamp_folders(0, workspace->folder), &workspace->settings);
}

/* It is reported in the configuration, which we do not serve, and would walk the project's folders
 * on each edit. */
static void silence_unused_allowance(Arena *arena, Settings *settings) {
    EACH (entry, settings->rule_levels) {
        entry->level = entry->rule == &rule_unused_allowance ? LEVEL_OFF : entry->level;
    }
    PUSH(arena, settings->rule_levels, (RuleLevel){&rule_unused_allowance, LEVEL_OFF});
}

/* Stamps are taken before the files are read, so that a change in between is seen next time. */
Workspace *workspace_open(const Settings *given, const char *folder) {
    Arena own = {0};
    Workspace *workspace = NEW(&own, Workspace);
    workspace->arena = own;
    Arena *arena = &workspace->arena;
    Settings *settings = &workspace->settings;
    workspace->folder = copy_string(arena, folder);
    *settings = *given;

    const char *error = NULL;
    uint64_t stamp = stamp_folders(0, folder);
    bool is_loaded = settings_load(arena, given, folder, settings, &error);
    workspace->stamp = stamp_named(stamp, settings);
    if (is_loaded) {
        workspace->database =
            inputs_database(arena, settings, database_folder(arena, folder), &error);
    }
    if (workspace->database) {
        silence_unused_allowance(arena, settings);
        workspace->lint_settings = *settings;
        workspace->lint_settings.checks.skips_ir = true;
        workspace->lint_settings.uses_cache = false; /* no keystroke is worth storing */
        workspace->engine = engine_open(&workspace->lint_settings);
    } else {
        workspace->error = error;
    }
    return workspace;
}

void workspace_close(Workspace *workspace) {
    if (workspace->engine) {
        engine_close(workspace->engine);
    }
    Background *background = &workspace->background;
    if (background->process.pid) {
        worker_kill(&background->process);
        worker_reap(&background->process, &background->arena);
    }
    if (background->is_superseded) {
        munmap(background->is_superseded, sizeof *background->is_superseded);
    }
    arena_close(&background->arena);
    Arena arena = workspace->arena;
    arena_close(&arena);
}

UnitList workspace_units(Workspace *workspace) {
    Plan plan = {0};
    const char *error = NULL;
    if (!workspace->has_units && inputs_plan_buffer(&workspace->arena, &workspace->settings,
                                                    workspace->database, NULL, &plan, &error)) {
        workspace->units = plan.units;
    }
    workspace->has_units = true;
    return workspace->units;
}

bool workspace_start_background(Workspace *workspace) {
    Background *background = &workspace->background;
    if (!background->is_superseded) {
        void *shared = mmap(NULL, sizeof *background->is_superseded, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (shared == MAP_FAILED) {
            return false;
        }
        background->is_superseded = shared;
    }
    ReviewContext context = {&workspace->settings, workspace->database, workspace->folder,
                             database_folder(&workspace->arena, workspace->folder),
                             background->is_superseded};
    return background->process.pid || worker_fork(&background->process, review_serve, &context);
}

void workspace_outdate_review(Workspace *workspace) {
    Background *background = &workspace->background;
    background->is_stale = !workspace->error;
    if (background->is_busy) {
        *background->is_superseded = true;
    }
}

bool workspace_awaits_review(const Workspace *workspace) {
    return workspace->background.is_stale || workspace->background.is_busy;
}
