#include "driver/findings/verdict.h"

#include "driver/findings/causes.h"
#include "driver/findings/gate.h"
#include "driver/findings/known_findings.h"
#include "driver/findings/length_tests.h"
#include "driver/findings/merge.h"
#include "driver/findings/suppressions.h"
#include "driver/findings/unread.h"
#include "driver/findings/widening.h"
#include "sema/rules/rule.h"
#include "support/pattern.h"

static bool is_wanted(const Settings *settings, const Finding *finding) {
    return finding->rule == &rule_compile_error ||
           (settings_rule_level(settings, finding->rule) != LEVEL_OFF &&
            !path_matches_any(settings->root, settings->inputs.excludes, finding->span.file));
}

static void apply_excludes_and_levels(const Settings *settings, FindingList *findings) {
    size_t kept = 0;
    EACH (finding, *findings) {
        Level level = settings_rule_level(settings, finding->rule);
        if (level != LEVEL_UNSET) {
            finding->severity = level == LEVEL_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING;
        }
        if (is_wanted(settings, finding)) {
            findings->items[kept++] = *finding;
        }
    }
    findings->count = kept;
}

/* A header may be excluded on a target whose units still read it. */
static ResultList without_target_excludes(Arena *arena, const Settings *settings, UnitList units,
                                          ResultList results) {
    if (settings->inputs.target_excludes.count == 0) {
        return results;
    }
    ResultList kept = {0};
    EACH (result, results) {
        const char *target = units.items[kept.count].target;
        PUSH(arena, kept, *result);
        LAST(kept).findings = (FindingList){0};
        EACH (finding, result->findings) {
            if (finding->rule == &rule_compile_error ||
                !settings_exclude_for(settings, target, result->arch, finding->span.file)) {
                PUSH(arena, LAST(kept).findings, *finding);
            }
        }
    }
    return kept;
}

bool verdict_reach(Arena *arena, const Settings *settings, const Plan *plan, ResultList results,
                   Sources *sources, Verdict *verdict, const char **error) {
    results = without_target_excludes(arena, settings, plan->units, results);
    results = without_tested_lengths(arena, settings, plan, results);
    *verdict = (Verdict){.findings = findings_merge(arena, &settings->policy, plan->units, results),
                         .coverage = coverage_of(arena, plan->units, results)};
    GateOutcome gate = gate_check(arena, settings, plan, results);
    gate = gate_widen(arena, settings, plan, results, &verdict->coverage, gate);
    if (gate.error) {
        *error = gate.error;
        return false;
    }
    EACH (finding, gate.findings) {
        PUSH(arena, verdict->findings, *finding);
    }
    verdict->dispatch = gate.dispatch;
    verdict->notices = gate.notices;
    verdict->gate_setback = gate.setback;
    verdict->gate_failure = gate.failure;
    verdict->unread = unread_collect(arena, settings, plan, results, &verdict->coverage,
                                     verdict->dispatch.unread);
    unread_report(arena, verdict->unread, &verdict->findings);
    /* Suppressions come first: a comment in a macro is in use even if only excluded files expand
     * it, and the findings about comments have severities too. */
    verdict->suppressed =
        suppressions_apply(arena, settings, plan, &verdict->coverage, sources, &verdict->findings);
    apply_excludes_and_levels(settings, &verdict->findings);
    findings_sort(&verdict->findings);
    if (settings->known_findings &&
        !known_findings_apply(arena, settings->known_findings, sources, verdict, error)) {
        return false;
    }
    findings_group(arena, &verdict->findings);
    return true;
}
