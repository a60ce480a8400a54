#include "driver/findings/gate.h"

#include "driver/findings/allowances.h"
#include "driver/findings/baselines.h"
#include "driver/findings/solving.h"
#include "driver/findings/unread.h"
#include "sema/rules/rule.h"

bool gate_has_policy(const Policy *policy) {
    return policy->baseline || !named_features_are_empty(&policy->denied) ||
           policy->allowances.count;
}

static bool has_work(const Policy *policy, ResultList results) {
    EACH (result, results) {
        if (result->has_breaches) {
            return true;
        }
    }
    return gate_has_policy(policy);
}

static void run_rules(Arena *arena, const Solving *solving, Codec *writer) {
    const Settings *settings = solving->settings;
    Project *project =
        solving_open(arena, &settings->policy, solving->plan->units, solving->results);
    GateOutcome outcome = {0};
    if (settings->policy.baseline) {
        outcome.error = baselines_set(project, settings, solving->plan, &outcome.notices);
    }
    if (!outcome.error) {
        solving_solve(solving, project);
        for (size_t index = 0; index < rule_count; index++) {
            if (rules[index]->check_project) {
                rules[index]->check_project(project);
            }
        }
        outcome.findings = project->findings;
        outcome.dispatch = dispatch_map_of(project);
        outcome.dispatch.unread = unread_of_project(project, solving->results);
        outcome.absent_kernels = project->undefined_functions;
    }
    CODE(writer, GateOutcome, &outcome);
}

GateOutcome gate_check(Arena *arena, const Settings *settings, const Plan *plan,
                       ResultList results) {
    GateOutcome outcome = {0};
    if (settings->checks.skips_ir || !has_work(&settings->policy, results)) {
        return outcome;
    }
    Solving solving = {"check", run_rules, settings, plan, results};
    Codec reader;
    outcome.failure = solving_run(arena, &solving, &reader);
    if (!outcome.failure) {
        CODE(&reader, GateOutcome, &outcome);
        allowances_excuse(settings, plan, results, &outcome.findings);
    }
    outcome.setback = solving.setback;
    return outcome;
}
