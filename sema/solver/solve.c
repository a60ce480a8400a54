/* The first round follows only the variables next to the tests. Each further one also follows those
 * that a failing verdict depended on. Every round is sound by itself, so when the budget ends, the
 * last whole one gives the verdicts. */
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
} Judgement;

static Judgement judge_round(Solver *solver, Arena *arena, bool trusts_cold) {
    Arena scratch = {0};
    CallGraph graph = {solver, &scratch, trusts_cold};
    needs_solve(&graph);
    Judgement judgement = {entries_judge(&graph, arena), missing_functions(&graph, arena)};
    arena_close(&scratch);
    return judgement;
}

/* Where answers are kept is followed once something fails. Variables also are while tests may be
 * choosing functions that the run lacks. */
static bool want_answers(Slice *slice, bool has_failures, bool is_first) {
    bool is_new = false, lacks_functions = false;
    EACH (symbol, slice->symbols) {
        lacks_functions |= is_first && (*symbol)->function && (*symbol)->names_missing;
    }
    EACH (symbol, slice->symbols) {
        is_new |= (has_failures || lacks_functions) && (*symbol)->region.holds_flags &&
                  slice_want(slice, &(*symbol)->region);
    }
    has_failures &= slice->effort != EFFORT_NEAR;
    for (size_t index = 0; has_failures && index < slice->members.count; index++) {
        is_new |= slice->members.items[index]->holds_flags &&
                  slice_want(slice, slice->members.items[index]);
    }
    return is_new;
}

/* Returns whether another round may decide more. */
static bool judge_and_plan(Solver *solver, Arena *arena, bool is_first, Judgement *judgement) {
    Slice *slice = &solver->slice;
    *judgement = judge_round(solver, arena, false);
    Verdicts verdicts = judgement->verdicts;
    bool wants_more =
        want_answers(slice, verdicts.has_any_failure, is_first) || verdicts.wants_more;
    if (wants_more || !verdicts.has_any_failure || solver->round->is_unsure) {
        return wants_more || verdicts.has_any_failure;
    }
    if (slice->effort != EFFORT_NEAR && verdicts.has_failures) {
        *judgement = judge_round(solver, arena, true);
    }
    if (slice->effort == EFFORT_CLOSE || (slice->effort == EFFORT_ALL && !slice->is_small)) {
        return false;
    }
    slice->effort++;
    solver->has_loose_answers = false;
    return true;
}

static Judgement run_rounds(Solver *solver, Arena *arena) {
    Judgement judgement = {0};
    Round round;
    unsigned whole_rounds = 0;
    for (bool goes_on = true; goes_on && whole_rounds < MOST_ROUNDS;) {
        round_run(solver, &round, false);
        goes_on = !solver->is_exhausted && judge_and_plan(solver, arena, !whole_rounds, &judgement);
        whole_rounds += !solver->is_exhausted;
        round_close(solver);
    }
    if (!whole_rounds) {
        solver->is_exhausted = false;
        round_run(solver, &round, true);
        judgement = judge_round(solver, arena, false);
        round_close(solver);
    }
    return judgement;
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
