#include "sema/solver/explain.h"

#include "sema/solver/code.h"
#include "support/text.h"

enum { LONGEST_CHAIN = 6, FARTHEST_TEST = 8, MOST_TESTS = 4 };

#define ASSUMES_TRUTH "the system tells the truth about the CPU"
#define ASSUMES_NO_WRITES "code outside the run does not write the variables that keep the answers"
#define ASSUMES_NO_CALLS "code outside the run does not call this function directly"
#define ASSUMES_PROBE "the compiler keeps the instruction of a probe for SIGILL"
#define ASSUMES_RETURNED "the flags in a caller's struct are those that the library put there"
#define ASSUMES_FORCED "a user who forces a feature on has it"

typedef struct {
    CallGraph *graph;
    Arena *arena;
    DispatchEntry *entry;
} Telling;

static const char *name_of(const CallNode *node) {
    return node->symbol->function->summary->name;
}

Span link_span(const CallGraph *graph, const Link *link) {
    return link->mention ? graph->solver->slice.mentions.items[link->mention - 1].reference->span
                         : link->to->symbol->function->summary->span;
}

static void add_note(const Telling *telling, Span span, const char *message) {
    EACH (note, telling->entry->chain) {
        if (equal(note->message, message)) {
            return;
        }
    }
    PUSH(telling->arena, telling->entry->chain, (Note){span, message});
}

static const Reason *reason_for(const Telling *telling, const CallNode *node, FeatureSet feature) {
    EACH (reason, telling->graph->needs[node->number].reasons) {
        if (reason->features & feature &&
            (telling->entry->is_only_flags || !reason->is_only_flags)) {
            return reason;
        }
    }
    return NULL;
}

static const char *link_phrase(Arena *arena, const Link *link) {
    bool is_call = link->kind == LINK_CALL || link->kind == LINK_POINTER_CALL;
    bool is_table = !symbol_is(link->from->symbol, SUMMARY_FUNCTION);
    return format(arena, "%s %s %s", name_of(link->from),
                  is_call    ? "calls"
                  : is_table ? "holds"
                             : "hands on",
                  name_of(link->to));
}

/* Follows the callee down to what needs the feature. A long chain loses its middle. */
static void note_callees(const Telling *telling, const CallNode *node, const Feature *feature) {
    Arena *arena = telling->arena;
    const Reason *reason = reason_for(telling, node, feature_bit(feature));
    for (size_t length = 0; reason && reason->link && length < telling->graph->nodes.count;
         length++) {
        if (length < LONGEST_CHAIN) {
            add_note(telling, link_span(telling->graph, reason->link),
                     link_phrase(arena, reason->link));
        }
        node = reason->link->to;
        reason = reason_for(telling, node, feature_bit(feature));
    }
    if (reason && reason->use) {
        DispatchEntry *entry = telling->entry;
        entry->intrinsic = entry->intrinsic ? entry->intrinsic : reason->use->intrinsic;
        add_note(telling, reason->use->span,
                 format(arena, "%s %s %s, which needs %s", name_of(node),
                        reason->use->is_instruction ? "runs" : "calls", reason->use->intrinsic,
                        feature->name));
    } else {
        add_note(telling, node->symbol->function->summary->span,
                 format(arena, "%s is compiled with %s", name_of(node), feature->name));
    }
}

static const Link *failing_caller(const CallNode *node, Worlds failing) {
    const Link *found = NULL;
    EACH (link, node->callers) {
        Cond reached = reach_within((*link)->from, &(*link)->when);
        if (reached.at[GRADE_COLD] & failing) {
            return *link;
        }
        found = !found && reached.at[GRADE_DOUBTED] & failing ? *link : found;
    }
    return found;
}

static void note_callers(const Telling *telling, const CallNode *node, Worlds failing) {
    for (unsigned length = 0; length < LONGEST_CHAIN && node->symbol; length++) {
        const Link *link = failing_caller(node, failing);
        if (!link || link->kind == LINK_ROOT) {
            return;
        }
        add_note(telling, link_span(telling->graph, link),
                 link->from->symbol
                     ? format(telling->arena, "%s, also without a test",
                              link_phrase(telling->arena, link))
                     : format(telling->arena, "%s runs when the program starts, on every CPU",
                              name_of(node)));
        node = link->from;
    }
}

/* Those of the features that some of the worlds lack. */
static FeatureSet lacked_in(const Telling *telling, FeatureSet features, Worlds worlds) {
    const WorldTable *table = &telling->graph->solver->slice.worlds;
    FeatureSet lacked = 0;
    for (unsigned world = 0; world < table->count; world++) {
        lacked |= worlds >> world & 1 ? table->lacks[world] : 0;
    }
    return features & lacked ? features & lacked : features;
}

static void explain_fault(const Telling *telling, const Outcome *outcome) {
    CallGraph *graph = telling->graph;
    DispatchEntry *entry = telling->entry;
    const Link *link = outcome->link;
    const Needs *needs = &graph->needs[link->to->number];
    const FeatureTable *table = graph->solver->slice.worlds.features;
    Worlds failing = sure_worlds(graph, &outcome->harm.by_flags);
    entry->is_only_flags = !sure_worlds(graph, &outcome->harm.by_use);
    entry->missing =
        entry->is_only_flags
            ? features_essential(table, lacked_in(telling, needs->enabled, failing))
            : lacked_in(telling, needs->used, sure_worlds(graph, &outcome->harm.by_use));
    EACH_FEATURE (feature, table, features_essential(table, entry->missing)) {
        note_callees(telling, link->to, feature);
    }
    if (link->kind == LINK_POINTER_CALL && link->from->symbol &&
        link->from->symbol->function != entry->function) {
        add_note(telling, link->from->symbol->function->summary->span,
                 format(telling->arena, "%s through a pointer", link_phrase(telling->arena, link)));
    }
    note_callers(telling, link->from, failing);
}

static void explain_doubt(const Telling *telling, const Outcome *outcome) {
    DispatchEntry *entry = telling->entry;
    const Cause *cause = cause_at(&telling->graph->solver->causes, outcome->cause);
    entry->missing = lacked_in(telling, entry->needs, cond_worlds(&outcome->harm.by_flags));
    entry->reason = cause_reason(telling->arena, cause);
    entry->remedy = cause_remedy(telling->arena, cause);
    entry->cause = cause->span;
    if (cause->span.file) {
        add_note(telling, cause->span, "this could not be read");
    }
}

/* The block in which the function names references[index], or runs uses[index]. */
static uint32_t block_naming(const Code *code, SsaOpcode opcode, uint32_t index) {
    for (SsaValue at = 0; at < code->body->instructions.count; at++) {
        if (ssa_at(code->body, at)->opcode == opcode && ssa_at(code->body, at)->a == index) {
            return code->graph.block_of[at];
        }
    }
    return NO_BLOCK;
}

/* The guards that lie on every way to the block, or else all that keep those worlds from something.
 * Returns the worlds that they account for. */
static Worlds add_tests(const Telling *telling, const Symbol *symbol, uint32_t block, Worlds wanted,
                        bool must_dominate) {
    const Code *code = symbol->code;
    const WorldTable *table = &telling->graph->solver->slice.worlds;
    Worlds found = 0;
    for (size_t index = 0; code && index < code->guards.count; index++) {
        const Guard *guard = &code->guards.items[index];
        const SsaInstruction *test = ssa_at(code->body, guard->instruction);
        if (!(guard->excluded & wanted & ~found) || telling->entry->tests.count == MOST_TESTS ||
            (must_dominate && (block == NO_BLOCK || guard->successor == NO_BLOCK ||
                               !graph_dominates(&code->graph, guard->successor, block)))) {
            continue;
        }
        Span span = symbol->function->summary->span;
        if (test->line) {
            span = (Span){span.file, test->line, test->column, test->line, test->column};
        }
        found |= guard->excluded & wanted;
        /* An index rules out other worlds for each item. */
        Worlds excluded = guard->excluded & (guard->excluded & WORLD_BEST ? wanted : ALL_WORLDS);
        PUSH(
            telling->arena, telling->entry->tests,
            (EntryTest){span, features_essential(table->features, worlds_prove(table, ~excluded))});
    }
    return found;
}

static Worlds add_tests_of_link(const Telling *telling, const Link *link, Worlds wanted,
                                bool must_dominate) {
    const Slice *slice = &telling->graph->solver->slice;
    const Symbol *owner = link->mention ? slice->mentions.items[link->mention - 1].owner : NULL;
    Worlds found = 0;
    if (owner && owner->code) {
        found =
            add_tests(telling, owner,
                      block_naming(owner->code, SSA_ADDRESS, link->mention - owner->first_mention),
                      wanted, must_dominate);
    }
    if (!must_dominate && link->from->symbol && link->from->symbol != owner) {
        found |= add_tests(telling, link->from->symbol, NO_BLOCK, wanted & ~found, false);
    }
    return found;
}

/* Goes up the callers until the worlds that lack the features are accounted for. */
static void explain_proof(const Telling *telling, const Outcome *outcome, Worlds wanted) {
    DispatchEntry *entry = telling->entry;
    bool reads_answers = false, rests_on_callers = false;
    bool is_probed = wanted & telling->graph->solver->round->probed_by_compiler;
    for (unsigned pass = 0; pass < 2; pass++) {
        const Link *link = outcome->link;
        const CallNode *node = outcome->node;
        if (!link) {
            wanted &= ~add_tests(telling, node->symbol, NO_BLOCK, wanted, false);
        }
        for (unsigned length = 0; length < FARTHEST_TEST && wanted && node->symbol; length++) {
            wanted &= link ? ~add_tests_of_link(telling, link, wanted, !pass) : ALL_WORLDS;
            reads_answers |= node->reads_answers;
            rests_on_callers |= wanted & ~cond_worlds(&node->reach) && !node->is_root &&
                                node->symbol->function->summary->is_exported;
            if (!node->callers.count) {
                break;
            }
            link = node->callers.items[0];
            node = link->from;
        }
    }
    if (entry->verdict != ENTRY_PROVED) {
        return;
    }
    bool is_in_other_row =
        cause_at(&telling->graph->solver->causes, outcome->cause)->kind == CAUSE_OTHER_ROW;
    const char *assumptions[] = {
        ASSUMES_TRUTH,
        reads_answers || outcome->node->reads_answers ? ASSUMES_NO_WRITES : NULL,
        rests_on_callers || is_in_other_row ? ASSUMES_NO_CALLS : NULL,
        outcome->cause && !is_in_other_row ? ASSUMES_FORCED : NULL,
        is_probed ? ASSUMES_PROBE : NULL,
        telling->graph->solver->has_used_round_trip && outcome->link ? ASSUMES_RETURNED : NULL};
    for (size_t index = 0; index < COUNT_OF(assumptions); index++) {
        if (assumptions[index]) {
            PUSH(telling->arena, entry->assumptions, assumptions[index]);
        }
    }
}

void entry_explain(CallGraph *graph, Arena *arena, DispatchEntry *entry, const Outcome *outcome) {
    Telling telling = {graph, arena, entry};
    WorldTable *table = &graph->solver->slice.worlds;
    Worlds reached = outcome->reached.at[GRADE_DOUBTED];
    entry->tested = worlds_affirm(table, reached);
    entry->excluded = worlds_exclude(table, cond_worlds(&outcome->reached));
    if (entry->verdict == ENTRY_UNGUARDED) {
        explain_fault(&telling, outcome);
    } else if (entry->verdict == ENTRY_UNVERIFIED) {
        explain_doubt(&telling, outcome);
    }
    explain_proof(
        &telling, outcome,
        worlds_lacking(table, entry->verdict == ENTRY_PROVED ? entry->needs : entry->tested) &
            ~reached);
}
