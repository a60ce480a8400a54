/* Spreads sets and conditions over the links until they settle. Each only grows or only shrinks. */
#include "sema/solver/needs.h"

#include "support/text.h"

bool is_kernel(const CallNode *node) {
    if (!node->symbol) {
        return false;
    }
    /* A table hands its functions to whoever names it. */
    const ProjectFunction *function = node->symbol->function;
    return function->summary->kind == SUMMARY_FUNCTION
               ? function->is_dispatched || function->summary->is_multiversioned
               : function->summary->kind == SUMMARY_CONSTANT && !node->is_root;
}

Cond reach_within(const CallNode *node, const Cond *when) {
    return cond_and(&node->reach, when);
}

static FeatureSet proved_by(const CallGraph *graph, Worlds worlds) {
    return worlds_prove(&graph->solver->slice.worlds, worlds);
}

FeatureSet proved_within(const CallGraph *graph, const CallNode *node, const Cond *when) {
    return proved_by(graph, cond_worlds(when) | ~node->entered);
}

Harm harm_when(const Harm *harm, const Cond *when) {
    return (Harm){cond_and(when, &harm->by_use), cond_and(when, &harm->by_flags)};
}

Worlds sure_worlds(const CallGraph *graph, const Cond *cond) {
    return cond->at[graph->trust == TRUST_EVERYWHERE ? GRADE_COLD : GRADE_SURE];
}

static void list_nodes(CallGraph *graph) {
    CallNode *start = &graph->solver->round->start->node;
    PUSH(graph->arena, graph->nodes, start);
    for (size_t next = 0; next < graph->nodes.count; next++) {
        CallNode *node = graph->nodes.items[next];
        node->number = next;
        EACH (each, node->links) {
            Link *link = *each;
            link->is_passed_up = false;
            if (!link->to->is_listed) {
                link->to->is_listed = true;
                link->to->callers = (LinkList){0};
                link->to->reach = NEVER;
                PUSH(graph->arena, graph->nodes, link->to);
            }
            link->to->is_root |= link->kind == LINK_ROOT;
            PUSH(graph->arena, link->to->callers, link);
        }
    }
    EACH (node, graph->nodes) {
        (*node)->is_listed = false;
    }
    start->reach = cond_sure(ALL_WORLDS);
}

/* Returns whether it changed the node at the link's far end. */
typedef bool Spread(CallGraph *graph, Link *link);

/* Spreads over each node's links, or else its callers, again whenever it changes. */
static void settle(CallGraph *graph, Spread *spread, bool is_downward) {
    Arena arena = {0};
    LIST(CallNode *) queue = {0};
    for (size_t index = 0; index < graph->nodes.count; index++) {
        CallNode *node = graph->nodes.items[is_downward ? index : graph->nodes.count - 1 - index];
        node->is_queued = true;
        PUSH(&arena, queue, node);
    }
    for (size_t next = 0; next < queue.count; next++) {
        CallNode *node = queue.items[next];
        node->is_queued = false;
        EACH (link, is_downward ? node->links : node->callers) {
            CallNode *other = is_downward ? (*link)->to : (*link)->from;
            if (cond_worlds(&(*link)->from->reach) && spread(graph, *link) && !other->is_queued) {
                other->is_queued = true;
                PUSH(&arena, queue, other);
            }
        }
    }
    arena_close(&arena);
}

static void find_nodes_below_kernels(const CallGraph *graph) {
    Arena arena = {0};
    LIST(CallNode *) pending = {0};
    EACH (node, graph->nodes) {
        (*node)->is_below_kernel = false;
        if (is_kernel(*node) && symbol_is((*node)->symbol, SUMMARY_FUNCTION)) {
            PUSH(&arena, pending, *node);
        }
    }
    while (pending.count) {
        const CallNode *node = pending.items[--pending.count];
        EACH (link, node->links) {
            if (!(*link)->to->is_below_kernel) {
                (*link)->to->is_below_kernel = true;
                PUSH(&arena, pending, (*link)->to);
            }
        }
    }
    arena_close(&arena);
}

/* By mention, the worlds that a test keeps from some call through its pointer. */
static const Worlds *find_guarded_calls(const CallGraph *graph) {
    Worlds *spared = NEW_ARRAY(graph->arena, Worlds, graph->solver->slice.mentions.count + 1);
    EACH (node, graph->nodes) {
        EACH (link, (*node)->links) {
            if ((*link)->kind == LINK_POINTER_CALL && (*link)->mention) {
                spared[(*link)->mention] |= (*node)->entered & ~(*link)->when.at[GRADE_DOUBTED];
            }
        }
    }
    return spared;
}

Cond doubt_of_pointer(const CallGraph *graph, const Link *link, Worlds spared, Worlds kept) {
    Cond doubt =
        cond_graded(kept, GRADE_DOUBTED,
                    symbol_cause(graph->solver, CAUSE_UNFOLLOWED_POINTER, link->from->symbol));
    Cond rest = cond_sure(~spared);
    return cond_or(&doubt, &rest);
}

/* An object may be made on every CPU, and be used only under a test. The entries see to that for
 * the address of a kernel, but not for a table, nor for a function that calls a kernel. */
static Cond when_stored_for_use(const CallGraph *graph, const Link *link, Worlds guarded) {
    bool is_table = !symbol_is(link->to->symbol, SUMMARY_FUNCTION);
    Worlds spared = is_table && graph->solver->round->picks_unseen_objects ? ALL_WORLDS : guarded;
    if (link->kind != LINK_STORE || !spared ||
        (!is_table && is_kernel(link->to) && !link->region->is_exposed)) {
        return link->when;
    }
    bool are_calls_seen =
        !symbol_is(link->to->symbol, SUMMARY_CONSTANT) && has_only_seen_readers(link->region);
    Cond cap = doubt_of_pointer(graph, link, spared, are_calls_seen ? 0 : ALL_WORLDS);
    return cond_and(&link->when, &cap);
}

/* What is read from a constant bears the mention of that, and what a variable holds its own. */
static Worlds guarded_through(const Link *link, const Worlds *guarded) {
    const Symbol *to = link->to->symbol;
    Worlds worlds = guarded[link->mention];
    bool is_variable = link->kind == LINK_STORE && symbol_is(to, SUMMARY_VARIABLE);
    for (size_t own = 0; is_variable && own < to->function->summary->references.count; own++) {
        worlds |= guarded[to->first_mention + own];
    }
    return worlds;
}

/* The worlds in which a call that was missed may excuse an address that is set on every CPU. Calls
 * through a lost table are easily missed, and machine code's through any struct. */
static Worlds excused_by_missed_calls(const CallGraph *graph, const Link *link) {
    const Symbol *to = link->to->symbol;
    if (link->when.at[GRADE_SURE] != ALL_WORLDS) {
        return 0;
    }
    if (link->kind == LINK_STORE) {
        return symbol_is(to, SUMMARY_VARIABLE) && to->region.is_lost ? ALL_WORLDS : 0;
    }
    bool is_kept = link->kind == LINK_HANDED && symbol_is(to, SUMMARY_FUNCTION) &&
                   to->function->summary->is_built &&
                   symbol_is(link->from->symbol, SUMMARY_FUNCTION);
    return is_kept ? graph->solver->round->guarded_pointer_calls : 0;
}

static void doubt_stores(const CallGraph *graph) {
    const Worlds *guarded = find_guarded_calls(graph);
    EACH (node, graph->nodes) {
        EACH (link, (*node)->links) {
            (*link)->when = when_stored_for_use(graph, *link, guarded_through(*link, guarded));
            Worlds excused = (*node)->symbol ? excused_by_missed_calls(graph, *link) : 0;
            if (excused) {
                Cond cap = doubt_of_pointer(graph, *link, excused, ALL_WORLDS);
                (*link)->when = cond_and(&(*link)->when, &cap);
            }
        }
    }
}

/* A function that asks the CPU itself does not rely on a test that lies beyond its caller, nor on
 * the first value of the pointer by which it is called. What a kernel calls does rely on the test
 * that chose that kernel. */
static bool spread_reach(CallGraph *graph, Link *link) {
    (void)graph;
    Cond above = link->from->reach, when = link->when;
    const FunctionSummary *callee = link->to->symbol->function->summary;
    if (link->to->is_dispatcher && !link->to->is_below_kernel && !callee->may_be_chosen) {
        above = cond_trusted(&above, GRADE_DOUBTED);
        when = cond_trusted(&when, GRADE_EARLY);
    }
    if (callee->is_chooser && link->kind != LINK_ROOT) {
        above = cond_trusted(&above, GRADE_DOUBTED);
        when = cond_trusted(&when, GRADE_DOUBTED);
    }
    Cond reach = cond_and(&above, &when);
    reach = cond_or(&link->to->reach, &reach);
    bool is_changed = !cond_equal(&reach, &link->to->reach);
    link->to->reach = reach;
    return is_changed;
}

static bool assure(CallGraph *graph, Link *link) {
    Needs *callee = &graph->needs[link->to->number];
    FeatureSet given =
        graph->needs[link->from->number].assured | proved_by(graph, link->when.at[GRADE_DOUBTED]);
    if (!link->when.at[GRADE_DOUBTED]) {
        return false;
    }
    FeatureSet assured = link->to->symbol->function->ceiling | (callee->assured & given);
    bool is_changed = assured != callee->assured;
    callee->assured = assured;
    return is_changed;
}

static bool note_tested(CallGraph *graph, Link *link) {
    const Symbol *caller = link->from->symbol;
    FeatureSet tested = is_kernel(link->from) && symbol_is(caller, SUMMARY_FUNCTION) ? ALL_FEATURES
                        : caller ? graph->ever_tested[caller->function->number] |
                                       proved_by(graph, link->when.at[GRADE_DOUBTED])
                                 : 0;
    FeatureSet *known = &graph->ever_tested[link->to->symbol->function->number];
    bool is_changed = (tested & ~*known) != 0;
    *known |= tested;
    return is_changed;
}

static bool add_harm(Needs *needs, const Harm *more) {
    Harm old = needs->harm;
    needs->harm =
        (Harm){cond_or(&old.by_use, &more->by_use), cond_or(&old.by_flags, &more->by_flags)};
    return !cond_equal(&needs->harm.by_use, &old.by_use) ||
           !cond_equal(&needs->harm.by_flags, &old.by_flags);
}

static bool add_reason(CallGraph *graph, Needs *needs, Reason reason) {
    reason.features &= ~(reason.is_only_flags ? needs->enabled : needs->used);
    if (reason.features) {
        needs->used |= reason.is_only_flags ? 0 : reason.features;
        needs->enabled |= reason.features;
        PUSH(graph->arena, needs->reasons, reason);
    }
    return reason.features != 0;
}

static void need_use(CallGraph *graph, const CallNode *node, const Occurrence *run) {
    Slice *slice = &graph->solver->slice;
    ProjectFunction *function = node->symbol->function;
    const FunctionSummary *summary = function->summary;
    const FeatureUse *use = &summary->uses.items[run->index];
    Needs *needs = &graph->needs[node->number];
    FeatureSet baseline = function->unit->baseline;
    if (!use_needs(slice->project, function, use)) {
        return;
    }
    Worlds failing = worlds_failing(&slice->worlds, use, baseline);
    Cond reached = reach_within(node, &run->when);
    bool surely_fails = sure_worlds(graph, &reached) & failing;
    bool may_fail = run->when.at[GRADE_DOUBTED] & failing;
    /* Assembly that asks for a feature is like a target attribute. */
    bool is_vouched = summary->is_machine_code
                          ? !surely_fails
                          : use->is_requested && (!node->is_root || !surely_fails);
    FeatureSet given = baseline | proved_by(graph, run->when.at[GRADE_DOUBTED]);
    FeatureSet excess = is_vouched || !may_fail ? 0 : use_lacks(use, given | needs->assured);
    function->tested |= excess ? worlds_affirm(&slice->worlds, reached.at[GRADE_DOUBTED]) : 0;
    function->excess[run->index] |= excess;
    needs->own |= excess;
    if (!(failing & (cond_worlds(&run->when) | ~node->entered))) {
        return;
    }
    FeatureSet features =
        use_lacks(use, baseline | proved_within(graph, node, &run->when)) & ~excess;
    if (!features) {
        return;
    }
    const Cond *way = summary->is_built ? &reached : &run->when;
    function->is_doubted |= (way->at[GRADE_DOUBTED] & ~sure_worlds(graph, way) & failing) != 0;
    /* A function that is compiled for a feature does not test for it, unless it is a probe. */
    CauseKind doubt = cause_at(&graph->solver->causes, run->when.why[GRADE_DOUBTED])->kind;
    bool is_probe = doubt == CAUSE_HANDLER || doubt == CAUSE_BLOCKED;
    Cond when = summary->has_target_attribute && !graph->solver->round->is_blind && !is_probe
                    ? cond_trusted(&run->when, GRADE_DOUBTED)
                    : run->when;
    when = cond_within(&when, worlds_failing(&slice->worlds, use, baseline | excess));
    add_harm(needs, &(Harm){when, when});
    add_reason(graph, needs, (Reason){features, false, use});
}

static void need_own(CallGraph *graph, const CallNode *node) {
    Solver *solver = graph->solver;
    ProjectFunction *function = node->symbol->function;
    const FunctionSummary *summary = function->summary;
    Needs *needs = &graph->needs[node->number];
    function->is_entered = true;
    EACH (run, node->uses) {
        need_use(graph, node, run);
    }
    needs->own = features_required(function->unit->arch->features, needs->used | needs->own);
    FeatureSet features = node->is_under_handler ? 0 : compiler_may_use(function);
    add_harm(needs, &(Harm){NEVER, cond_sure(worlds_lacking(&solver->slice.worlds, features))});
    add_reason(graph, needs, (Reason){features, true});
    if (summary->unreadable) {
        const char *reason =
            format(solver->arena, "%s may need more: %s", summary->name, summary->unreadable);
        CauseKind kind =
            summary->is_machine_code || summary->has_assembly ? CAUSE_UNREADABLE : CAUSE_NO_CODE;
        needs->is_unread = true;
        add_harm(needs,
                 &(Harm){NEVER, cond_graded(ALL_WORLDS, GRADE_DOUBTED,
                                            solver_cause(solver, kind, reason, summary->span))});
    }
}

/* A kernel passes on all that it needs, but not past the last caller, nor what the assembly that it
 * calls needs beyond its allowance. */
static bool is_for_callers(const CallGraph *graph, const Link *link, const Harm *harm,
                           FeatureSet missing) {
    const CallNode *from = link->from;
    const ProjectFunction *caller = from->symbol->function;
    const Needs *callee = &graph->needs[link->to->number];
    bool fails = from->reach.at[GRADE_DOUBTED] & harm->by_flags.at[GRADE_DOUBTED];
    if (is_kernel(from)) {
        bool is_capped = link->to->symbol->function->summary->is_machine_code &&
                         missing & callee->used & ~graph->needs[from->number].assured &&
                         caller->summary->kind == SUMMARY_FUNCTION;
        return !fails || callee->is_unread || (!from->is_root && !is_capped);
    }
    /* A built file does not say which functions are kernels, but one that needs as much is. */
    if (caller->summary->is_built && !(missing & ~graph->needs[from->number].own) && missing) {
        return !from->is_root || !fails;
    }
    /* Once some caller tests for what a function lacks, testing is the callers' job. */
    const Symbol *owner =
        link->mention ? graph->solver->slice.mentions.items[link->mention - 1].owner : from->symbol;
    FeatureSet wanted = missing & callee->used ? missing & callee->used : missing;
    return fails && !from->is_root && owner == from->symbol &&
           wanted & graph->ever_tested[caller->number];
}

static bool pass_up(CallGraph *graph, Link *link) {
    const Needs *callee = &graph->needs[link->to->number];
    if (!link->from->symbol || link->kind == LINK_ROOT ||
        (!callee->enabled && !callee->is_unread)) {
        return false;
    }
    Harm harm = harm_when(&callee->harm, &link->when);
    FeatureSet missing = callee->enabled & ~proved_within(graph, link->from, &link->when);
    bool is_guarded_here = !cond_worlds(&harm.by_flags) && link->from->entered == ALL_WORLDS;
    if (!link->is_passed_up && ((!missing && !callee->is_unread) || is_guarded_here ||
                                !is_for_callers(graph, link, &harm, missing))) {
        return false;
    }
    link->is_passed_up = true;
    Needs *needs = &graph->needs[link->from->number];
    bool is_changed = add_harm(needs, &harm) || callee->is_unread > needs->is_unread;
    needs->is_unread |= callee->is_unread;
    is_changed |= add_reason(graph, needs, (Reason){missing & callee->used, false, .link = link});
    is_changed |= add_reason(graph, needs, (Reason){missing, true, .link = link});
    return is_changed;
}

static bool pass_features(CallGraph *graph, Link *link) {
    ProjectFunction *caller = link->from->symbol ? link->from->symbol->function : NULL;
    const ProjectFunction *callee = link->to->symbol->function;
    if (!caller || caller->unit != callee->unit || !(callee->reach & ~caller->reach)) {
        return false;
    }
    FeatureSet proved = proved_within(graph, link->from, &link->when);
    proved |= proved ? caller->unit->arch->universal : 0;
    FeatureSet more = callee->reach & ~proved & ~caller->reach;
    caller->reach |= more;
    return more != 0;
}

static void reset_functions(const Program *program) {
    EACH (each, program->functions) {
        ProjectFunction *function = *each;
        function->is_entered = function->is_doubted = false;
        function->reach = function->tested = 0;
        for (size_t index = 0; index < function->summary->uses.count; index++) {
            function->excess[index] = 0;
            function->reach |= function->summary->uses.items[index].features;
        }
    }
}

void needs_solve(CallGraph *graph) {
    const Program *program = graph->solver->slice.program;
    reset_functions(program);
    list_nodes(graph);
    graph->needs = NEW_ARRAY(graph->arena, Needs, graph->nodes.count);
    graph->ever_tested = NEW_ARRAY(graph->arena, FeatureSet, program->functions.count);
    find_nodes_below_kernels(graph);
    doubt_stores(graph);
    settle(graph, spread_reach, true);
    EACH (each, graph->nodes) {
        const ProjectFunction *function = (*each)->symbol ? (*each)->symbol->function : NULL;
        if (function) {
            bool is_open = (*each)->is_root ||
                           (function->summary->is_exported && !function->summary->is_machine_code);
            graph->needs[(*each)->number].assured = is_open ? function->ceiling : ALL_FEATURES;
        }
    }
    settle(graph, assure, true);
    /* The first pass reaches every function, and the second all its nodes. */
    settle(graph, note_tested, true);
    settle(graph, note_tested, true);
    EACH (each, graph->nodes) {
        if ((*each)->symbol && cond_worlds(&(*each)->reach)) {
            need_own(graph, *each);
        }
    }
    settle(graph, pass_up, false);
    settle(graph, pass_features, false);
}
