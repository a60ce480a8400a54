/* The first round follows only the variables next to the tests. Each further one also follows those
 * that a failing verdict depended on. Every round is sound by itself, so the best whole one gives
 * the verdicts. */
#include "sema/solver/solve.h"

#include "sema/gate/linker.h"
#include "sema/solver/entries.h"
#include "sema/solver/explore.h"
#include "sema/solver/missing.h"

enum { MOST_ROUNDS = 16, LARGEST_BUDGET = 45000000 };
/* A built file is read quickly, so its budget follows its size. */
enum { LEAST_BUILT_BUDGET = 5000000, BUDGET_FOR_INSTRUCTION = 20 };

static void set_ceiling(Project *project, ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    FeatureSet baseline = function->unit->baseline;
    /* GCC's target pragma shows only in the features. */
    bool has_own_target =
        summary->has_target_attribute || (summary->enabled & ~function->unit->enabled);
    bool is_raised = has_own_target && (summary->enabled & ~baseline);
    bool is_named = function->allowance && function->allowance->functions.count;
    bool is_code = summary->kind == SUMMARY_FUNCTION;
    function->is_dispatched = is_code && (is_raised || (function->allowed & ~baseline));
    function->ceiling = is_raised && !is_named ? ALL_FEATURES : baseline | function->allowed;
    function->excess = NEW_ARRAY(project->arena, FeatureSet, summary->uses.count);
}

/* Machine code that compiled code leads to is like a function with a target attribute. */
static void dispatch_machine_code(const Project *project) {
    Arena arena = {0};
    FunctionList pending = {0};
    EACH (function, project->functions) {
        if (!(*function)->summary->is_machine_code && (*function)->unit->baseline != ALL_FEATURES) {
            PUSH(&arena, pending, *function);
        }
    }
    while (pending.count) {
        const ProjectFunction *function = pending.items[--pending.count];
        for (size_t index = 0; index < function->summary->references.count; index++) {
            EACH (each, *function->targets[index]) {
                ProjectFunction *target = *each;
                if (target->summary->is_machine_code && target->ceiling != ALL_FEATURES) {
                    target->ceiling = ALL_FEATURES;
                    target->is_dispatched = target->summary->kind == SUMMARY_FUNCTION;
                    PUSH(&arena, pending, target);
                }
            }
        }
    }
    arena_close(&arena);
}

/* No run reaches a function that nothing names, but its code is compiled all the same. */
static void judge_unnamed(const Project *project, ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    if (function->is_entered || function->is_duplicate || function->users.count) {
        return;
    }
    for (size_t index = 0; index < summary->uses.count; index++) {
        const FeatureUse *use = &summary->uses.items[index];
        if (use_needs(project, function, use) && !use->is_requested) {
            function->excess[index] = use_lacks(use, function->ceiling);
        }
    }
}

typedef struct {
    Verdicts verdicts;
    StringList missing;
    ProjectFunction *functions; /* copies of the program's, as the round left them */
} Judgement;

static Judgement judge_round(Solver *solver, Arena *arena, bool trusts_cold) {
    CallGraph graph = {solver, &solver->round->arena, trusts_cold};
    needs_solve(&graph);
    return (Judgement){entries_judge(&graph, arena), missing_functions(&graph, arena)};
}

/* Returns whether another round may decide more. */
static bool judge_and_plan(Solver *solver, Arena *arena, bool is_first, Judgement *judgement) {
    *judgement = judge_round(solver, arena, false);
    Leads leads = judgement->verdicts.leads;
    NextStep next = plan_next(solver, &leads, is_first);
    if (next != PLAN_REFINE && solver->slice.effort != EFFORT_NEAR && leads.has_doubts) {
        *judgement = judge_round(solver, arena, true);
    }
    if (next == PLAN_WIDEN) {
        plan_widen(solver);
    }
    return next != PLAN_STOP;
}

static EntryCounts count_verdicts(const Judgement *judgement) {
    EntryCounts counts = {0};
    EACH (entry, judgement->verdicts.entries) {
        counts.of[entry->verdict]++;
    }
    return counts;
}

/* A round that follows more has more to widen, and may end with less. */
static bool is_setback(const Judgement *earlier, const Judgement *later) {
    EntryCounts old = count_verdicts(earlier), new = count_verdicts(later);
    return earlier->functions && new.of[ENTRY_PROVED] < old.of[ENTRY_PROVED] &&
           new.of[ENTRY_UNVERIFIED] > old.of[ENTRY_UNVERIFIED] &&
           new.of[ENTRY_UNGUARDED] <= old.of[ENTRY_UNGUARDED];
}

static void keep_functions(const Solver *solver, Arena *arena, Judgement *judgement) {
    FunctionList functions = solver->slice.program->functions;
    judgement->functions = NEW_ARRAY(solver->arena, ProjectFunction, functions.count);
    EACH (each, functions) {
        ProjectFunction *copy = &judgement->functions[(*each)->number];
        *copy = **each;
        if (copy->summary->uses.count) {
            copy->excess =
                arena_copy(arena, copy->excess, copy->summary->uses.count * sizeof(FeatureSet));
        }
    }
}

static Judgement run_rounds(Solver *solver, Arena *arena) {
    Judgement best = {0}, judgement = {0};
    Round round;
    unsigned whole_rounds = 0;
    for (bool goes_on = true; goes_on && whole_rounds < MOST_ROUNDS;) {
        round_run(solver, &round, false);
        goes_on = !solver->is_exhausted && judge_and_plan(solver, arena, !whole_rounds, &judgement);
        whole_rounds += !solver->is_exhausted;
        if (!solver->is_exhausted && !is_setback(&best, &judgement)) {
            best = judgement;
            keep_functions(solver, arena, &best);
        }
        round_close(solver);
    }
    if (!whole_rounds) {
        solver->is_exhausted = false;
        round_run(solver, &round, true);
        best = judge_round(solver, arena, false);
        round_close(solver);
    }
    for (size_t index = 0; best.functions && index < solver->slice.program->functions.count;
         index++) {
        *solver->slice.program->functions.items[index] = best.functions[index];
    }
    return best;
}

static uint64_t usual_budget(const Program *program) {
    uint64_t budget = LEAST_BUILT_BUDGET;
    EACH (function, program->functions) {
        const FunctionSummary *summary = (*function)->summary;
        budget += summary->is_built ? BUDGET_FOR_INSTRUCTION * summary->body.instructions.count
                                    : LARGEST_BUDGET;
    }
    return budget < LARGEST_BUDGET ? budget : LARGEST_BUDGET;
}

static void solve_program(Project *project, const Program *program) {
    Arena arena = {0};
    Solver *solver = NEW(&arena, Solver);
    solver->arena = solver->causes.arena = &arena;
    solver->budget = project->budget ? project->budget : usual_budget(program);
    solver->pointer_size = program->arch->id == ARCH_ARM32 ? 4 : 8;
    solver->system = (System){&solver->values, &solver->slice.worlds, program->arch};
    values_open(&solver->values, &arena);
    if (slice_open(&solver->slice, &arena, project, program)) {
        Judgement judgement = run_rounds(solver, project->arena);
        EACH (entry, judgement.verdicts.entries) {
            PUSH(project->arena, project->entries, *entry);
        }
        EACH (name, judgement.missing) {
            strings_add_once(project->arena, &project->undefined_functions, *name);
        }
    }
    arena_close(&arena);
}

void project_solve(Project *project) {
    project_link(project);
    EACH (function, project->functions) {
        set_ceiling(project, *function);
        EACH (use, (*function)->summary->uses) {
            (*function)->reach |= use->features;
        }
    }
    dispatch_machine_code(project);
    EACH (program, project->programs) {
        solve_program(project, *program);
    }
    EACH (function, project->functions) {
        judge_unnamed(project, *function);
    }
    EACH (entry, project->entries) {
        ProjectFunction *function = (ProjectFunction *)entry->function;
        function->unguarded |=
            entry->verdict == ENTRY_UNGUARDED && !entry->is_only_flags ? entry->missing : 0;
        function->is_doubted |= entry->verdict == ENTRY_UNVERIFIED;
    }
}
