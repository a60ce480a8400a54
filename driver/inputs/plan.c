/* Chooses the files to check, and the database entry for each. */
#include "driver/inputs/built_files.h"
#include "driver/inputs/entries.h"
#include "driver/inputs/source_files.h"
#include "driver/inputs/units.h"
#include "driver/inputs/unlisted.h"
#include "driver/text/output.h"
#include "sema/built/built.h"
#include "sema/built/formats.h"

#include <errno.h>
#include <string.h>

static void add_named(Planner *planner, const char *file, const Buffer *text,
                      const DatabaseEntry *entry) {
    if (!planner_add(planner, file, text, entry)) {
        const char *defect = text ? NULL : file_defect(planner->arena, file);
        planner_refuse(planner, file,
                       defect ? defect
                              : "it is not named as C or C++; -- -xc or -- -xc++ says it is");
    }
}

/* For a file that the database does not list. */
static bool add_unlisted(Planner *planner, const char *file, const Buffer *text,
                         const char **error) {
    Arena *arena = planner->arena;
    const Inputs *inputs = &planner->settings->inputs;
    const Database *database = planner->database;
    Database above = {0};
    if (!database->entries.count && !inputs->build_directories.count && !inputs->has_flags &&
        !database_above(arena, file, &above, error)) {
        return false;
    }
    if (above.path && !planner->plan->database) {
        planner->plan->database = above.path;
    }
    EntryRefs lenders = entries_nearest(planner, file);
    if (!lenders.count) {
        add_named(planner, file, text, above.fixed ? above.fixed : database->fixed);
    }
    EACH (lender, lenders) {
        size_t units = planner->plan->units.count;
        add_named(planner, file, text, *lender);
        if (planner->plan->units.count > units) {
            if (!planner->borrowers.count || LAST(planner->borrowers) != file) {
                PUSH(arena, planner->borrowers, file);
            }
            planner->lender = *lender;
        }
    }
    return true;
}

static bool add_file(Planner *planner, const char *file, const Buffer *text, const char **error) {
    planner->is_named = true;
    if (is_excluded(planner->settings, file)) {
        planner_notice(planner, "%s is excluded by the configuration",
                       display_path(planner->arena, file));
        return true;
    }
    bool is_listed = false;
    EACH (entry, planner->database->entries) {
        if (equal(entry->file, file)) {
            is_listed = true;
            planner_add(planner, file, text, entry);
        }
    }
    return is_listed || add_unlisted(planner, file, text, error);
}

/* True if the database lists a file to check there. */
static bool add_entries_below(Planner *planner, const char *folder) {
    bool is_listed = false;
    EACH (entry, planner->database->entries) {
        if (!folder || path_below(folder, entry->file)) {
            is_listed |= is_excluded(planner->settings, entry->file) ||
                         planner_add(planner, entry->file, NULL, entry);
        }
    }
    return is_listed;
}

/* A source that another includes is often a fragment, which does not parse alone. */
static Map sources_included(Planner *planner, StringList files) {
    Flags flags = flags_joined(planner->arena, &planner->configured, &planner->typed);
    Map included = {0};
    EACH (file, files) {
        if (!is_header(*file)) {
            skim_included(&planner->skimmer, *file, flags.parsing, &included);
        }
    }
    return included;
}

/* A build for x86 often leaves out the very files that matter here. */
static bool add_unlisted_arm(Planner *planner, const char *folder, const char **error) {
    StringList files = unlisted_arm_sources(planner, folder);
    const char *remedy = format(planner->arena,
                                "`%s` checks such files with their neighbours' flags; a database "
                                "from a build for Arm is better",
                                unlisted_command(planner));
    EACH (file, files) {
        if (!planner->settings->inputs.takes_unlisted) {
            PUSH(planner->arena, planner->plan->unread,
                 (Unread){
                     {*file}, "it holds Arm code, which the database leaves out", remedy, true});
        } else if (!add_unlisted(planner, *file, NULL, error)) {
            return false;
        }
    }
    return true;
}

static bool add_folder(Planner *planner, const char *folder, const char **error) {
    planner->is_named = false;
    planner->plan->is_whole_project |=
        equal(folder, planner->settings->root) || path_below(folder, planner->settings->root);
    if (add_entries_below(planner, folder)) {
        return add_unlisted_arm(planner, folder, error);
    }
    UncheckedList unreadable = {0};
    StringList files = sources_below(planner->arena, planner->settings, folder, &unreadable);
    EACH (problem, unreadable) {
        planner_refuse(planner, problem->file, problem->reason);
    }
    if (!files.count && is_excluded(planner->settings, folder)) {
        planner_notice(planner, "%s is excluded by the configuration",
                       display_path(planner->arena, folder));
    } else if (!files.count) {
        planner_refuse(planner, folder, "it holds no C or C++ file to check");
    }
    Map included = sources_included(planner, files);
    EACH (file, files) {
        if (!is_header(*file) && map_get(&included, *file)) {
            PUSH(planner->arena, planner->fragments, *file);
        } else if (!add_unlisted(planner, *file, NULL, error)) {
            return false;
        }
    }
    return true;
}

static bool add_standard_input(Planner *planner, const char **error) {
    Arena *arena = planner->arena;
    if (planner->plan->buffers.count) {
        return true;
    }
    const char *name = planner->settings->inputs.stdin_name;
    Buffer text = {.path = path_canonical(arena, planner->directory, name ? name : "stdin.c")};
    if (!stream_read(arena, stdin, &text)) {
        planner_refuse(planner, text.path,
                       errno == EFBIG ? text_defect(arena, "", LARGEST_FILE)
                                      : copy_string(arena, strerror(errno)));
        return true;
    }
    PUSH(arena, planner->plan->buffers, text);
    return add_file(planner, text.path, &text, error);
}

static bool add_argument(Planner *planner, const char *argument, const char **error) {
    if (equal(argument, "-")) {
        return add_standard_input(planner, error);
    }
    if (!*argument) {
        *error = "an empty argument names no file";
        return false;
    }
    const char *path = path_canonical(planner->arena, planner->directory, argument);
    if (!language_of_file(path) && is_built_file(path) && !is_excluded(planner->settings, path)) {
        plan_built_file(planner, path);
        return true;
    }
    if (!is_directory(path)) {
        return add_file(planner, path, NULL, error);
    }
    return !plan_built_files_below(planner, path) || add_folder(planner, path, error);
}

static bool add_project(Planner *planner, const char **error) {
    Arena *arena = planner->arena;
    const Settings *settings = planner->settings;
    const Database *database = planner->database;
    planner->plan->is_whole_project = true;
    if (database->fixed) {
        return add_folder(planner, database->fixed->directory, error);
    }
    if (database->path) {
        *error = format(arena, "%s lists no C or C++ file", display_path(arena, database->path));
        return add_entries_below(planner, NULL) && add_unlisted_arm(planner, NULL, error);
    }
    if (settings->config_path) {
        return add_folder(planner, settings->root, error);
    }
    *error = settings->inputs.has_flags
                 ? "no input: name files or folders before --, or a build folder with -p"
                 : "no input: there is no compile_commands.json in . or build/; name files or "
                   "folders, or a build folder with -p";
    return false;
}

static bool add_arguments(Planner *planner, const char **error) {
    const Inputs *inputs = &planner->settings->inputs;
    if (!inputs->paths.count) {
        return inputs->stdin_name ? add_standard_input(planner, error)
                                  : add_project(planner, error);
    }
    EACH (argument, inputs->paths) {
        if (!add_argument(planner, *argument, error)) {
            return false;
        }
    }
    return true;
}

/* Plans `file`, or the command line's arguments if that is NULL. */
bool inputs_plan_buffer(Arena *arena, const Settings *settings, const Database *database,
                        const Buffer *file, Plan *plan, const char **error) {
    Planner planner = {.arena = arena, .settings = settings, .database = database, .plan = plan};
    const char *problem = NULL;
    bool is_planned =
        planner_open(&planner, &problem) &&
        (file ? add_file(&planner, file->path, file, &problem) : add_arguments(&planner, &problem));
    planner_close(&planner);
    if (plan->units.count == 1 && is_built_unit(plan->units.items)) {
        PUSH(arena, plan->units.items[0].flags, ALONE_FLAG);
    }
    if (!is_planned) {
        *error = problem;
    }
    return is_planned;
}

bool inputs_plan(Arena *arena, const Settings *settings, Plan *plan, const char **error) {
    *plan = (Plan){0};
    const Database *database = inputs_database(arena, settings, ".", error);
    return database && inputs_plan_buffer(arena, settings, database, NULL, plan, error);
}
