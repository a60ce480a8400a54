#include "sema/solver/explore.h"

#include "sema/solver/frame.h"

static void drain(Solver *solver) {
    Round *round = solver->round;
    for (size_t next = 0; next < round->queue.count && !solver->is_exhausted; next++) {
        Activation *activation = round->queue.items[next];
        activation->is_queued = false;
        run_activation(solver, activation);
        solver->is_exhausted |= !round->is_blind && solver->values.work > solver->budget;
    }
    round->queue.count = 0;
}

typedef struct {
    Solver *solver;
    bool *is_reached; /* by references, from a root */
    bool *is_root;
} Rooting;

static void mark_reached(Rooting *rooting, ProjectFunction *first) {
    Arena arena = {0};
    FunctionList pending = {0};
    rooting->is_reached[first->number] = true;
    PUSH(&arena, pending, first);
    while (pending.count) {
        const ProjectFunction *function = pending.items[--pending.count];
        for (size_t index = 0; index < function->summary->references.count; index++) {
            EACH (target, *function->targets[index]) {
                if (!rooting->is_reached[(*target)->number]) {
                    rooting->is_reached[(*target)->number] = true;
                    PUSH(&arena, pending, *target);
                }
            }
        }
    }
    arena_close(&arena);
}

static void add_root(Rooting *rooting, Symbol *symbol, Grade grade, CauseKind why) {
    Round *round = rooting->solver->round;
    rooting->is_root[symbol->function->number] = true;
    mark_reached(rooting, symbol->function);
    PUSH(&round->arena, round->roots,
         (Root){symbol, grade,
                grade == GRADE_SURE ? 0 : symbol_cause(rooting->solver, why, symbol)});
}

static bool is_open(const FunctionSummary *summary) {
    return summary->is_exported;
}

static void add_open_root(Rooting *rooting, Symbol *symbol) {
    const FunctionSummary *summary = symbol->function->summary;
    if (summary->kind != SUMMARY_FUNCTION) {
        add_root(rooting, symbol, GRADE_DOUBTED, CAUSE_UNSEEN_READER);
    } else {
        /* A built file may lead to it in a way that was not found. */
        add_root(rooting, symbol,
                 summary->is_built && !is_open(summary) ? GRADE_DOUBTED : GRADE_SURE,
                 CAUSE_NO_CALLER);
    }
}

/* A table that nothing in the run reads does not speak for an exported function. */
static bool has_caller(const ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    EACH (user, function->users) {
        if ((*user)->summary->kind == SUMMARY_FUNCTION || (*user)->users.count) {
            return true;
        }
    }
    return function->users.count &&
           (!summary->is_exported || summary->is_machine_code || function->is_dispatched);
}

/* What nothing names comes first, and then one of each cycle that nothing else leads to. */
static void find_roots(Rooting *rooting) {
    const Slice *slice = &rooting->solver->slice;
    for (unsigned pass = 0; pass < 2; pass++) {
        EACH (each, slice->program->functions) {
            ProjectFunction *function = *each;
            const FunctionSummary *summary = function->summary;
            Symbol *symbol = symbol_of(slice, function);
            bool may_be_called = is_open(summary) || summary->is_machine_code;
            if (function->is_duplicate || !symbol_is_relevant(symbol)) {
                continue;
            }
            if (!pass && summary->runs_at_start) {
                mark_reached(rooting, function);
            } else if (!pass && (symbol->is_main || summary->is_ifunc ||
                                 summary->is_multiversioned || summary->runs_at_exit)) {
                add_root(rooting, symbol, GRADE_SURE, CAUSE_NONE);
            } else if (may_be_called &&
                       (pass ? !rooting->is_reached[function->number] : !has_caller(function))) {
                add_open_root(rooting, symbol);
            }
        }
    }
}

static bool has_dead_entry(const Solver *solver, const Symbol *symbol) {
    const ProjectFunction *function = symbol->function;
    for (size_t index = 0; index < function->summary->references.count; index++) {
        EACH (target, *function->targets[index]) {
            if (symbol_leads(symbol_of(&solver->slice, *target)) && *target != function &&
                !solver->round->is_mentioned[symbol->first_mention + index]) {
                return true;
            }
        }
    }
    return symbol->has_own_needs && !symbol->is_activated;
}

/* That the run's own callers never get to an entry does not show that no caller does. */
static bool add_assumed_roots(Rooting *rooting) {
    Solver *solver = rooting->solver;
    size_t count = solver->round->roots.count;
    EACH (each, solver->slice.program->functions) {
        const FunctionSummary *summary = (*each)->summary;
        Symbol *symbol = symbol_of(&solver->slice, *each);
        if (summary->is_exported && summary->kind != SUMMARY_CONSTANT && !(*each)->is_duplicate &&
            !(*each)->is_dispatched && !rooting->is_root[(*each)->number] &&
            has_dead_entry(solver, symbol)) {
            add_root(rooting, symbol, GRADE_ASSUMED,
                     summary->kind == SUMMARY_FUNCTION ? CAUSE_NO_LIVE_CALLER
                                                       : CAUSE_UNSEEN_READER);
        }
    }
    return solver->round->roots.count > count;
}

void round_run(Solver *solver, Round *round, bool is_blind) {
    Slice *slice = &solver->slice;
    *round = (Round){.is_blind = is_blind};
    solver->round = round;
    solver->round_bytes = 0;
    slice_update(slice);
    EACH (symbol, slice->symbols) {
        (*symbol)->context_count = 0;
        (*symbol)->work_in_place = 0;
        (*symbol)->is_activated = (*symbol)->region.is_lost = false;
    }
    solver->values.work += slice->mentions.count / 8;
    round->is_mentioned = NEW_ARRAY(&round->arena, bool, slice->mentions.count + 1);
    round->is_looked_up = NEW_ARRAY(&round->arena, bool, slice->mentions.count + 1);
    size_t count = slice->program->functions.count;
    Rooting rooting = {solver, NEW_ARRAY(&round->arena, bool, count),
                       NEW_ARRAY(&round->arena, bool, count)};
    find_roots(&rooting);
    round->start = NEW(&round->arena, Activation);
    round->start->reach = cond_sure(ALL_WORLDS);
    do {
        solver_enqueue(solver, round->start);
        drain(solver);
    } while (!solver->is_exhausted && add_assumed_roots(&rooting));
}

void round_close(Solver *solver) {
    EACH (region, solver->round->regions) {
        (*region)->contents = NULL;
    }
    arena_close(&solver->round->arena);
    solver->round = NULL;
}
