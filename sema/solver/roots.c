#include "sema/solver/roots.h"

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
    /* A stripped file may have hundreds of such functions, which are then one finding. */
    CauseId cause = why == CAUSE_NO_CALLER ? solver_cause(rooting->solver, why, "", (Span){0})
                                           : symbol_cause(rooting->solver, why, symbol);
    PUSH(&round->arena, round->roots, (Root){symbol, grade, grade == GRADE_SURE ? 0 : cause});
}

static void add_open_root(Rooting *rooting, Symbol *symbol) {
    const FunctionSummary *summary = symbol->function->summary;
    if (summary->kind != SUMMARY_FUNCTION) {
        add_root(rooting, symbol, GRADE_DOUBTED, CAUSE_UNSEEN_READER);
    } else {
        /* A built file may lead to it in a way that was not found. */
        add_root(rooting, symbol,
                 summary->is_built && !summary->is_exported ? GRADE_DOUBTED : GRADE_SURE,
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

static bool may_be_called(const Rooting *rooting, const ProjectFunction *function) {
    return !function->is_duplicate &&
           (is_open_to_outside(&rooting->solver->slice, function) ||
            function->summary->is_machine_code) &&
           symbol_is_relevant(symbol_of(&rooting->solver->slice, function));
}

typedef struct {
    ProjectFunction *function;
    size_t next_user;
} UserWalk;

/* Adds the function after all that lead to it and are not yet listed. */
static void list_after_users(const Rooting *rooting, Arena *arena, ProjectFunction *first,
                             bool *is_listed, FunctionList *order) {
    LIST(UserWalk) stack = {0};
    is_listed[first->number] = true;
    PUSH(arena, stack, (UserWalk){first});
    while (stack.count) {
        UserWalk *top = &LAST(stack);
        if (top->next_user == top->function->users.count) {
            PUSH(arena, *order, top->function);
            stack.count--;
            continue;
        }
        ProjectFunction *user = top->function->users.items[top->next_user++];
        if (!is_listed[user->number] && !rooting->is_reached[user->number]) {
            is_listed[user->number] = true;
            PUSH(arena, stack, (UserWalk){user});
        }
    }
}

/* Kosaraju's algorithm: each strongly connected component comes before those that lead to it. */
static FunctionList *list_components(const Rooting *rooting, Arena *arena, size_t *count) {
    const FunctionList functions = rooting->solver->slice.program->functions;
    bool *is_pending = NEW_ARRAY(arena, bool, functions.count);
    FunctionList order = {0};
    EACH (function, functions) {
        size_t number = (*function)->number;
        if (!is_pending[number] && !rooting->is_reached[number] &&
            may_be_called(rooting, *function)) {
            list_after_users(rooting, arena, *function, is_pending, &order);
        }
    }
    FunctionList *components = NEW_ARRAY(arena, FunctionList, order.count + 1);
    while (order.count) {
        ProjectFunction *first = order.items[--order.count];
        if (!is_pending[first->number]) {
            continue;
        }
        FunctionList *members = &components[(*count)++];
        is_pending[first->number] = false;
        PUSH(arena, *members, first);
        for (size_t next = 0; next < members->count; next++) {
            const ProjectFunction *member = members->items[next];
            for (size_t index = 0; index < member->summary->references.count; index++) {
                EACH (target, *member->targets[index]) {
                    if (is_pending[(*target)->number]) {
                        is_pending[(*target)->number] = false;
                        PUSH(arena, *members, *target);
                    }
                }
            }
        }
    }
    return components;
}

/* A cycle that nothing else leads to is entered by its exported functions, or else by any one. */
static void add_roots_of_cycles(Rooting *rooting) {
    const Slice *slice = &rooting->solver->slice;
    Arena arena = {0};
    size_t count = 0;
    const FunctionList *components = list_components(rooting, &arena, &count);
    while (count) {
        FunctionList members = components[--count];
        if (rooting->is_reached[members.items[0]->number]) {
            continue;
        }
        EACH (member, members) {
            const FunctionSummary *summary = (*member)->summary;
            if (summary->is_exported && summary->kind == SUMMARY_FUNCTION &&
                may_be_called(rooting, *member)) {
                add_open_root(rooting, symbol_of(slice, *member));
            }
        }
        EACH (member, members) {
            /* Outside code may make an object with this table of virtual functions. */
            const FunctionSummary *summary = (*member)->summary;
            bool is_class =
                summary->kind == SUMMARY_CONSTANT && summary->is_shared && !summary->is_exported;
            if (!rooting->is_reached[(*member)->number] &&
                (is_class || may_be_called(rooting, *member))) {
                add_open_root(rooting, symbol_of(slice, *member));
            }
        }
    }
    arena_close(&arena);
}

Rooting roots_find(Solver *solver) {
    const Slice *slice = &solver->slice;
    size_t count = slice->program->functions.count;
    Rooting rooting = {solver, NEW_ARRAY(&solver->round->arena, bool, count),
                       NEW_ARRAY(&solver->round->arena, bool, count)};
    EACH (each, slice->program->functions) {
        ProjectFunction *function = *each;
        const FunctionSummary *summary = function->summary;
        Symbol *symbol = symbol_of(slice, function);
        if (function->is_duplicate || !symbol_is_relevant(symbol)) {
            continue;
        }
        if (summary->runs_at_start) {
            mark_reached(&rooting, function);
        } else if (symbol->is_main || summary->is_ifunc || summary->is_multiversioned ||
                   summary->runs_at_exit) {
            add_root(&rooting, symbol, GRADE_SURE, CAUSE_NONE);
        } else if (may_be_called(&rooting, function) && !has_caller(function)) {
            add_open_root(&rooting, symbol);
        }
    }
    add_roots_of_cycles(&rooting);
    return rooting;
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
bool roots_add_assumed(Rooting *rooting) {
    Solver *solver = rooting->solver;
    size_t count = solver->round->roots.count;
    EACH (each, solver->slice.program->functions) {
        const FunctionSummary *summary = (*each)->summary;
        Symbol *symbol = symbol_of(&solver->slice, *each);
        if (is_open_to_outside(&solver->slice, *each) && summary->kind != SUMMARY_CONSTANT &&
            !(*each)->is_duplicate && !(*each)->is_dispatched &&
            !rooting->is_root[(*each)->number] && has_dead_entry(solver, symbol)) {
            add_root(rooting, symbol, GRADE_ASSUMED,
                     summary->kind == SUMMARY_FUNCTION ? CAUSE_NO_LIVE_CALLER
                                                       : CAUSE_UNSEEN_READER);
        }
    }
    return solver->round->roots.count > count;
}
