/* setjmp and longjmp. Each setjmp leaves a number of its own in the buffer, by which a longjmp
 * finds it. The body then runs again, until no jump brings anything new. */
#include "sema/solver/models.h"
#include "support/text.h"

enum { MARK_SIZE = 4, MOST_EXTRA_RUNS = 12 };

struct Landing {
    SsaValue at;
    CauseId mark;
    bool is_set;     /* in this pass over the body */
    uint32_t result; /* of all the jumps so far, or 0 if they differ or it is not known */
    bool has_new_result, is_signalled;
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

/* One atom cannot stand for all but 0, so each of these has one bit set. */
static const Value *any_jump_value(Values *values) {
    static const unsigned bits[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 31};
    for (size_t index = 0; index < COUNT_OF(bits); index++) {
        Atom atom = atom_unknown(32, ORIGIN_DATA, 0);
        atom.ones = (uint64_t)1 << bits[index];
        atom.unknown &= ~atom.ones;
        bag_add(values, atom);
    }
    return bag_finish(values)->everywhere;
}

void model_setjmp(Frame *frame, const Symbol *symbol, Invocation call) {
    Landing *landing = landing_here(frame);
    landing->is_set = true;
    memory_store(frame, argument_of(frame, call, 0), value_number(frame->values, landing->mark),
                 MARK_SIZE);
    const Flow *first = &frame->flow;
    landing->second = landing->settled;
    landing->second.facts = first->facts;
    landing->second.state.may_block_signal &= !restores_mask(frame, symbol, call);
    /* The handler of any signal may jump here too. */
    if (ends_with(symbol->reference->symbol, "sigsetjmp") || frame->solver->slice.catches_signals) {
        Cond cap = cond_graded(ALL_WORLDS, GRADE_DOUBTED,
                               symbol_cause(frame->solver, CAUSE_SIGNAL, frame->symbol));
        Flow signalled = {cond_and(&first->path, &cap), first->state, first->facts};
        flow_join(frame, &landing->second, &signalled, &first->path, 0, NULL, 0);
        landing->is_signalled = true;
    }
    give_results(frame, frame->values->zero);
}

bool take_second_return(Frame *frame) {
    /* The last first, as an earlier one in the block runs it again. */
    for (size_t index = frame->landings.count; index-- > 0;) {
        Landing *landing = frame->landings.items[index];
        if (is_reached(&landing->second) && !is_out_of_budget(frame->run)) {
            frame->flow = landing->second;
            landing->second.path = NEVER;
            frame->at = landing->at;
            frame->defined[frame->at] = landing->result && !landing->is_signalled
                                            ? value_number(frame->values, landing->result)
                                            : any_jump_value(frame->values);
            return true;
        }
    }
    return false;
}

/* `mark` is what the buffer holds, or NULL if it is not even known that there is a jump. */
static Cond when_bound_for(const Landing *landing, const Value *mark) {
    if (!mark) {
        return cond_graded(ALL_WORLDS, GRADE_DOUBTED, landing->mark);
    }
    Cond bound = NEVER;
    EACH_ATOM(part, atom, mark) {
        if (!atom_is_number(atom) || atom->ones == landing->mark) {
            Cond own = cond_graded(part->worlds, part->set->count > 1 ? atom->grade : GRADE_SURE,
                                   atom->why);
            bound = cond_or(&bound, &own);
        }
    }
    return bound;
}

/* `result` is 0 if it is not known. */
static void jump_to(Frame *frame, const Value *mark, uint32_t result) {
    Cond path = frame->flow.path;
    for (Frame *target = frame; target; target = target->caller) {
        EACH (each, target->landings) {
            Landing *landing = *each;
            Cond bound = landing->is_set ? when_bound_for(landing, mark) : NEVER;
            Flow jump = {cond_and(&path, &bound), frame->flow.state};
            uint32_t met = !is_reached(&landing->arrived) || landing->result == result ? result : 0;
            if (is_reached(&jump) && met != landing->result) {
                landing->result = met;
                landing->has_new_result = true;
            }
            flow_join(target, &landing->arrived, &jump, &path, 0, NULL, 0);
            frame->run->landed |= mark ? cond_worlds(&jump.path) : 0;
        }
        path = target->caller ? cond_and(&path, &target->caller->flow.path) : path;
    }
}

void note_unseen_jump(Frame *frame, const Symbol *callee) {
    if (!callee || callee->may_jump || !callee->function) {
        jump_to(frame, NULL, 0);
    }
}

void model_longjmp(Frame *frame, const Symbol *symbol, Invocation call) {
    Worlds stopped = frame->stopped;
    uint64_t number = 0;
    bool is_known =
        value_is_number(value_truncate(frame->values, argument_of(frame, call, 1), 32), &number);
    jump_to(frame, memory_load(frame, argument_of(frame, call, 0), MARK_SIZE),
            is_known ? (uint32_t)number + !number : 0);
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
        is_changed |= landing->has_new_result;
        landing->is_set = landing->has_new_result = false;
    }
    frame->solver->is_exhausted |= is_changed && changes > MOST_EXTRA_RUNS;
    return is_changed && !frame->solver->is_exhausted;
}
