/* Links the project, and solves each of its programs. */
#include "sema/solver/solve.h"

#include "sema/gate/linker.h"
#include "sema/solver/rounds.h"

enum { LARGEST_BUDGET = 45000000 };
/* A built file is read quickly, so its budget follows its size. */
enum { LEAST_BUILT_BUDGET = 7000000, BUDGET_FOR_INSTRUCTION = 20 };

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

static uint64_t usual_budget(const Program *program) {
    uint64_t budget = 0;
    const ProjectUnit *unit = NULL;
    EACH (function, program->functions) {
        const FunctionSummary *summary = (*function)->summary;
        budget += (*function)->unit == unit ? 0 : LEAST_BUILT_BUDGET;
        unit = (*function)->unit;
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
        Judgement judgement = rounds_run(solver, project->arena);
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
