/* setjmp and longjmp. Each setjmp leaves a number of its own in the buffer, by which a longjmp
 * finds it. The body then runs again, until no jump brings anything new. */
#include "sema/solver/models.h"
#include "support/text.h"

enum { MARK_SIZE = 4, MOST_EXTRA_RUNS = 12 };

struct Landing {
    SsaValue at;
    CauseId mark;
    bool is_set;  /* in this pass over the body */
    Flow arrived; /* all the jumps so far */
    Flow settled; /* those of the earlier passes */
    Flow second;  /* its second return, until the rest of its block has run for that */
};

static Landing *landing_here(Frame *frame) {
    EACH (landing, frame->landings) {
        if ((*landing)->at == frame->at) {
            return *landing;
        }
    }
    Landing *landing = NEW(scratch_of(frame), Landing);
    landing->at = frame->at;
    landing->mark =
        cause_add(&frame->solver->causes, (Cause){CAUSE_JUMP, frame->symbol->region.name,
                                                  frame->symbol->function->summary->span,
                                                  .place = ssa_at(frame->code->body, frame->at)});
    PUSH(scratch_of(frame), frame->landings, landing);
    return landing;
}

/* glibc's setjmp is a macro for _setjmp. */
static bool restores_mask(const Frame *frame, const Symbol *symbol, Invocation call) {
    uint64_t saves = 0;
    return ends_with(symbol->reference->symbol, "sigsetjmp")
               ? value_is_number(value_truncate(frame->values, argument_of(frame, call, 1), 32),
                                 &saves) &&
                     saves
               : equal(symbol->reference->symbol, "setjmp");
}

void model_setjmp(Frame *frame, const Symbol *symbol, Invocation call) {
    Landing *landing = landing_here(frame);
    landing->is_set = true;
    memory_store(frame, argument_of(frame, call, 0), value_number(frame->values, landing->mark),
                 MARK_SIZE);
    const Flow *first = &frame->flow;
    landing->second = (Flow){landing->settled.path, landing->settled.state, first->facts};
    landing->second.state.may_block_signal &= !restores_mask(frame, symbol, call);
    /* The handler of any other signal may jump here too. */
    if (ends_with(symbol->reference->symbol, "sigsetjmp") || frame->symbol->catches_signals ||
        frame->solver->slice.catches_illegal) {
        Cond cap = cond_graded(ALL_WORLDS, GRADE_DOUBTED,
                               symbol_cause(frame->solver, CAUSE_SIGNAL, frame->symbol));
        Flow signalled = {cond_and(&first->path, &cap), first->state, first->facts};
        flow_join(frame, &landing->second, &signalled, &first->path, 0, NULL, 0);
    }
    give_results(frame, frame->values->zero);
}

bool take_second_return(Frame *frame) {
    /* The last first, as an earlier one in the block runs it again. */
    for (size_t index = frame->landings.count; index-- > 0;) {
        Landing *landing = frame->landings.items[index];
        if (is_reached(&landing->second) && !is_out_of_budget(frame->run)) {
            Values *values = frame->values;
            frame->flow = landing->second;
            landing->second.path = NEVER;
            frame->at = landing->at;
            frame->defined[frame->at] = value_apply(
                values, SSA_OR, 32, value_unknown(values, 32, ORIGIN_DATA, 0), values->one);
            return true;
        }
    }
    return false;
}

static bool may_hold(const Value *value, uint64_t number) {
    EACH_ATOM(part, atom, value) {
        if (!atom_is_number(atom) || atom->ones == number) {
            return true;
        }
    }
    return false;
}

/* `mark` is what the buffer holds, or NULL if it is not even known that there is a jump. */
static void jump_to(Frame *frame, const Value *mark) {
    Cond path = frame->flow.path;
    for (Frame *target = frame; target; target = target->caller) {
        EACH (each, target->landings) {
            Landing *landing = *each;
            if (landing->is_set && (!mark || may_hold(mark, landing->mark))) {
                Cond cap =
                    cond_graded(ALL_WORLDS, mark ? GRADE_SURE : GRADE_DOUBTED, landing->mark);
                Flow jump = {cond_and(&path, &cap), frame->flow.state};
                flow_join(target, &landing->arrived, &jump, &path, 0, NULL, 0);
                frame->run->landed |= mark ? cond_worlds(&path) : 0;
            }
        }
        path = target->caller ? cond_and(&path, &target->caller->flow.path) : path;
    }
}

void note_unseen_jump(Frame *frame, const Symbol *callee) {
    if (!callee || callee->may_jump) {
        jump_to(frame, NULL);
    }
}

void model_longjmp(Frame *frame, const Symbol *symbol, Invocation call) {
    Worlds stopped = frame->stopped;
    jump_to(frame, memory_load(frame, argument_of(frame, call, 0), MARK_SIZE));
    model_exit(frame, symbol, call);
    frame->stopped = frame->run->is_in_handler ? stopped : frame->stopped;
}

bool has_landing(const Frame *frame) {
    for (; frame; frame = frame->caller) {
        EACH (landing, frame->landings) {
            if ((*landing)->is_set) {
                return true;
            }
        }
    }
    return false;
}

bool settle_landings(Frame *frame, unsigned runs) {
    const Cond always = cond_sure(ALL_WORLDS);
    /* A jump may take one pass to get past each setjmp before its own. */
    unsigned count = (unsigned)frame->landings.count, changes = runs > count ? runs - count : 1;
    bool is_changed = false;
    EACH (each, frame->landings) {
        Landing *landing = *each;
        is_changed |=
            flow_join(frame, &landing->settled, &landing->arrived, &always, 0, NULL, changes);
        landing->is_set = false;
    }
    frame->solver->is_exhausted |= is_changed && changes > MOST_EXTRA_RUNS;
    return is_changed && !frame->solver->is_exhausted;
}
