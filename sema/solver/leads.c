#include "sema/solver/leads.h"

#include "sema/solver/code.h"

typedef struct {
    const CallGraph *graph;
    Leads leads;
    bool wants_only_answers;
} LeadFinder;

static CauseKind kind_of(const LeadFinder *finder, const Cond *harm) {
    return cause_at(&finder->graph->solver->causes, cond_cause(harm))->kind;
}

static const ProjectFunction *kernel_of(const Failure *failure) {
    return (failure->link ? failure->link->to : failure->node)->symbol->function;
}

static size_t unit_of(const CallGraph *graph, const Failure *failure) {
    return (size_t)(kernel_of(failure)->unit - graph->solver->slice.project->units.items);
}

static bool is_store(const Failure *failure) {
    return failure->link && failure->link->kind == LINK_STORE;
}

/* What the run lacks, no further round can supply. */
static bool is_beyond_help(const LeadFinder *finder, const Failure *failure) {
    const CallNode *node = failure->node;
    const Cond *harm = &failure->harm;
    CauseKind kind = kind_of(finder, harm);
    bool is_in_open_table = node->is_root && !symbol_is(node->symbol, SUMMARY_FUNCTION) &&
                            !node->symbol->function->users.count;
    return is_in_open_table || (!harm->at[GRADE_EARLY] && harm->at[GRADE_DOUBTED] & WORLD_BEST &&
                                (kind == CAUSE_UNREADABLE || kind == CAUSE_NO_CODE));
}

static bool has_answers(const CallNode *node) {
    return node->is_dispatcher || node->reads_answers;
}

static bool is_near_answers(const Failure *failure) {
    EACH (caller, failure->node->callers) {
        if (has_answers((*caller)->from)) {
            return true;
        }
    }
    return has_answers(failure->node) ||
           (failure->node->symbol && failure->node->symbol->may_see_answers) ||
           (failure->link && failure->link->to->symbol->may_see_answers);
}

bool failure_is_secondary(const CallGraph *graph, const Leads *leads, const Failure *failure) {
    Worlds worlds = failure->harm.at[GRADE_DOUBTED];
    return worlds && !(worlds & ~leads->failing[unit_of(graph, failure)]) &&
           !is_near_answers(failure);
}

/* A built file is mostly code that is not lifted, and its budget is small. So data is not followed
 * where that is unlikely to end in an error, or could only add one for the same CPUs. */
static bool is_only_for_a_test(const LeadFinder *finder, const Failure *failure) {
    const Cond *harm = &failure->harm;
    CauseKind kind = kind_of(finder, harm);
    bool stays = !finder->graph->solver->slice.is_small || kind == CAUSE_UNLIFTED ||
                 kind == CAUSE_NO_CALLER || kind == CAUSE_UNSEEN_READER || kind == CAUSE_UNREAD ||
                 kind == CAUSE_EXTERNAL_RESULT || kind == CAUSE_EXTERNAL_VARIABLE;
    return kernel_of(failure)->summary->is_built &&
           ((stays && !harm->at[GRADE_EARLY]) ||
            failure_is_secondary(finder->graph, &finder->leads, failure));
}

static bool may_get_answers(const Slice *slice, const Region *region) {
    const ProjectFunction *function = region->symbol ? region->symbol->function : NULL;
    if (!function || function->summary->kind == SUMMARY_FUNCTION) {
        return !function || region->symbol->may_see_answers;
    }
    EACH (user, function->users) {
        if (symbol_of(slice, *user)->may_see_answers) {
            return true;
        }
    }
    return false;
}

static void add_lead(LeadFinder *finder, RegionList *leads, Region *region) {
    if (region && !region->is_hot &&
        (!finder->wants_only_answers || may_get_answers(&finder->graph->solver->slice, region))) {
        PUSH(finder->graph->arena, *leads, region);
    }
}

static void add_tested(LeadFinder *finder, const CallNode *node) {
    const Code *code = node->symbol ? node->symbol->code : NULL;
    for (size_t index = 0; code && index < code->cold_tested.count; index++) {
        add_lead(finder, &finder->leads.tested, code->cold_tested.items[index]);
    }
}

static void add_leads(LeadFinder *finder, const Failure *failure) {
    const Cond *harm = &failure->harm;
    Leads *leads = &finder->leads;
    finder->wants_only_answers = is_only_for_a_test(finder, failure);
    leads->has_failures = true;
    leads->needs_data |= !finder->wants_only_answers;
    leads->is_hopeful |= !finder->wants_only_answers || is_near_answers(failure);
    leads->has_doubts |= !harm->at[GRADE_SURE] || is_store(failure);
    add_lead(finder, &leads->stored_in, failure->link ? failure->link->region : NULL);
    if (harm->at[GRADE_SURE]) {
        return;
    }
    for (Grade grade = 0; grade < GRADE_SURE; grade++) {
        add_lead(finder, &leads->causes,
                 cause_at(&finder->graph->solver->causes, harm->why[grade])->region);
    }
    add_tested(finder, failure->node);
    if (failure->link) {
        add_tested(finder, failure->link->to);
    }
    EACH (caller, failure->node->callers) {
        add_tested(finder, (*caller)->from);
    }
}

Leads leads_find(const CallGraph *graph, FailureList failures) {
    Worlds *failing = NEW_ARRAY(graph->arena, Worlds, graph->solver->slice.project->units.count);
    LeadFinder finder = {graph, {.failing = failing}};
    slice_spread_answers(&graph->solver->slice);
    EACH (failure, failures) {
        if (failure->is_error && kernel_of(failure)->summary->is_built && !is_store(failure)) {
            failing[unit_of(graph, failure)] |= failure->harm.at[GRADE_SURE];
        }
    }
    EACH (failure, failures) {
        if (!is_beyond_help(&finder, failure)) {
            add_leads(&finder, failure);
        }
    }
    finder.leads.is_hopeful |= finder.leads.stored_in.count > 0;
    return finder.leads;
}
