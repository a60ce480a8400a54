#include "driver/findings/length_tests.h"

#include "driver/engine/summaries.h"
#include "driver/findings/solving.h"
#include "sema/gate/linker.h"
#include "sema/loops/lengths.h"
#include "sema/rules/rule.h"
#include "support/text.h"

/* The function's own unit has been judged more exactly already. */
static bool is_tested_elsewhere(const Project *project, LengthFinder *finder,
                                ProjectFunction *function) {
    bool *is_seen = NEW_ARRAY(project->arena, bool, project->functions.count);
    FunctionList pending = {0};
    PUSH(project->arena, pending, function);
    while (pending.count) {
        const ProjectFunction *used = pending.items[--pending.count];
        EACH (user, used->users) {
            if ((*user)->unit != function->unit && tests_length(finder, *user)) {
                return true;
            }
            if (!is_seen[(*user)->number]) {
                is_seen[(*user)->number] = true;
                PUSH(project->arena, pending, *user);
            }
        }
    }
    return false;
}

static bool is_excused(const Project *project, LengthFinder *finder, const ProjectUnit *unit,
                       const Finding *finding) {
    const char *member = format(project->arena, "::%s", finding->function ? finding->function : "");
    EACH (function, unit->functions) {
        const char *name = function->summary->name;
        if ((equal(name, finding->function) || ends_with(name, member)) &&
            is_tested_elsewhere(project, finder, function)) {
            return true;
        }
    }
    return false;
}

ResultList without_tested_lengths(Arena *arena, const Settings *settings, const Plan *plan,
                                  ResultList results) {
    bool has_any = false;
    EACH (result, results) {
        EACH (finding, result->findings) {
            has_any |= finding->rule == &rule_vector_length;
        }
    }
    if (!has_any || results.count == 1) {
        return results;
    }
    Project *project = solving_open(arena, &settings->policy, plan->units,
                                    summaries_unpack(arena, settings, plan, results));
    project_link(project);
    Meanings meanings = {arena, arches[ARCH_AARCH64]};
    LengthFinder *finder = lengths_open(project, &meanings, true);
    ResultList kept = {0};
    EACH (result, results) {
        const ProjectUnit *unit = &project->units.items[kept.count];
        PUSH(arena, kept, *result);
        LAST(kept).findings = (FindingList){0};
        EACH (finding, result->findings) {
            if (finding->rule != &rule_vector_length ||
                !is_excused(project, finder, unit, finding)) {
                PUSH(arena, LAST(kept).findings, *finding);
            }
        }
    }
    return kept;
}
