/* The `init` command. The baseline is what all files are compiled for, and the files that are
 * compiled for more get allowances. */
#include "driver/commands/commands.h"
#include "driver/commands/init_symbols.h"
#include "driver/engine/run.h"
#include "driver/findings/gate.h"
#include "driver/findings/unread.h"
#include "driver/inputs/languages.h"
#include "driver/settings/config.h"
#include "driver/text/output.h"
#include "sema/gate/project.h"
#include "sema/gate/solve.h"
#include "sema/rules/rule.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Prefers the name that the project's own flags use. */
static const char *choose_baseline(Prober *prober, const Project *project) {
    const Arch *arch = project_arch(project);
    FeatureSet common = ALL_FEATURES;
    EACH (unit, project->units) {
        if (unit->arch == arch && arch->is_built_for_each && unit->target) {
            return unit->target;
        }
        /* Flags enable nothing in a file of assembly, so it has no say. */
        const Language *language = language_of_file(unit->file);
        bool has_say = unit->arch == arch && !(language && language->is_assembly);
        common &= has_say ? unit->enabled : ALL_FEATURES;
    }
    common = common == ALL_FEATURES ? arch->universal : common;
    EACH (unit, project->units) {
        const char *name = unit->target ? unit->target : unit->target_name;
        const char *error = NULL;
        const Target *target =
            unit->enabled == common ? target_from_name(prober, name, &error) : NULL;
        if (target && target->arch == arch && target->features == common) {
            return name;
        }
    }
    return arch->smallest_target(project->arena, common);
}

static const char *escaped(Arena *arena, const char *text) {
    Text pattern = {.arena = arena};
    for (; *text; text++) {
        text_add(&pattern, strchr("*?[\\", *text) ? "\\" : "");
        text_add_bytes(&pattern, text, 1);
    }
    return text_string(&pattern);
}

/* Patterns for the flags that tell the unit from its file's builds for other features. The driver
 * sorts units by file. */
static StringList build_patterns(const Project *project, const ProjectUnit *unit) {
    StringList patterns = {0};
    const ProjectUnit *other = unit;
    while (other > project->units.items && equal(other[-1].file, unit->file)) {
        other--;
    }
    for (; other <= &LAST(project->units) && equal(other->file, unit->file); other++) {
        const char *own = NULL;
        EACH (flag, unit->flags) {
            bool is_better = !own || starts_with(*flag, "-m");
            own = is_better && !strings_contain(other->flags, *flag) ? *flag : own;
        }
        if (own && other->enabled != unit->enabled && other->arch == unit->arch && !unit->target) {
            strings_add_once(project->arena, &patterns, escaped(project->arena, own));
        }
    }
    return patterns;
}

/* A pattern that matches this file and no other. */
static const char *exact_pattern(Arena *arena, const char *root, const char *file) {
    const char *path = path_relative(arena, root, file);
    return format(arena, "%s%s", strchr(path, '/') ? "" : "./", escaped(arena, path));
}

static void allow(const Project *project, Policy *policy, const ProjectUnit *unit,
                  FeatureSet features) {
    Arena *arena = project->arena;
    StringList build = build_patterns(project, unit);
    const char *pattern = exact_pattern(arena, policy->root, unit->file);
    EACH (allowance, policy->allowances) {
        if (allowance->features.on[unit->arch->id] == features &&
            equal(strings_join(arena, allowance->compiled_with, " "),
                  strings_join(arena, build, " "))) {
            strings_add_once(arena, &allowance->paths, pattern);
            return;
        }
    }
    Allowance allowance = {.compiled_with = build,
                           .features = named_features_of(unit->arch, features)};
    PUSH(arena, allowance.paths, pattern);
    allowance.reason = format(arena, "Compiled for %s; to be called only after a run-time test",
                              unit->target_name);
    PUSH(arena, policy->allowances, allowance);
}

static void add_allowances(const Project *project, Policy *policy) {
    EACH (unit, project->units) {
        FeatureSet excess = unit_excess(unit, NULL);
        EACH (function, unit->functions) {
            for (size_t index = 0;
                 !function->summary->is_built && index < function->summary->uses.count; index++) {
                excess |= function->excess[index];
            }
        }
        if (excess) {
            allow(project, policy, unit, features_essential(unit->arch->features, excess));
        }
    }
}

static void set_list(json_t *object, const char *key, StringList list) {
    if (list.count) {
        json_object_set_new(object, key, json_texts(list));
    }
}

static void set_databases(Arena *arena, json_t *config, const Settings *settings,
                          StringList databases) {
    StringList names = {0};
    EACH (path, databases) {
        if (ends_with(*path, "/compile_commands.json")) {
            PUSH(arena, names, path_relative(arena, settings->root, path_directory(arena, *path)));
        } else if (!ends_with(*path, ".txt")) {
            PUSH(arena, names, path_relative(arena, settings->root, *path));
        }
    }
    if (names.count) {
        json_object_set_new(config, "build-directory",
                            names.count == 1 ? json_text(names.items[0]) : json_texts(names));
    }
}

static void set_target_excludes(json_t *config, TargetExcludeList excludes) {
    json_t *by_target = json_object();
    EACH (exclude, excludes) {
        if (!json_object_get(by_target, exclude->target)) {
            json_object_set_new(by_target, exclude->target, json_array());
        }
        json_array_append_new(json_object_get(by_target, exclude->target),
                              json_text(exclude->pattern));
    }
    if (excludes.count) {
        json_object_set(config, "exclude-for", by_target);
    }
    json_decref(by_target);
}

static json_t *config_json(Arena *arena, const Settings *settings, const Plan *plan) {
    json_t *config = json_pack("{si}", "version", 1);
    set_databases(arena, config, settings, plan->databases);
    set_list(config, "flags", settings->inputs.flags);
    set_list(config, "exclude", settings->inputs.excludes);
    set_target_excludes(config, settings->inputs.target_excludes);
    set_list(config, "for", settings->inputs.targets);
    set_list(config, "compilers", settings->compilers);
    json_object_set_new(config, "baseline", json_text(settings->policy.baseline));
    set_list(config, "deny", named_features_names(arena, &settings->policy.denied));
    json_t *allowances = json_array();
    EACH (allowance, settings->policy.allowances) {
        bool is_by_name = allowance->functions.count > 0;
        json_t *entry = json_object();
        set_list(entry, "paths", is_by_name ? (StringList){0} : allowance->paths);
        set_list(entry, "functions", allowance->functions);
        set_list(entry, "compiled-with", allowance->compiled_with);
        set_list(entry, "features", named_features_names(arena, &allowance->features));
        json_object_set_new(entry, "reason", json_text(allowance->reason));
        json_array_append_new(allowances, entry);
    }
    json_object_set_new(config, "allowances", allowances);
    return config;
}

/* Releases the value. Fails if the file exists, and leaves no part of one behind. */
static bool write_new(const char *path, json_t *config) {
    FILE *stream = fopen(path, "wx");
    bool is_written =
        stream && json_dumpf(config, stream, JSON_INDENT(2)) == 0 && fputc('\n', stream) != EOF;
    is_written = stream && fclose(stream) == 0 && is_written;
    if (!is_written) {
        print_failure("cannot write " CONFIG_NAME ": %s", strerror(errno));
        if (stream) {
            remove(path);
        }
    }
    json_decref(config);
    return is_written;
}

static void tell_what_remains(Arena *arena, const Policy *policy, FindingList findings,
                              size_t unverified) {
    print_notice("wrote " CONFIG_NAME " with the baseline %s and %s", policy->baseline,
                 counted(arena, policy->allowances.count, "allowance"));
    if (policy->allowances.count) {
        print_notice("check that each allowed file really is dispatched at run time");
    }
    size_t faults = 0;
    EACH (finding, findings) {
        faults += finding->rule != &rule_unverified_code;
    }
    if (faults) {
        print_notice("the feature gate still has %s; run neoncheck for details",
                     counted(arena, faults, "finding"));
    }
    if (unverified) {
        print_notice("the gate could not verify %s; turn on unverified-code to see why",
                     counted(arena, unverified, "place"));
    }
}

ExitStatus command_init(Arena *arena, const Settings *settings) {
    if (settings->config_path) {
        print_failure("%s exists already; edit it, or remove it to start again",
                      display_path(arena, settings->config_path));
        return EXIT_TROUBLE;
    }
    Run run;
    if (!run_units(arena, settings, &run)) {
        return EXIT_TROUBLE;
    }
    if (run.unchecked.count || !run.results.count) {
        print_failure(CONFIG_NAME
                      " was not written, because some input was not checked; mend it, or "
                      "leave it out with --exclude");
        return EXIT_TROUBLE;
    }
    Settings chosen = *settings;
    Project *project = gate_open(arena, &settings->policy, run.plan.units, run.results);
    if (!chosen.policy.baseline) {
        Prober *prober = prober_open();
        chosen.policy.baseline = choose_baseline(prober, project);
        prober_close(prober);
    }
    StringList notices = {0};
    const char *error = NULL;
    if (!gate_set_baselines(project, &chosen, &notices, &error)) {
        print_failure("%s", error);
        return EXIT_TROUBLE;
    }
    project_solve(project);
    add_allowances(project, &chosen.policy);
    allow_symbols(project, &chosen.policy);
    FindingList findings = {0};
    DispatchMap dispatch = {0};
    if (!gate_check(arena, &chosen, &run.plan, run.results, &findings, &dispatch, &notices,
                    &error)) {
        print_failure("%s", error);
        return EXIT_TROUBLE;
    }
    unread_print_notices(arena,
                         unread_collect(arena, &chosen, &run.plan, run.results, dispatch.unread));
    EntryCounts counts = dispatch_count(dispatch.entries);
    json_t *config = config_json(arena, &chosen, &run.plan);
    if (!counts.of[ENTRY_UNVERIFIED]) {
        json_object_set_new(config, "rules", json_pack("{ss}", rule_unverified_code.name, "error"));
    }
    if (!write_new(path_join(arena, chosen.root, CONFIG_NAME), config)) {
        return EXIT_TROUBLE;
    }
    tell_what_remains(arena, &chosen.policy, findings, counts.of[ENTRY_UNVERIFIED]);
    return EXIT_CLEAN;
}
