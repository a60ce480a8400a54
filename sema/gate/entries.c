#include "sema/gate/entries.h"

#include "support/text.h"

enum { LONGEST_CHAIN = 16 };

/* How one link comes out. */
typedef struct {
    const Link *link;
    EntryVerdict verdict;
    Chance chance;
    Harm harm;
} Outcome;

/* All the links from one place to one callee. */
typedef struct {
    Mention mention;
    Span span;
    Outcome stored, other; /* the worst of each */
    bool has_pointer_call;
} Site;

typedef struct {
    Solver *solver;
    Project *project;
    Map sites;
    LIST(Site *) order;
} Judging;

static const char *name_of(const Activation *activation) {
    return activation->function->summary->name;
}

static Span span_of(const Solver *solver, const Link *link) {
    const Reference *reference = solver->explorer->mentions.items[link->mention].reference;
    return reference ? reference->span : link->to->function->summary->span;
}

static void add_note(Arena *arena, DispatchEntry *entry, Span span, const char *message) {
    EACH (note, entry->chain) {
        if (equal(note->message, message)) {
            return;
        }
    }
    PUSH(arena, entry->chain, (Note){span, message});
}

static const Reason *reason_for(const Solver *solver, const Activation *activation,
                                FeatureSet feature, bool is_only_flags) {
    EACH (reason, solver->needs[activation->number].reasons) {
        if (reason->features & feature && (is_only_flags || !reason->is_only_flags)) {
            return reason;
        }
    }
    return NULL;
}

static const char *link_phrase(Arena *arena, const Link *link) {
    bool is_call = link->kind == LINK_CALL || link->kind == LINK_POINTER_CALL;
    bool is_table = link->from->function->summary->kind != SUMMARY_FUNCTION;
    return format(arena, "%s %s %s", name_of(link->from),
                  is_call    ? "calls"
                  : is_table ? "holds"
                             : "hands on",
                  name_of(link->to));
}

/* Follows the callee down to what needs the feature. A long chain loses its middle. */
static void note_callees(Judging *judging, DispatchEntry *entry, const Activation *activation,
                         const Feature *feature) {
    Arena *arena = judging->project->arena;
    const Solver *solver = judging->solver;
    const Reason *reason =
        reason_for(solver, activation, feature_bit(feature), entry->is_only_flags);
    size_t longest = solver->explorer->activations.count;
    for (size_t length = 0; reason && reason->link && length < longest; length++) {
        if (length < LONGEST_CHAIN) {
            add_note(arena, entry, span_of(solver, reason->link), link_phrase(arena, reason->link));
        }
        activation = reason->link->to;
        reason = reason_for(solver, activation, feature_bit(feature), entry->is_only_flags);
    }
    if (reason && reason->use) {
        entry->intrinsic = entry->intrinsic ? entry->intrinsic : reason->use->intrinsic;
        add_note(arena, entry, reason->use->span,
                 format(arena, "%s %s %s, which needs %s", name_of(activation),
                        reason->use->is_instruction ? "runs" : "calls", reason->use->intrinsic,
                        feature->name));
    } else {
        add_note(arena, entry, activation->function->summary->span,
                 format(arena, "%s is compiled with %s", name_of(activation), feature->name));
    }
}

static const Link *failing_caller(Solver *solver, const Activation *activation, Cond failing) {
    Logic *logic = &solver->explorer->values.logic;
    EACH (link, activation->callers) {
        Chance chance = chance_of_both(solver->explorer, (*link)->from->reach, (*link)->chance);
        if (cond_and(logic, chance.maybe, failing) != NEVER) {
            return *link;
        }
    }
    return NULL;
}

static void note_callers(Judging *judging, DispatchEntry *entry, const Activation *activation,
                         Cond failing) {
    Arena *arena = judging->project->arena;
    for (unsigned length = 0; length < LONGEST_CHAIN && activation->function; length++) {
        const Link *link = failing_caller(judging->solver, activation, failing);
        if (!link) {
            return;
        }
        add_note(arena, entry, span_of(judging->solver, link),
                 link->from->function
                     ? format(arena, "%s, also without a test", link_phrase(arena, link))
                     : format(arena, "%s runs when the program starts, on every CPU",
                              name_of(activation)));
        activation = link->from;
    }
}

static void explain_fault(Judging *judging, DispatchEntry *entry, const Outcome *outcome) {
    Solver *solver = judging->solver;
    const Link *link = outcome->link;
    const Needs *needs = &solver->needs[link->to->number];
    const FeatureTable *table = solver->explorer->program->arch->features;
    entry->missing = features_unproved(solver, needs->used, outcome->harm.by_use);
    entry->is_only_flags = outcome->harm.by_use == NEVER;
    if (entry->is_only_flags) {
        entry->missing = features_essential(
            table, features_unproved(solver, needs->enabled, outcome->harm.by_flags));
    }
    /* Each CPU that fails may lack a different one. */
    entry->missing = entry->missing ? entry->missing : needs->enabled;
    EACH_FEATURE (feature, table, features_essential(table, entry->missing)) {
        note_callees(judging, entry, link->to, feature);
    }
    if (link->kind == LINK_POINTER_CALL && link->from->function != entry->function) {
        add_note(judging->project->arena, entry, link->from->function->summary->span,
                 format(judging->project->arena, "%s through a pointer",
                        link_phrase(judging->project->arena, link)));
    }
    note_callers(judging, entry, link->from, outcome->harm.by_flags);
}

static void explain_doubt(Judging *judging, DispatchEntry *entry, uint32_t number) {
    Arena *arena = judging->project->arena;
    const Doubt *doubt = &judging->solver->explorer->doubts.items[number];
    entry->reason = copy_string(arena, doubt->reason);
    entry->remedy = copy_string(arena, doubt->remedy);
    if (doubt->span.file) {
        add_note(arena, entry, doubt->span, "this could not be read");
    }
}

static void add_entry(Judging *judging, const Site *site) {
    /* A pointer that is stored without a test is safe if each call through it has one. */
    bool is_store_excused = site->has_pointer_call && site->other.verdict == ENTRY_PROVED;
    bool is_store =
        !site->other.link || (site->stored.verdict > site->other.verdict && !is_store_excused);
    const Outcome *outcome = is_store ? &site->stored : &site->other;
    const Link *link = outcome->link;
    DispatchEntry entry = {outcome->verdict,
                           link->kind == LINK_CALL    ? ENTRY_CALL
                           : link->kind == LINK_START ? ENTRY_START
                                                      : ENTRY_ADDRESS,
                           site->mention.function ? site->mention.function : link->to->function,
                           site->span,
                           name_of(link->to),
                           .tested = features_proved_by(judging->solver, outcome->chance.maybe)};
    entry.target = link->to->function;
    entry.needs = judging->solver->needs[link->to->number].used;
    if (entry.verdict == ENTRY_UNGUARDED) {
        explain_fault(judging, &entry, outcome);
    } else if (entry.verdict == ENTRY_UNVERIFIED) {
        const Needs *needs = &judging->solver->needs[link->to->number];
        entry.missing = features_unproved(
            judging->solver, needs->used ? needs->used : needs->enabled, outcome->harm.maybe);
        explain_doubt(judging, &entry, outcome->harm.doubt);
    }
    PUSH(judging->project->arena, judging->project->entries, entry);
}

static const char *site_key(Arena *arena, Span span, const char *callee) {
    return format(arena, "%s:%u:%u:%s", span.file, span.line, span.column, callee);
}

static bool is_worse(const Outcome *outcome, const Outcome *known) {
    return !known->link || outcome->verdict > known->verdict ||
           (outcome->harm.by_use != NEVER && known->harm.by_use == NEVER);
}

static void judge_link(Judging *judging, const Link *link) {
    Solver *solver = judging->solver;
    Explorer *explorer = solver->explorer;
    const Activation *from = link->from;
    if (link->is_passed_up || solver->needs[link->to->number].harm.maybe == NEVER) {
        return;
    }
    Outcome outcome = {link, .chance = chance_of_both(explorer, from->reach, link->chance)};
    /* Only outside code reads this table, and it may well test first. */
    if (from->function && from->is_root && !from->arguments &&
        from->function->summary->kind != SUMMARY_FUNCTION) {
        outcome.chance = (Chance){NEVER, outcome.chance.maybe, DOUBT_UNSEEN_CALLER};
    }
    outcome.harm = link_harm(solver, link, outcome.chance);
    outcome.verdict = outcome.harm.by_flags ? ENTRY_UNGUARDED
                      : outcome.harm.maybe  ? ENTRY_UNVERIFIED
                                            : ENTRY_PROVED;
    Span span = span_of(solver, link);
    const char *callee = link->to->function->summary->symbol;
    /* Without source lines, all of a built file has one span. */
    if (from->function && from->function->summary->is_built) {
        callee = format(&explorer->scratch, "%s %s", callee, from->function->summary->symbol);
    }
    const char *key = site_key(&explorer->scratch, span, callee);
    Site *site = map_get(&judging->sites, key);
    if (!site) {
        site = NEW(&explorer->scratch, Site);
        *site = (Site){explorer->mentions.items[link->mention], span};
        map_put(&explorer->scratch, &judging->sites, key, site);
        PUSH(&explorer->scratch, judging->order, site);
    }
    site->has_pointer_call |= link->kind == LINK_POINTER_CALL;
    Outcome *worst = link->kind == LINK_STORE ? &site->stored : &site->other;
    *worst = is_worse(&outcome, worst) ? outcome : *worst;
}

/* An instruction or an intrinsic that its own function guards is an entry too. */
static void judge_use(Judging *judging, const Activation *activation, const UseRun *run) {
    Solver *solver = judging->solver;
    Explorer *explorer = solver->explorer;
    const ProjectFunction *function = activation->function;
    const FeatureUse *use = &function->summary->uses.items[run->index];
    FeatureSet needs = use_needs(judging->project, function, use);
    if (!needs || function->excess[run->index]) {
        return;
    }
    Cond unproved = use_unproved(solver, use, function->unit->baseline);
    bool is_proved = cond_and(&explorer->values.logic, run->chance.maybe, unproved) == NEVER;
    bool is_last_word = activation->is_root && !function->is_dispatched;
    const char *key = site_key(&explorer->scratch, use->span, use->where ? use->where : " ");
    if ((!is_proved && !is_last_word) || map_get(&judging->sites, key)) {
        return;
    }
    map_put(&explorer->scratch, &judging->sites, key, use);
    DispatchEntry entry = {is_proved ? ENTRY_PROVED : ENTRY_UNVERIFIED,
                           ENTRY_USE,
                           function,
                           use->span,
                           use_phrase(judging->project->arena, function, use),
                           .missing = is_proved ? 0 : needs};
    if (!is_proved) {
        explain_doubt(judging, &entry,
                      chance_of_both(explorer, activation->reach, run->chance).doubt);
    }
    PUSH(judging->project->arena, judging->project->entries, entry);
}

/* Code that could not be read is counted even if nothing in the run calls it. */
static void judge_unreadable(Judging *judging, const Activation *activation) {
    const ProjectFunction *function = activation->function;
    const Needs *needs = &judging->solver->needs[activation->number];
    bool is_unread =
        function->summary->unreadable || (is_kernel(activation) && needs->harm.maybe == ALWAYS &&
                                          needs->harm.doubt && needs->harm.by_flags != ALWAYS);
    if (activation->is_root && is_unread) {
        DispatchEntry entry = {ENTRY_UNVERIFIED, ENTRY_USE, function, function->summary->span,
                               name_of(activation)};
        explain_doubt(judging, &entry, needs->harm.doubt);
        PUSH(judging->project->arena, judging->project->entries, entry);
    }
}

void entries_judge(Solver *solver, Project *project) {
    Judging judging = {solver, project};
    EACH (each, solver->explorer->activations) {
        const Activation *activation = *each;
        if (activation->reach.maybe == NEVER) {
            continue;
        }
        EACH (link, activation->links) {
            judge_link(&judging, *link);
        }
        EACH (run, activation->uses) {
            judge_use(&judging, activation, run);
        }
        if (activation->function) {
            judge_unreadable(&judging, activation);
        }
    }
    EACH (site, judging.order) {
        add_entry(&judging, *site);
    }
}
