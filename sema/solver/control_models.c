/* The library's functions that end the program, throw, or call back. */
#include "sema/solver/models.h"
#include "support/text.h"
#include "support/words.h"

void model_exit(Frame *frame, const Symbol *symbol, Invocation call) {
    (void)symbol, (void)call;
    give_results(frame, frame->values->data);
    flush_variables(frame, 0);
    flush_escaped(frame, 0);
    frame->stopped |= cond_worlds(&frame->flow.path);
    frame->flow.path = NEVER;
}

/* glibc's error ends the program unless its status is 0. */
void model_error(Frame *frame, const Symbol *symbol, Invocation call) {
    Cond returns = value_truth(
        frame->values, value_truncate(frame->values, argument_of(frame, call, 0), 32), 32, false);
    const Flow before = frame->flow;
    if (~cond_worlds(&returns) & cond_worlds(&before.path)) {
        frame->flow.path = cond_within(&before.path, ~cond_worlds(&returns));
        model_exit(frame, symbol, call);
        frame->flow = before;
        frame->flow.path = cond_and(&before.path, &returns);
    }
    give_results(frame, frame->values->data);
}

/* With no handler, SIGILL, SIGTRAP, SIGABRT and SIGKILL end the program. */
void model_raise(Frame *frame, const Symbol *symbol, Invocation call) {
    enum { FATAL = 1 << 4 | 1 << 5 | 1 << 6 | 1 << 9 };
    uint64_t number = 0;
    value_is_number(value_truncate(frame->values, argument_of(frame, call, 0), 32), &number);
    bool is_fatal = number < 32 && FATAL >> number & 1 && !frame->solver->slice.catches_signals;
    (is_fatal ? model_exit : model_wait)(frame, symbol, call);
}

void model_throw(Frame *frame, const Symbol *symbol, Invocation call) {
    for (size_t index = 0; index < call.arguments.count; index++) {
        lose_track(frame, call.arguments.items[index]);
    }
    const Value *type = argument_of(frame, call, 1), **thrown = &frame->run->thrown_type;
    *thrown = !*thrown || *thrown == type ? type : frame->values->data;
    frame->thrown = frame->flow;
    model_exit(frame, symbol, call);
}

const Value *handler_selector(Frame *frame, const Value *type) {
    bool tells_of_cpu = cond_worlds(&frame->flow.path) != frame->entered;
    return tells_of_cpu && type != frame->run->thrown_type
               ? doubted(frame, 32, symbol_cause(frame->solver, CAUSE_CATCH, frame->symbol))
               : frame->values->data;
}

void doubt_landing(Frame *frame) {
    Cond doubt = cond_graded(ALL_WORLDS, GRADE_DOUBTED,
                             symbol_cause(frame->solver, CAUSE_CATCH, frame->symbol));
    Flow passing = frame->flow;
    passing.path = cond_and(&passing.path, &doubt);
    if (frame->is_caught) {
        flow_join(frame, &frame->unwound, &passing, &passing.path, 0, NULL, 0);
    }
    if (cond_worlds(&passing.path) != frame->entered) {
        frame->flow.path = passing.path;
    }
}

void model_once(Frame *frame, const Symbol *symbol, Invocation call) {
    const char *name = symbol->reference->symbol;
    /* These two take a context, and then the function. */
    bool has_context =
        equal(name, "dispatch_once_f") || starts_with(name, "_ZNSt3__111__call_once");
    const Value *context = argument_of(frame, call, 1);
    const Trie *before = frame->flow.state.cells;
    call_value(frame, argument_of(frame, call, has_context ? 2 : 1),
               (Invocation){{&context, has_context}, LINK_POINTER_CALL, call.has_handler, true});
    allow_later_stores(frame, before);
    give_results(frame, frame->values->zero);
}

/* std::call_once of libstdc++ leaves its function in a variable. */
void model_once_proxy(Frame *frame, const Symbol *symbol, Invocation call) {
    (void)symbol;
    const Symbol *holder = map_get(&frame->solver->slice.externals, "_ZSt11__once_call");
    const Value *target = holder ? cells_read(frame, &frame->flow.state, holder->object, 0,
                                              frame->solver->pointer_size, (Tag){0})
                                 : frame->values->data;
    call_value(frame, target, (Invocation){{0}, LINK_POINTER_CALL, call.has_handler, true});
}

void model_guard_acquire(Frame *frame, const Symbol *symbol, Invocation call) {
    (void)symbol, (void)call;
    frame->before_guard = frame->flow.state.cells;
    give_results(frame, frame->values->one);
}

/* The guard stays 0, so that the initialiser is taken to run each time. */
void model_guard_release(Frame *frame, const Symbol *symbol, Invocation call) {
    allow_later_stores(frame, frame->before_guard);
    (void)symbol, (void)call;
    give_results(frame, frame->values->data);
}

/* The thread sees its argument as it is now, and whatever is ever stored in a variable. */
void model_pthread_create(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *function = argument_of(frame, call, 2), *given = argument_of(frame, call, 3);
    forget_shared(frame, ALL_VARIABLES);
    keep_callbacks(frame, function);
    Flow creator = frame->flow;
    call_value(frame, function, (Invocation){{&given, 1}, LINK_POINTER_CALL});
    if (is_reached(&frame->flow)) {
        forget_shared(frame, ALL_VARIABLES);
    }
    flow_join(frame, &creator, &frame->flow, &creator.path, 0, NULL, 0);
    frame->flow = creator;
    frame->thrown = (Flow){0};
    EACH_ATOM(part, atom, given) {
        if (is_private(atom->object)) {
            object_at(frame, atom->object)->thread = function;
        }
    }
    memory_fill(frame, argument_of(frame, call, 0), value_unknown(frame->values, 8, ORIGIN_DATA, 0),
                value_number(frame->values, frame->solver->pointer_size));
    (void)symbol, (void)call;
    give_results(frame, frame->values->data);
}

/* Meanwhile, another thread, a handler or another context runs. */
void model_wait(Frame *frame, const Symbol *symbol, Invocation call) {
    (void)call;
    await_callbacks(frame);
    if (ends_with(symbol->reference->symbol, "context")) {
        note_unseen_jump(frame, NULL);
    }
    give_results(frame, frame->values->data);
}

/* A child that its parent waits for may be there to die of SIGILL. */
void model_fork(Frame *frame, const Symbol *symbol, Invocation call) {
    model_wait(frame, symbol, call);
    EACH (reference, frame->symbol->function->summary->references) {
        if (is_among(reference->symbol, "wait waitpid wait4 waitid")) {
            give_results(frame, doubted(frame, 64, library_cause(frame, symbol)));
        }
    }
}

void model_atexit(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *given = argument_of(frame, call, 1);
    const Flow before = frame->flow;
    /* It runs later, so it sees all that is ever stored. */
    if (equal(symbol->reference->symbol, "__cxa_atexit") && is_notable(frame, given, 0)) {
        const Atom *target = value_atom(argument_of(frame, call, 0));
        Symbol *callee = target ? atom_symbol(frame, target) : NULL;
        if (callee && callee->function && callee->function->summary->body.blocks.count) {
            activate(
                frame,
                (Context){callee, ACTIVATION_CALLED, .arguments = {make_shareable(frame, given)}},
                (Link){before.path, .kind = LINK_HANDED, .mention = target->mention});
        }
    } else {
        hand_on(frame, argument_of(frame, call, 0), (Handing){LINK_HANDED, .grade = GRADE_SURE});
    }
    (void)symbol, (void)call;
    give_results(frame, frame->values->data);
}
