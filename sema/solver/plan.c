/* Answers are followed forward before doubts are followed backward: the first leads to a few words
 * and members, and the second to any data that a branch on the way reads. */
#include "sema/solver/plan.h"

#include "sema/solver/code.h"

/* For rounds that look for a test where none has shown. */
enum { MOST_IDLE_WORK = 1000000 };

static bool lacks_functions(const Slice *slice) {
    EACH (symbol, slice->symbols) {
        if ((*symbol)->function && (*symbol)->names_missing) {
            return true;
        }
    }
    return false;
}

/* The variables that it loads as integers. */
static bool want_words_of(Slice *slice, const ProjectFunction *function) {
    const SsaBody *body = &function->summary->body;
    bool is_new = false;
    EACH (load, body->instructions) {
        if (load->opcode != SSA_LOAD || load->type.kind != SSA_INTEGER ||
            ssa_at(body, load->a)->opcode != SSA_ADDRESS) {
            continue;
        }
        EACH (target, *function->targets[ssa_at(body, load->a)->a]) {
            const FunctionSummary *summary = (*target)->summary;
            Region *region = &symbol_of(slice, *target)->region;
            if (summary->kind == SUMMARY_VARIABLE && summary->body.size <= sizeof(uint64_t)) {
                is_new |= slice_want(slice, region);
                region->meets_answers = region->is_wanted;
            }
        }
    }
    return is_new;
}

/* What a function that only asks the system branches on is likely a part of its test. */
static bool want_helpers_of(Slice *slice, const Symbol *symbol) {
    bool is_new = false;
    if (!symbol->code || !(symbol->is_prober || symbol->reads_cpu_file) || symbol_leads(symbol)) {
        return false;
    }
    EACH (region, symbol->code->cold_tested) {
        is_new |= (*region)->symbol && symbol_is((*region)->symbol, SUMMARY_FUNCTION) &&
                  slice_want(slice, *region);
    }
    return is_new;
}

static bool want_flag_words(Slice *slice) {
    bool is_new = false;
    EACH (symbol, slice->symbols) {
        is_new |= want_helpers_of(slice, *symbol);
        is_new |= (*symbol)->mixes_answers && want_words_of(slice, (*symbol)->function);
        is_new |= (*symbol)->region.holds_flags && slice_want(slice, &(*symbol)->region);
    }
    return is_new;
}

/* An array whose contents differ between CPUs is more likely a kernel's output. */
static bool is_flag_member(const Region *member) {
    return member->holds_flags && member->size && member->size <= sizeof(uint64_t);
}

static bool want_flag_members(Slice *slice) {
    bool is_new = false;
    /* Wanting one may add members. */
    for (size_t index = 0; index < slice->members.count; index++) {
        Region *member = slice->members.items[index];
        is_new |= is_flag_member(member) && slice_want(slice, member);
    }
    return is_new;
}

static bool has_flag_member(const Slice *slice) {
    EACH (member, slice->members) {
        if (is_flag_member(*member)) {
            return true;
        }
    }
    return false;
}

static bool want_all(Slice *slice, RegionList regions, bool only_variables) {
    bool is_new = false;
    EACH (each, regions) {
        Region *region = *each;
        if (!only_variables || (region->symbol && symbol_is(region->symbol, SUMMARY_VARIABLE))) {
            is_new |= slice_want(slice, region);
        }
    }
    return is_new;
}

/* Whether the round left out a function that may be given answers. */
static bool has_far_answers(const Solver *solver) {
    const Slice *slice = &solver->slice;
    EACH (symbol, slice->symbols) {
        EACH (user, (*symbol)->gave_answer ? (*symbol)->function->users : (FunctionList){0}) {
            if (!symbol_of(slice, *user)->was_interpreted && !is_outlined((*user)->summary)) {
                return true;
            }
        }
    }
    return solver->has_loose_answers;
}

void plan_widen(Solver *solver) {
    solver->slice.effort++;
    solver->has_loose_answers = false;
}

NextStep plan_next(Solver *solver, const Leads *leads, bool is_first) {
    Slice *slice = &solver->slice;
    bool is_near = slice->effort == EFFORT_NEAR;
    if (!leads->has_failures) {
        /* Tests may be choosing functions that the run lacks. */
        return is_first && lacks_functions(slice) && want_flag_words(slice) ? PLAN_FOLLOW_ANSWERS
                                                                            : PLAN_STOP;
    }
    bool has_new_answers = want_flag_words(slice);
    has_new_answers |= want_flag_members(slice);
    /* A struct carries its answer far from the test, and explains the doubts on the way. */
    if (is_near && has_flag_member(slice)) {
        EACH (symbol, slice->symbols) {
            (*symbol)->region.is_wanted &= !symbol_is(*symbol, SUMMARY_FUNCTION);
        }
        plan_widen(solver);
        return PLAN_FOLLOW_ANSWERS;
    }
    if (has_new_answers && !is_near) {
        return PLAN_FOLLOW_ANSWERS;
    }
    solver->idle_work += has_new_answers || leads->needs_data ? 0 : solver->round->work;
    if (!has_new_answers && !leads->needs_data && !solver->round->has_new_flags &&
        solver->idle_work > MOST_IDLE_WORK) {
        return PLAN_STOP;
    }
    bool is_new = want_all(slice, leads->causes, false);
    is_new |= want_all(slice, leads->tested, is_near);
    if (has_new_answers || is_new || (solver->round->is_unsure && leads->is_hopeful)) {
        return PLAN_FOLLOW_DOUBTS;
    }
    if (!leads->is_hopeful) {
        return is_near && has_far_answers(solver) ? PLAN_WIDEN : PLAN_STOP;
    }
    /* Following a table of pointers is dear, so all else is tried first. */
    if (!is_near && want_all(slice, leads->stored_in, false)) {
        return PLAN_FOLLOW_POINTERS;
    }
    return is_near || (slice->effort == EFFORT_ALL && slice->is_small) ? PLAN_WIDEN : PLAN_STOP;
}
