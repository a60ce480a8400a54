/* Gives each unit its baseline, tells which allowances can be judged, and runs the gate's rules. */
#include "driver/findings/gate.h"

#include "builtins/arch/arm/devices.h"
#include "driver/findings/unread.h"
#include "driver/inputs/source_files.h"
#include "driver/text/output.h"
#include "sema/built/built.h"
#include "sema/gate/project.h"
#include "sema/gate/solve.h"
#include "sema/rules/rule.h"
#include "support/text.h"

#include <fts.h>

/* A run on a few files is not worth a walk of a large tree. */
enum { MOST_ENTRIES_WALKED = 2000 };

Project *gate_open(Arena *arena, const Policy *policy, UnitList units, ResultList results) {
    ProjectUnitList joined = {0};
    for (size_t index = 0; index < results.count; index++) {
        const Unit *unit = &units.items[index];
        const Result *result = &results.items[index];
        PUSH(arena, joined,
             (ProjectUnit){unit->file, unit->flags, unit->target, result->target_name,
                           result->arch ? result->triple : NULL,
                           result->arch ? result->arch : arches[0], result->failure != NULL,
                           result->enabled, result->functions, ALL_FEATURES});
    }
    return project_open(arena, policy, joined);
}

static bool is_within(Prober *prober, const char *name, const Target *baseline) {
    const char *error = NULL;
    const Target *target = target_from_name(prober, name, &error);
    const Arch *arch = baseline->arch;
    FeatureSet harmless = arch->is_built_for_each ? 0 : arch->features->only_on_request;
    return target && target->arch == arch && !(target->features & ~harmless & ~baseline->hardware);
}

/* If --for names targets for the baseline, the others are builds for better CPUs. */
static StringList targets_judged(Arena *arena, Prober *prober, StringList targets,
                                 const Target *baseline) {
    StringList within = {0};
    EACH (name, targets) {
        if (is_within(prober, *name, baseline)) {
            PUSH(arena, within, *name);
        }
    }
    return within.count ? within : targets;
}

static void apply_baseline(Project *project, Prober *prober, StringList targets,
                           const Target *named, const Arch *arch, StringList *notices) {
    Arena *arena = project->arena;
    LIST(ProjectUnit *) units = {0};
    EACH (unit, project->units) {
        if (unit->triple && unit->arch == arch) {
            PUSH(arena, units, unit);
        }
    }
    if (!units.count) {
        return;
    }
    const Target *baseline = target_on(prober, named, arch);
    if (!baseline) {
        PUSH(arena, *notices,
             format(arena, "the baseline %s does not apply to the files compiled for %s",
                    named->name, arch->title));
        return;
    }
    targets.capacity = 0; /* makes PUSH copy */
    EACH (unit, units) {
        if ((*unit)->target) {
            strings_add_once(arena, &targets, (*unit)->target); /* as --offload-arch names them */
        }
    }
    targets = targets_judged(arena, prober, targets, baseline);
    EACH (unit, units) {
        const char *target = (*unit)->target;
        if (!target || strings_contain(targets, target)) {
            (*unit)->baseline = baseline->instructions;
        }
    }
}

bool gate_set_baselines(Project *project, const Settings *settings, StringList *notices,
                        const char **error) {
    Prober *prober = prober_open();
    const char *cause = NULL;
    const Target *named = target_from_name(prober, settings->policy.baseline, &cause);
    if (named && core_caveat(settings->policy.baseline)) {
        PUSH(project->arena, *notices,
             format(project->arena, "the baseline names a core, not a chip: %s",
                    core_caveat(settings->policy.baseline)));
    }
    if (named) {
        for (ArchId id = 0; id < ARCH_COUNT; id++) {
            apply_baseline(project, prober, settings->inputs.targets, named, arches[id], notices);
        }
    } else {
        *error = format(project->arena, "bad baseline: %s", cause);
    }
    prober_close(prober);
    return named != NULL;
}

/* The C and C++ files below the root. False if there are too many to list. */
static bool list_files(Arena *arena, const char *root, bool is_limited, StringList *files) {
    char *roots[] = {copy_string(arena, root), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!walk) {
        return false;
    }
    size_t count = 0;
    FTSENT *entry = NULL;
    while ((entry = fts_read(walk)) && !(is_limited && ++count > MOST_ENTRIES_WALKED)) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (is_source(entry->fts_name) || is_header(entry->fts_name)) {
            PUSH(arena, *files, copy_string(arena, entry->fts_path));
        }
    }
    bool is_complete = !entry;
    fts_close(walk);
    return is_complete;
}

static bool may_match(const Project *project, const Plan *plan, const Allowance *allowance,
                      StringList files, const Map *checked) {
    /* A whole database holds all the functions that are built, whatever else lies around. */
    bool has_all_functions = plan->is_whole_project && plan->database && !allowance->paths.count;
    EACH (file, files) {
        bool is_open =
            !allowance->functions.count || !(has_all_functions || map_get(checked, *file) ||
                                             (plan->is_whole_project && is_header(*file)));
        if (is_open && allowance_covers_file(project->policy, allowance, *file)) {
            return true;
        }
    }
    return false;
}

/* Marks as used the allowances that may match what this run did not see. */
static void excuse_allowances(Project *project, const Plan *plan, ResultList results) {
    const Policy *policy = project->policy;
    bool are_all_used = true;
    for (size_t index = 0; index < policy->allowances.count; index++) {
        are_all_used &= project->is_allowance_used[index];
    }
    if (are_all_used) {
        return;
    }
    Arena arena = {0};
    StringList files = {0};
    bool is_listed = list_files(&arena, policy->root, !plan->is_whole_project, &files);
    bool has_failed = plan->unchecked.count > 0;
    Map checked = {0};
    EACH (result, results) {
        /* A built file has no summary for most of its functions, and is seldom the whole project.
         */
        has_failed |= result->failure || is_built_unit(&plan->units.items[result - results.items]);
        EACH (file, result->files) {
            map_put(&arena, &checked, file->path, file);
        }
    }
    for (size_t index = 0; index < policy->allowances.count; index++) {
        const Allowance *allowance = &policy->allowances.items[index];
        project->is_allowance_used[index] |= !is_listed ||
                                             (has_failed && allowance->functions.count) ||
                                             may_match(project, plan, allowance, files, &checked);
    }
    arena_close(&arena);
}

static bool has_lapses(ResultList results) {
    EACH (result, results) {
        if (result->has_lapses) {
            return true;
        }
    }
    return false;
}

/* NULL if the baseline applies to some unit. The configuration's need not apply to the few files
 * that a hook or an editor names. */
static const char *idle_baseline_error(const Project *project, const Settings *settings,
                                       const Plan *plan) {
    const Arch *arch = NULL;
    EACH (unit, project->units) {
        if (unit->baseline != ALL_FEATURES) {
            return NULL;
        }
        arch = unit->triple ? unit->arch : arch;
    }
    return arch && (plan->is_whole_project || settings->given->policy.baseline)
               ? format(project->arena,
                        "the baseline %s does not apply to any file of this run, which is compiled "
                        "for %s; choose another baseline, or another target with --for",
                        settings->policy.baseline, arch->title)
               : NULL;
}

bool gate_check(Arena *arena, const Settings *settings, const Plan *plan, ResultList results,
                FindingList *findings, DispatchMap *dispatch, StringList *notices,
                const char **error) {
    const Policy *policy = &settings->policy;
    if (!has_lapses(results) && !policy->baseline && named_features_are_empty(&policy->denied) &&
        !policy->allowances.count) {
        return true;
    }
    Project *project = gate_open(arena, policy, plan->units, results);
    if (policy->baseline && !gate_set_baselines(project, settings, notices, error)) {
        return false;
    }
    const char *idle = policy->baseline ? idle_baseline_error(project, settings, plan) : NULL;
    if (idle) {
        *error = idle;
        return false;
    }
    project_solve(project);
    if (settings_rule_level(settings, &rule_unused_allowance) != LEVEL_OFF) {
        excuse_allowances(project, plan, results);
    }
    project->findings = *findings;
    for (size_t index = 0; index < rule_count; index++) {
        if (rules[index]->check_project) {
            rules[index]->check_project(project);
        }
    }
    *findings = project->findings;
    *dispatch = dispatch_map_of(project);
    dispatch->unread = unread_of_project(project, plan);
    return true;
}
