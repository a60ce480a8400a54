#include "sema/solver/entries.h"

#include "sema/solver/code.h"
#include "sema/solver/explain.h"
#include "support/text.h"

/* A place with one callee, and the worst that happens to what it names. */
typedef struct {
    const Symbol *owner;
    Span span;
    Outcome stored, other;
    bool has_pointer_call;
    bool fails_for_callers; /* in some context, so that it is not proved by the others */
} EntrySite;

typedef struct {
    CallGraph *graph;
    Solver *solver;
    Arena *arena; /* of the entries */
    Map sites;
    LIST(EntrySite *) order;
    bool *is_judged, *is_unforced; /* by mention; the second, if no wish is needed to get there */
    FailureList failures;
    Verdicts verdicts;
} Judging;

static void decide(const Judging *judging, Outcome *outcome) {
    const Cond *harm = &outcome->harm.by_flags;
    outcome->cause = cond_cause(harm);
    if (sure_worlds(judging->graph, harm)) {
        outcome->verdict = ENTRY_UNGUARDED;
    } else if (harm->at[GRADE_DOUBTED]) {
        outcome->verdict = ENTRY_UNVERIFIED;
    }
}

/* What only a user's wish leads to has no test at all. */
static EntryVerdict verdict_at(const Judging *judging, const EntrySite *site,
                               const Outcome *outcome) {
    bool is_only_wished = outcome->cause && !site->stored.reached.at[GRADE_DOUBTED] &&
                          !site->other.reached.at[GRADE_DOUBTED] &&
                          !(outcome->link && judging->is_unforced[outcome->link->mention]);
    return outcome->verdict == ENTRY_PROVED && is_only_wished ? ENTRY_UNVERIFIED : outcome->verdict;
}

static const char *site_key(Arena *arena, Span span, const char *callee, const Symbol *owner) {
    /* Without source lines, all of a built file has one span. */
    bool is_built = owner && owner->function->summary->is_built;
    return format(arena, "%s:%u:%u:%s %u", span.file, span.line, span.column, callee,
                  is_built ? owner->object : 0);
}

static bool is_worse(const Judging *judging, const Outcome *outcome, const Outcome *known) {
    if (!known->node || outcome->verdict != known->verdict) {
        return !known->node || outcome->verdict > known->verdict;
    }
    return (sure_worlds(judging->graph, &outcome->harm.by_use) &&
            !sure_worlds(judging->graph, &known->harm.by_use)) ||
           (outcome->cause && !known->cause);
}

/* It is proved in all the ways that are noted, and fails in the context of the worst of them. */
static void note_outcome(const Judging *judging, Outcome *known, Outcome outcome) {
    Cond reached = cond_or(&known->reached, &outcome.reached);
    bool is_one_context = known->node == outcome.node;
    *known = is_worse(judging, &outcome, known) ? outcome : *known;
    known->reached = known->verdict == ENTRY_PROVED || is_one_context ? reached : known->reached;
}

static EntrySite *site_at(Judging *judging, const char *key, const Symbol *owner, Span span) {
    Arena *arena = judging->graph->arena;
    EntrySite *site = map_get(&judging->sites, key);
    if (!site) {
        site = NEW(arena, EntrySite);
        *site = (EntrySite){owner, span};
        map_put(arena, &judging->sites, key, site);
        PUSH(arena, judging->order, site);
    }
    return site;
}

/* A call whose target is not known, and that a test guards, may be the only one of a pointer. */
static void doubt_handing(const Judging *judging, Outcome *outcome, bool is_trusted) {
    Solver *solver = judging->solver;
    const Link *link = outcome->link;
    bool is_cold = link->kind == LINK_STORE && !link->region->is_hot;
    Worlds spared = link->kind == LINK_HANDED || is_cold ? solver->round->guarded_pointer_calls : 0;
    if (is_cold && !is_trusted) {
        spared = ALL_WORLDS;
    }
    if (spared) {
        Cond cap = doubt_of_pointer(judging->graph, link, spared, ALL_WORLDS);
        outcome->harm = harm_when(&outcome->harm, &cap);
    }
}

static bool has_tests(const Symbol *symbol) {
    return symbol->code && symbol->code->guards.count;
}

/* Whoever chose what to store by the CPU's answers does not count on a test at each call. */
static bool is_chosen_wrongly(const EntrySite *site) {
    bool is_inverted = !(site->stored.reached.at[GRADE_COLD] & WORLD_BEST);
    return site->stored.verdict == ENTRY_UNGUARDED && (has_tests(site->owner) || is_inverted);
}

static void judge_link(Judging *judging, const Link *link) {
    CallGraph *graph = judging->graph;
    const Needs *callee = &graph->needs[link->to->number];
    Outcome outcome = {
        .node = link->from, .link = link, .reached = reach_within(link->from, &link->when)};
    judging->is_judged[link->mention] |= cond_worlds(&outcome.reached) != 0;
    judging->is_unforced[link->mention] |= link->mention && outcome.reached.at[GRADE_DOUBTED];
    if (link->kind == LINK_ROOT || !cond_worlds(&outcome.reached) ||
        (!callee->enabled && !callee->is_unread)) {
        return;
    }
    outcome.harm = harm_when(&callee->harm, &outcome.reached);
    if (link->is_passed_up && !outcome.harm.by_flags.at[GRADE_DOUBTED]) {
        return;
    }
    const Outcome plain = outcome;
    const Symbol *owner = link->mention
                              ? judging->solver->slice.mentions.items[link->mention - 1].owner
                          : link->from->symbol ? link->from->symbol
                                               : link->to->symbol;
    bool is_choice = graph->trust == TRUST_CHOICES && link->kind == LINK_STORE && has_tests(owner);
    if (is_choice) {
        outcome.harm = (Harm){cond_trusted(&outcome.harm.by_use, GRADE_COLD),
                              cond_trusted(&outcome.harm.by_flags, GRADE_COLD)};
    }
    doubt_handing(judging, &outcome, is_choice || graph->trust == TRUST_EVERYWHERE);
    decide(judging, &outcome);
    Span span = link_span(graph, link);
    EntrySite *site = site_at(
        judging, site_key(graph->arena, span, link->to->symbol->function->summary->symbol, owner),
        owner, span);
    if (link->is_passed_up) {
        site->fails_for_callers = true;
        return;
    }
    bool is_followed = link->kind == LINK_STORE && has_only_seen_readers(link->region);
    site->has_pointer_call |= link->kind == LINK_POINTER_CALL;
    note_outcome(judging, is_followed ? &site->stored : &site->other, outcome);
    if (outcome.verdict != ENTRY_PROVED && !is_chosen_wrongly(site)) {
        PUSH(graph->arena, judging->failures,
             (Failure){link->from, link, plain.harm.by_flags, outcome.verdict == ENTRY_UNGUARDED});
    }
}

/* A pointer that is stored without a test is safe if each call through it has one. That a test
 * elsewhere may replace it is no excuse for a function that has the answers itself. */
static bool is_store_excused(const Judging *judging, const EntrySite *site) {
    const CallNode *storer = site->stored.node;
    bool is_final =
        storer && (storer->is_dispatcher || storer->reads_answers) &&
        cause_at(&judging->solver->causes, site->other.cause)->kind == CAUSE_OVERWRITTEN;
    return site->has_pointer_call &&
           site->other.verdict <
               (is_chosen_wrongly(site) || is_final ? ENTRY_UNVERIFIED : ENTRY_UNGUARDED);
}

static void add_link_entry(Judging *judging, const EntrySite *site) {
    bool is_store = !site->other.node || (site->stored.verdict > site->other.verdict &&
                                          !is_store_excused(judging, site));
    const Outcome *outcome = is_store ? &site->stored : &site->other;
    if (site->fails_for_callers && outcome->verdict == ENTRY_PROVED) {
        return;
    }
    const Link *link = outcome->link;
    const Needs *needs = &judging->graph->needs[link->to->number];
    const ProjectFunction *target = link->to->symbol->function;
    DispatchEntry entry = {
        verdict_at(judging, site, outcome),
        link->kind == LINK_CALL    ? ENTRY_CALL
        : link->kind == LINK_START ? ENTRY_START
                                   : ENTRY_ADDRESS,
        site->owner->function,
        site->span,
        target->summary->name,
        .needs = needs->used ? needs->used
                             : features_essential(target->unit->arch->features, needs->enabled),
        .target = target};
    entry_explain(judging->graph, judging->arena, &entry, outcome);
    PUSH(judging->arena, judging->verdicts.entries, entry);
}

static const char *use_key(Judging *judging, const Symbol *owner, const FeatureUse *use) {
    return site_key(judging->graph->arena, use->span, use->where ? use->where : " ", owner);
}

/* An instruction or an intrinsic that its own function guards is an entry too. */
static void judge_use(Judging *judging, const CallNode *node, const Occurrence *run) {
    Slice *slice = &judging->solver->slice;
    const ProjectFunction *function = node->symbol->function;
    const FeatureUse *use = &function->summary->uses.items[run->index];
    FeatureSet needs = use_needs(slice->project, function, use);
    if (!needs) {
        return;
    }
    Worlds failing = worlds_failing(&slice->worlds, use, function->unit->baseline);
    Outcome outcome = {.node = node, .reached = reach_within(node, &run->when)};
    outcome.harm.by_use = outcome.harm.by_flags = cond_within(&outcome.reached, failing);
    decide(judging, &outcome);
    bool is_guarded_here = !(failing & (cond_worlds(&run->when) | ~node->entered));
    bool is_last_word = node->is_root && (!is_kernel(node) || outcome.verdict != ENTRY_PROVED);
    if (outcome.verdict != ENTRY_PROVED && (function->excess[run->index] || is_last_word)) {
        PUSH(judging->graph->arena, judging->failures,
             (Failure){node, NULL, outcome.harm.by_flags,
                       outcome.verdict == ENTRY_UNGUARDED && function->excess[run->index]});
    }
    EntrySite *site =
        site_at(judging, use_key(judging, node->symbol, use), node->symbol, use->span);
    if (function->excess[run->index] || (!is_guarded_here && !is_last_word)) {
        return;
    }
    if (outcome.verdict == ENTRY_UNGUARDED) {
        outcome.verdict = ENTRY_UNVERIFIED;
        outcome.cause = symbol_cause(judging->solver, CAUSE_NO_LIVE_CALLER, node->symbol);
    }
    outcome.use = use;
    note_outcome(judging, &site->other, outcome);
}

static void add_use_entry(Judging *judging, const EntrySite *site) {
    const Outcome *outcome = &site->other;
    const ProjectFunction *function = site->owner->function;
    DispatchEntry entry = {
        verdict_at(judging, site, outcome),
        ENTRY_USE,
        function,
        site->span,
        outcome->use ? use_phrase(judging->arena, function, outcome->use) : function->summary->name,
        .needs = outcome->use ? use_lacks(outcome->use, function->unit->baseline) : 0};
    entry_explain(judging->graph, judging->arena, &entry, outcome);
    PUSH(judging->arena, judging->verdicts.entries, entry);
}

/* Code that could not be read is counted even if nothing in the run calls it. */
static void judge_unreadable(Judging *judging, const CallNode *node) {
    const Needs *needs = &judging->graph->needs[node->number];
    const FunctionSummary *summary = node->symbol->function->summary;
    if (node->is_root && needs->is_unread) {
        Outcome outcome = {ENTRY_UNVERIFIED, node, .reached = node->reach, .harm = needs->harm,
                           .cause = needs->harm.by_flags.why[GRADE_DOUBTED]};
        const char *key =
            site_key(judging->graph->arena, summary->span, summary->symbol, node->symbol);
        site_at(judging, key, node->symbol, summary->span)->other = outcome;
    }
}

static FeatureSet own_needs(const Judging *judging, const ProjectFunction *function) {
    FeatureSet needs = 0;
    EACH (use, function->summary->uses) {
        needs |= use_needs(judging->solver->slice.project, function, use);
    }
    return needs ? needs : compiler_may_use(function);
}

static void add_dead_entry(Judging *judging, const char *key, DispatchEntry entry) {
    if (!map_get(&judging->sites, key)) {
        map_put(judging->graph->arena, &judging->sites, key, key);
        entry.is_dead = true;
        PUSH(judging->arena, judging->verdicts.entries, entry);
    }
}

/* Each place that names a kernel gets a verdict. The interpreter is total, so one that it never
 * linked is never run, or its address is never called, stored or handed on. */
static void judge_rest(Judging *judging, const Symbol *owner) {
    const ProjectFunction *function = owner->function;
    const FunctionSummary *summary = function->summary;
    for (uint32_t index = 0; index < summary->references.count; index++) {
        const Reference *reference = &summary->references.items[index];
        uint32_t mention = owner->first_mention + index;
        EACH (each, *function->targets[index]) {
            const ProjectFunction *target = *each;
            if (judging->is_judged[mention] || judging->solver->round->is_looked_up[mention] ||
                !target->is_dispatched || target->summary->is_multiversioned ||
                !symbol_of(&judging->solver->slice, target)->has_own_needs) {
                continue;
            }
            add_dead_entry(
                judging,
                site_key(judging->graph->arena, reference->span, target->summary->symbol, owner),
                (DispatchEntry){ENTRY_PROVED,
                                reference->kind == REFERENCE_CALL ? ENTRY_CALL : ENTRY_ADDRESS,
                                function, reference->span, target->summary->name,
                                .needs = own_needs(judging, target), .target = target});
        }
    }
    EACH (use, summary->uses) {
        FeatureSet needs = use_needs(judging->solver->slice.project, function, use);
        if (needs && (function->is_entered || function->users.count)) {
            add_dead_entry(judging, use_key(judging, owner, use),
                           (DispatchEntry){ENTRY_PROVED, ENTRY_USE, function, use->span,
                                           use_phrase(judging->arena, function, use),
                                           .needs = needs});
        }
    }
}

/* A file that is compiled for a feature throughout has one cause, and not hundreds. */
static void put_down_to_errors(const Judging *judging, Outcome *outcome) {
    Failure failure = {outcome->node, outcome->link, outcome->harm.by_flags};
    if (outcome->verdict == ENTRY_UNVERIFIED &&
        failure_is_secondary(judging->graph, &judging->verdicts.leads, &failure)) {
        outcome->cause = solver_cause(judging->solver, CAUSE_SECONDARY, "", (Span){0});
    }
}

static void judge_links(Judging *judging, bool are_stores) {
    EACH (node, judging->graph->nodes) {
        EACH (link, cond_worlds(&(*node)->reach) ? (*node)->links : (LinkList){0}) {
            if (((*link)->kind == LINK_STORE) == are_stores) {
                judge_link(judging, *link);
            }
        }
    }
}

Verdicts entries_judge(CallGraph *graph, Arena *arena) {
    Slice *slice = &graph->solver->slice;
    Judging judging = {graph, graph->solver, arena,
                       .is_judged = NEW_ARRAY(graph->arena, bool, slice->mentions.count + 1),
                       .is_unforced = NEW_ARRAY(graph->arena, bool, slice->mentions.count + 1)};
    judge_links(&judging, true);
    judge_links(&judging, false);
    EACH (each, graph->nodes) {
        const CallNode *node = *each;
        if (!cond_worlds(&node->reach)) {
            continue;
        }
        EACH (run, node->uses) {
            judge_use(&judging, node, run);
        }
        if (node->symbol) {
            judge_unreadable(&judging, node);
        }
    }
    judging.verdicts.leads = leads_find(graph, judging.failures);
    EACH (site, judging.order) {
        put_down_to_errors(&judging, &(*site)->stored);
        put_down_to_errors(&judging, &(*site)->other);
        if ((*site)->stored.node || (*site)->other.link) {
            add_link_entry(&judging, *site);
        } else if ((*site)->other.node) {
            add_use_entry(&judging, *site);
        }
    }
    EACH (function, slice->program->functions) {
        const Symbol *symbol = symbol_of(slice, *function);
        if (symbol_leads(symbol) && !(*function)->is_duplicate && !(*function)->is_dispatched) {
            judge_rest(&judging, symbol);
        }
    }
    return judging.verdicts;
}
