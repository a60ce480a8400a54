/* The `init` command: writes a first configuration, under which only real faults are findings. */
#include "driver/commands/commands.h"
#include "driver/commands/init_policy.h"
#include "driver/findings/known_findings.h"
#include "driver/findings/unread.h"
#include "driver/settings/config.h"
#include "driver/text/output.h"
#include "sema/rules/rule.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define KNOWN_NAME "neoncheck-known.json"

static void set_list(json_t *object, const char *key, StringList list) {
    if (list.count) {
        json_object_set_new(object, key, json_texts(list));
    }
}

/* JSON cannot hold a byte that is not UTF-8, and in a pattern "?" matches it. */
static void set_patterns(Arena *arena, json_t *object, const char *key, StringList patterns) {
    StringList valid = {0};
    EACH (pattern, patterns) {
        char *copy = copy_string(arena, *pattern);
        for (char *at = copy; *at; at += utf8_length(at)) {
            *at = (char)(utf8_length(at) ? *at : '?');
        }
        PUSH(arena, valid, copy);
    }
    set_list(object, key, valid);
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
    set_patterns(arena, config, "exclude", settings->inputs.excludes);
    set_target_excludes(config, settings->inputs.target_excludes);
    set_list(config, "for", settings->inputs.targets);
    set_list(config, "compilers", settings->compilers);
    json_object_set_new(config, "baseline", json_text(settings->policy.baseline));
    set_list(config, "deny", named_features_names(arena, &settings->policy.denied));
    json_t *allowances = json_array();
    EACH (allowance, settings->policy.allowances) {
        bool is_by_name = allowance->functions.count > 0;
        json_t *entry = json_object();
        set_patterns(arena, entry, "paths", is_by_name ? (StringList){0} : allowance->paths);
        set_patterns(arena, entry, "functions", allowance->functions);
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

static void tell_what_remains(Arena *arena, const Policy *policy, size_t faults, size_t causes) {
    print_notice("wrote " CONFIG_NAME " with the baseline %s and %s", policy->baseline,
                 counted(arena, policy->allowances.count, "allowance"));
    if (policy->allowances.count) {
        print_notice("check that each allowed file really is dispatched at run time");
    }
    if (causes) {
        print_notice("recorded %s of unverified code in " KNOWN_NAME "; only a new one will fail",
                     counted(arena, causes, "cause"));
    }
    if (faults) {
        print_notice("the feature gate still has %s; run neoncheck for details",
                     counted(arena, faults, "finding"));
    }
}

static bool write_files(Arena *arena, const Settings *chosen, const Plan *plan, Sources *sources,
                        Verdict verdict) {
    FindingList causes = {0};
    size_t faults = 0;
    EACH (finding, verdict.findings) {
        if (finding->cause) {
            PUSH(arena, causes, *finding);
        }
        faults += !finding->cause && finding->rule->check_project;
    }
    verdict.findings = causes;
    const char *error = NULL;
    if (causes.count && !known_findings_write(arena, path_join(arena, chosen->root, KNOWN_NAME),
                                              sources, &verdict, true, &error)) {
        print_failure("%s", error);
        return false;
    }
    json_t *config = config_json(arena, chosen, plan);
    if (causes.count) {
        json_object_set_new(config, "known-findings", json_text(KNOWN_NAME));
    }
    if (!write_new(path_join(arena, chosen->root, CONFIG_NAME), config)) {
        return false;
    }
    tell_what_remains(arena, &chosen->policy, faults, causes.count);
    return true;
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
    Sources sources = {.arena = arena, .buffers = run.plan.buffers};
    Verdict verdict = {0};
    const char *error = policy_propose(arena, &chosen, &run);
    if (!error &&
        verdict_reach(arena, &chosen, &run.plan, run.results, &sources, &verdict, &error)) {
        error = verdict.gate_setback;
    }
    if (error) {
        print_failure("%s", error);
        return EXIT_TROUBLE;
    }
    unread_print_notices(arena, verdict.unread);
    return write_files(arena, &chosen, &run.plan, &sources, verdict) ? EXIT_CLEAN : EXIT_TROUBLE;
}
