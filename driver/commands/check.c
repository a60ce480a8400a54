/* The `check` command: run the units, reach a verdict, fix, report. */
#include "driver/commands/commands.h"
#include "driver/findings/gate.h"
#include "driver/findings/known_findings.h"
#include "driver/fixes/fixes.h"
#include "driver/fixes/other_builds.h"
#include "driver/reports/formats.h"
#include "driver/text/output.h"

typedef struct {
    Arena *arena;
    Settings settings;
    Run run;
    Sources sources;
    Verdict verdict;
} CheckCommand;

static const char *usage_problem(const Settings *settings) {
    if (settings->applies_fixes && settings->prints_diff) {
        return "--fix writes the files and --diff does not: give one of them";
    }
    if (settings->allows_unsafe_fixes && !settings->applies_fixes && !settings->prints_diff) {
        return "--unsafe-fixes needs --fix or --diff";
    }
    if (settings->prints_diff && (!equal(settings->format, "text") || settings->lists_uncompiled ||
                                  settings->write_known_findings)) {
        return "--diff only prints a patch, so it does not go with --format, --list-uncompiled or "
               "--write-known-findings";
    }
    if (settings->applies_fixes &&
        (settings->inputs.stdin_name || strings_contain(settings->inputs.paths, "-"))) {
        return "--fix cannot change standard input; use --diff";
    }
    return NULL;
}

/* Reads the sources afresh, since fixes may have changed them. */
static bool judge(CheckCommand *check) {
    check->sources = (Sources){.arena = check->arena, .buffers = check->run.plan.buffers};
    const char *error = NULL;
    if (!verdict_reach(check->arena, &check->settings, &check->run.plan, check->run.results,
                       &check->sources, &check->verdict, &error)) {
        print_failure("%s", error);
        return false;
    }
    fixes_ask_other_builds(check->arena, &check->settings, &check->run, check->sources.buffers,
                           check->verdict.findings);
    return true;
}

/* With no entry listed, there is no finding to fail the run. */
static void count_gate_failure(CheckCommand *check) {
    const char *failure = check->verdict.gate_failure;
    if (failure) {
        const Plan *plan = &check->run.plan;
        const char *file = plan->database ? plan->database : check->settings.root;
        print_failure("the gate was not run, because %s", failure);
        PUSH(check->arena, check->run.unchecked, (Unchecked){file, failure});
    }
}

static bool record_findings(CheckCommand *check) {
    const char *path = check->settings.write_known_findings;
    const char *name = display_path(check->arena, path);
    if (check->run.unchecked.count > 0) {
        print_failure("%s was not written, because some input was not checked", name);
        return false;
    }
    if (check->verdict.gate_setback) {
        print_failure("%s was not written, because %s", name, check->verdict.gate_setback);
        return false;
    }
    const char *error = NULL;
    Verdict *verdict = &check->verdict;
    if (!known_findings_write(check->arena, path, &check->sources, verdict, false, &error)) {
        print_failure("%s", error);
        return false;
    }
    print_notice("recorded %s in %s", counted(check->arena, verdict->findings.count, "finding"),
                 name);
    verdict->known = verdict->findings.count;
    verdict->findings.count = 0;
    return true;
}

static ExitStatus status_of(const Report *report) {
    if (report->unchecked.count > 0) {
        return EXIT_TROUBLE;
    }
    Level fail_on = report->settings->fail_on;
    size_t failing = report->errors + (fail_on == LEVEL_WARNING ? report->warnings : 0);
    return failing > 0 && fail_on != LEVEL_OFF ? EXIT_FINDINGS : EXIT_CLEAN;
}

ExitStatus command_check(Arena *arena, const Settings *settings) {
    if (usage_problem(settings)) {
        print_failure("%s", usage_problem(settings));
        return EXIT_TROUBLE;
    }
    CheckCommand check = {.arena = arena, .settings = *settings};
    if (settings->write_known_findings) {
        check.settings.known_findings = NULL;
    }
    check.settings.checks.skips_summaries = !gate_has_policy(&settings->policy);
    if (named_features_are_empty(&settings->policy.denied) &&
        !settings->checks.takes_no_shortcuts) {
        check.settings.checks.only_baseline = settings->policy.baseline;
    }
    if (!run_units_sparingly(arena, &check.settings, &check.run) || !judge(&check)) {
        return EXIT_TROUBLE;
    }
    bool is_fixed = !(settings->applies_fixes || settings->prints_diff) ||
                    fixes_apply(arena, &check.settings, &check.verdict, &check.run);
    if (settings->applies_fixes && !judge(&check)) {
        return EXIT_TROUBLE;
    }
    count_gate_failure(&check);
    bool is_recorded = !settings->write_known_findings || record_findings(&check);
    Report report = report_make(arena, settings, &check.run, &check.sources, check.verdict);
    if (!settings->prints_diff) {
        report_print(arena, &report);
    }
    EACH (notice, check.verdict.notices) {
        print_notice("%s", *notice);
    }
    if (check.verdict.mended > 0) {
        print_notice("%s did not occur; --write-known-findings brings the file up to date",
                     counted(arena, check.verdict.mended, "known finding"));
    }
    return is_fixed && is_recorded ? status_of(&report) : EXIT_TROUBLE;
}
