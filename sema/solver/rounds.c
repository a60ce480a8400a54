#include "sema/solver/rounds.h"

#include "sema/solver/explore.h"
#include "sema/solver/missing.h"
#include "sema/solver/plan.h"

enum { MOST_ROUNDS = 32 };
/* Rounds that change no verdict get this part of the budget, or so many times the last one's work.
 */
enum { PATIENT_PART = 4, PATIENT_ROUNDS = 4 };

typedef struct {
    Judgement judgement;
    EntryCounts counts;
    ProjectFunction *functions; /* copies of the program's, as its round left them */
} BestRound;

static Judgement judge_round(Solver *solver, Arena *arena, Trust trust) {
    CallGraph graph = {solver, &solver->round->arena, trust};
    needs_solve(&graph);
    return (Judgement){entries_judge(&graph, arena), missing_functions(&graph, arena)};
}

/* Once all answers are followed, and what the nearest conditions read, the rest is data. A later
 * round may still show that it rules an entry out. */
static Trust trust_before(const Solver *solver, NextStep next, bool has_stepped_back) {
    if (solver->slice.effort == EFFORT_NEAR || next == PLAN_FOLLOW_ANSWERS ||
        (next == PLAN_FOLLOW_DOUBTS && solver->round->is_unsure)) {
        return has_stepped_back ? TRUST_CHOICES : TRUST_NOWHERE;
    }
    return next == PLAN_FOLLOW_DOUBTS && !has_stepped_back ? TRUST_CHOICES : TRUST_EVERYWHERE;
}

static NextStep judge_and_plan(Solver *solver, Arena *arena, bool is_first, bool *has_stepped_back,
                               Judgement *judgement) {
    *judgement = judge_round(solver, arena, TRUST_NOWHERE);
    Leads leads = judgement->verdicts.leads;
    NextStep next = plan_next(solver, &leads, is_first);
    Trust trust = trust_before(solver, next, *has_stepped_back);
    *has_stepped_back |= solver->slice.effort != EFFORT_NEAR && next != PLAN_FOLLOW_ANSWERS;
    if (trust && leads.has_doubts) {
        *judgement = judge_round(solver, arena, trust);
    }
    if (next == PLAN_WIDEN) {
        plan_widen(solver);
    }
    return next;
}

static EntryCounts count_verdicts(const Judgement *judgement) {
    EntryCounts counts = {0};
    EACH (entry, judgement->verdicts.entries) {
        counts.of[entry->verdict]++;
    }
    return counts;
}

/* A round that follows more has more to widen, and may end with less. */
static bool is_setback(EntryCounts earlier, EntryCounts later) {
    return later.of[ENTRY_PROVED] < earlier.of[ENTRY_PROVED] &&
           later.of[ENTRY_UNVERIFIED] > earlier.of[ENTRY_UNVERIFIED] &&
           later.of[ENTRY_UNGUARDED] <= earlier.of[ENTRY_UNGUARDED];
}

static bool is_progress(EntryCounts earlier, EntryCounts later) {
    return later.of[ENTRY_PROVED] > earlier.of[ENTRY_PROVED] ||
           later.of[ENTRY_UNVERIFIED] < earlier.of[ENTRY_UNVERIFIED];
}

static void keep_round(Solver *solver, Arena *arena, BestRound *best, Judgement judgement) {
    FunctionList functions = solver->slice.program->functions;
    if (!best->functions) {
        best->functions = NEW_ARRAY(solver->arena, ProjectFunction, functions.count);
    }
    best->judgement = judgement;
    best->counts = count_verdicts(&judgement);
    EACH (each, functions) {
        ProjectFunction *copy = &best->functions[(*each)->number];
        size_t count = (*each)->summary->uses.count;
        FeatureSet *excess = copy->excess ? copy->excess : NEW_ARRAY(arena, FeatureSet, count);
        for (size_t index = 0; index < count; index++) {
            excess[index] = (*each)->excess[index];
        }
        *copy = **each;
        copy->excess = excess;
    }
}

static Judgement judge_blindly(Solver *solver, Arena *arena) {
    Round round;
    solver->is_exhausted = false;
    round_run(solver, &round, true);
    Judgement judgement = judge_round(solver, arena, TRUST_NOWHERE);
    round_close(solver);
    return judgement;
}

Judgement rounds_run(Solver *solver, Arena *arena) {
    const uint64_t budget = solver->budget;
    BestRound best = {0};
    bool has_stepped_back = false;
    NextStep next = PLAN_FOLLOW_ANSWERS;
    for (unsigned count = 0; next != PLAN_STOP && count < MOST_ROUNDS; count++) {
        Round round;
        Judgement judgement;
        bool was_near = solver->slice.effort == EFFORT_NEAR;
        round_run(solver, &round, false);
        if (solver->is_exhausted) {
            round_close(solver);
            break;
        }
        next = judge_and_plan(solver, arena, !count, &has_stepped_back, &judgement);
        EntryCounts counts = count_verdicts(&judgement);
        if (was_near || next == PLAN_FOLLOW_ANSWERS) {
            solver->budget = budget;
        } else if (solver->budget == budget || is_progress(best.counts, counts)) {
            uint64_t work = solver->values.work, patience = PATIENT_ROUNDS * round.work;
            patience = patience > budget / PATIENT_PART ? patience : budget / PATIENT_PART;
            solver->budget = work + patience < budget ? work + patience : budget;
        }
        if (!is_setback(best.counts, counts)) {
            keep_round(solver, arena, &best, judgement);
        }
        /* The next follows more, and one that is cut short counts for nothing. */
        next = solver->values.work + round.work * 3 / 4 > solver->budget ? PLAN_STOP : next;
        round_close(solver);
    }
    if (!best.functions) {
        return judge_blindly(solver, arena);
    }
    EACH (function, solver->slice.program->functions) {
        **function = best.functions[(*function)->number];
    }
    return best.judgement;
}
