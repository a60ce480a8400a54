/* How a call is followed: in place, by an activation of its own, or not at all. */
#include "sema/solver/inlining.h"

enum { MOST_CONTEXTS = 32 };

void give_results(Frame *frame, const Value *value) {
    for (size_t index = 0; index < MOST_RESULTS; index++) {
        frame->results[index] = value;
    }
}

/* The stack objects die with the frame. */
static void leave_frame(Frame *frame, Flow *flow) {
    if (!is_reached(flow)) {
        return;
    }
    frame->flow = *flow;
    bool has_escaped = frame->has_unknown_objects;
    EACH (object, frame->stack_objects) {
        has_escaped |= object_at(frame, *object)->is_escaped;
    }
    if (has_escaped) {
        flush_escaped(frame, 0);
    }
    EACH (object, frame->stack_objects) {
        frame->flow.state.cells =
            trie_remove(&frame->run->heap, frame->flow.state.cells, cell_key(*object, INT32_MIN),
                        cell_key(*object, INT32_MAX));
    }
    *flow = frame->flow;
}

void run_frame(Frame *frame) {
    Solver *solver = frame->solver;
    Symbol *symbol = frame->symbol;
    CauseId outer_blur = frame->values->blur;
    symbol->blur = symbol->blur ? symbol->blur : symbol_cause(solver, CAUSE_UNFOLLOWED, symbol);
    symbol->is_activated = true;
    frame->values->blur = symbol->blur;
    frame->code = code_of(&solver->slice, symbol);
    frame->entered = cond_worlds(&frame->flow.path);
    frame->is_close &= !is_bulk(symbol) || solver->slice.effort == EFFORT_CLOSE;
    frame->is_detecting = is_detection(solver, symbol) ||
                          (frame->caller && frame->caller->is_detecting && !symbol_leads(symbol));
    if (is_close(solver, symbol) && !frame->code->twins) {
        code_find_twins(solver->arena, frame->code);
    }
    if (symbol->has_own_needs) {
        node_of(frame);
    }
    /* What `...` is given is not followed. */
    for (size_t index = symbol->function->summary->body.parameter_count;
         symbol->function->summary->is_variadic && index < frame->arguments.count; index++) {
        publish_unnamed(frame, frame->arguments.items[index]);
    }
    run_body(frame);
    finish_return(frame);
    leave_frame(frame, &frame->unwound);
    leave_frame(frame, &frame->returned);
    frame->values->blur = outer_blur;
    CallNode *node = frame->scope->node;
    if (node) {
        node->entered |= frame->entered;
        node->is_dispatcher |= frame->is_dispatcher;
        node->reads_answers |= frame->reads_answers;
    }
}

static Scope *scope_for(Frame *frame, Symbol *callee) {
    const uintptr_t key[] = {(uintptr_t)frame->scope, frame->at, (uintptr_t)callee};
    Scope *scope = map_get_bytes(&frame->run->scopes, key, sizeof key);
    if (!scope) {
        scope = NEW(scratch_of(frame), Scope);
        scope->symbol = callee;
        map_put_bytes(scratch_of(frame), &frame->run->scopes, key, sizeof key, scope);
        frame->run->heap.bytes += 128;
    }
    return scope;
}

static Flow back_in_caller(const Flow *before, const Flow *end) {
    Flow flow = *before;
    flow.path = cond_and(&before->path, &end->path);
    flow.state = is_reached(end) ? end->state : before->state;
    return flow;
}

static void call_in_place(Frame *frame, Symbol *callee, uint32_t mention, Invocation call,
                          Given given) {
    const Flow before = frame->flow;
    Frame inner = {frame->run,
                   frame->solver,
                   frame->values,
                   frame,
                   scope_for(frame, callee),
                   callee,
                   .arguments = call.arguments,
                   .depth = frame->depth + 1,
                   .is_close = given.is_notable || given.is_tested ||
                               is_close(frame->solver, callee) ||
                               (frame->is_close && is_query(callee)),
                   .is_under_test = given.is_tested,
                   .is_caught = call.has_handler,
                   .outer = cond_and(&frame->outer, &before.path),
                   .flow = {cond_sure(cond_worlds(&before.path)), before.state}};
    /* A test that ran dry half way would spoil the answers for everyone. */
    bool starts_query = is_query(callee) && !(frame->symbol && is_query(frame->symbol));
    inner.first_step = starts_query ? frame->run->steps : frame->first_step;
    frame->values->work += 8;
    uint64_t ticks = frame->run->ticks, work = frame->values->work;
    run_frame(&inner);
    callee->work_in_place += frame->values->work - work;
    /* A loop is not unrolled for the sake of a dispatcher that it calls. */
    frame->run->ticks = symbol_leads(callee) ? ticks : frame->run->ticks;
    if (inner.scope->node) {
        add_link(frame, (Link){before.path, .to = inner.scope->node, .kind = call.kind,
                               .mention = mention});
    }
    frame->reads_answers |= inner.reads_answers;
    frame->is_dispatcher |= inner.reads_answers && is_query(callee);
    frame->stopped |= inner.stopped;
    frame->thrown = back_in_caller(&before, &inner.unwound);
    frame->flow = back_in_caller(&before, &inner.returned);
    if (inner.is_dispatcher && inner.is_detecting) {
        frame->flow.path = cond_having_asked(&frame->flow.path);
    }
    for (size_t index = 0; index < MOST_RESULTS; index++) {
        frame->results[index] =
            is_reached(&inner.returned) ? inner.returned.values[index] : frame->values->data;
    }
}

/* A further round can follow a function, unless this one already does. */
static Atom unfollowed_in(Frame *frame, Symbol *callee) {
    if (is_outlined(callee->function->summary)) {
        return atom_unknown(64, ORIGIN_DOUBT, unlifted_cause(frame->solver));
    }
    return callee->region.is_hot
               ? atom_unknown(64, ORIGIN_DOUBT,
                              symbol_cause(frame->solver, CAUSE_UNFOLLOWED, callee))
               : atom_unknown(64, ORIGIN_COLD, cold_cause(frame->solver, &callee->region));
}

void taint_objects(Frame *frame, const Value *value, const Atom *unknown) {
    EACH_ATOM(part, atom, value->has_pointer ? value : frame->values->nothing) {
        HeapObject *object = is_private(atom->object) ? object_at(frame, atom->object) : NULL;
        if (object && unknown->origin > object->origin && object->origin != ORIGIN_OUTSIDE) {
            object->origin = unknown->origin;
            object->cause = unknown->cause;
        }
    }
}

void call_opaque(Frame *frame, Arguments arguments, OpaqueCallee callee) {
    /* It may pass an answer back to a function that it is given with it. */
    bool has_flags = false;
    EACH (argument, arguments) {
        has_flags |= !callee.symbol && value_is_flags(*argument);
    }
    for (size_t index = 0; index < arguments.count; index++) {
        const Value *argument = arguments.items[index];
        if (!callee.symbol || symbol_reads(callee.symbol, index)) {
            taint_objects(frame, argument, &callee.unknown);
            hand_on(frame, has_flags ? beside_flags(frame, argument) : argument,
                    callee.symbol ? (Handing){LINK_HANDED, .grade = GRADE_SURE}
                                  : handing_by_call(frame));
        }
    }
    forget_shared(frame, callee.names);
    give_results(frame, value_of_atom(frame->values, callee.unknown));
    frame->thrown = frame->flow;
    note_unseen_jump(frame, callee.symbol);
}

static void call_unread(Frame *frame, Symbol *callee, Invocation call) {
    call_opaque(frame, call.arguments,
                (OpaqueCallee){unfollowed_in(frame, callee), callee->names, callee});
    if (!callee->can_return) {
        frame->stopped |= cond_worlds(&frame->flow.path);
        frame->flow.path = NEVER;
    }
}

/* Only what can matter tells contexts apart. */
static const Value *context_argument(Frame *frame, Symbol *callee, const Value *value,
                                     bool is_close_by) {
    const Atom *atom = value_atom(value);
    const Symbol *pointed = atom ? atom_symbol(frame, atom) : NULL;
    bool is_kept =
        is_notable(frame, value, 0) ||
        (is_close_by && (!value->has_pointer || (pointed && symbol_is(pointed, SUMMARY_CONSTANT))));
    Atom unknown = unfollowed_in(frame, callee);
    taint_objects(frame, value, &unknown);
    if (is_kept) {
        return atom && atom->unknown && atom->origin == ORIGIN_BLURRED
                   ? value_unknown(frame->values, 64, ORIGIN_BLURRED,
                                   symbol_cause(frame->solver, CAUSE_UNFOLLOWED, callee))
                   : make_shareable(frame, value);
    }
    hand_on(frame, value, (Handing){LINK_HANDED, .grade = GRADE_SURE});
    if (is_close_by) {
        /* The user's text stays the user's. */
        const HeapObject *object =
            atom && is_private(atom->object) ? object_at(frame, atom->object) : NULL;
        bool is_users = atom && (atom->origin == ORIGIN_OUTSIDE ||
                                 (object && object->origin == ORIGIN_OUTSIDE));
        unknown = is_users ? atom_unknown(64, ORIGIN_OUTSIDE, object ? object->cause : atom->cause)
                           : atom_unknown(64, ORIGIN_DATA, 0);
    }
    return value_of_atom(frame->values, unknown);
}

static Context context_for(Frame *frame, Symbol *callee, Invocation call) {
    Context context = {callee, ACTIVATION_CALLED};
    bool is_close_by = wants_constants(frame, callee, call.arguments);
    for (size_t index = 0; index < call.arguments.count; index++) {
        if (index >= MOST_ARGUMENTS) {
            lose_track(frame, call.arguments.items[index]);
        } else if (symbol_reads(callee, index)) {
            context.arguments[index] =
                context_argument(frame, callee, call.arguments.items[index], is_close_by);
        }
    }
    if (callee->context_count < MOST_CONTEXTS || is_known_context(frame, context)) {
        return context;
    }
    for (size_t index = 0; index < MOST_ARGUMENTS; index++) {
        if (context.arguments[index]) {
            lose_track(frame, context.arguments[index]);
            context.arguments[index] =
                doubted(frame, 64, symbol_cause(frame->solver, CAUSE_UNFOLLOWED, callee));
        }
    }
    return context;
}

static void call_activation(Frame *frame, Symbol *callee, uint32_t mention, Invocation call) {
    Context context = context_for(frame, callee, call);
    forget_shared(frame, callee->names);
    Activation *activation =
        activate(frame, context, (Link){frame->flow.path, .kind = call.kind, .mention = mention});
    solver_depend(frame->solver, &activation->callers, frame->run->activation);
    frame->thrown = frame->flow;
    note_unseen_jump(frame, callee);
    frame->stopped |= cond_worlds(&frame->flow.path) & ~cond_worlds(&activation->returns);
    frame->flow.path = cond_and(&frame->flow.path, &activation->returns);
    apply_effects(frame, activation);
    frame->reads_answers |= activation->node.reads_answers;
    for (size_t index = 0; index < MOST_RESULTS; index++) {
        frame->results[index] = activation->results[index];
    }
}

static void call_defined(Frame *frame, Symbol *callee, uint32_t mention, Invocation call) {
    const FunctionSummary *summary = callee->function->summary;
    if (summary->is_ifunc || summary->is_multiversioned) {
        call_unread(frame, callee, call);
        give_results(frame, value_unknown(frame->values, 64, ORIGIN_BLURRED, frame->values->blur));
        return;
    }
    Given given = weigh_arguments(frame, callee, call.arguments);
    if (given.is_notable && call_extreme(frame, callee, call)) {
        return;
    }
    CallMode mode = call_mode(frame, callee, call, given);
    if (mode == CALL_IN_PLACE) {
        call_in_place(frame, callee, mention, call, given);
        return;
    }
    doubt_unseen_probe(frame, callee);
    for (size_t index = 0; given.is_tested && index < call.arguments.count; index++) {
        Atom change =
            atom_unknown(64, ORIGIN_DOUBT, symbol_cause(frame->solver, CAUSE_UNFOLLOWED, callee));
        taint_objects(frame, call.arguments.items[index], &change);
    }
    if (mode == CALL_BY_ACTIVATION) {
        call_activation(frame, callee, mention, call);
    } else {
        if (symbol_is_relevant(callee)) {
            flush_variables(frame, 0);
            /* What is certain in an outline may yet depend on its arguments. */
            Cond read = given.is_notable && summary->compares_arguments
                            ? cond_graded(ALL_WORLDS, GRADE_DOUBTED, unlifted_cause(frame->solver))
                            : cond_sure(ALL_WORLDS);
            activate_open(
                frame, callee, ACTIVATION_HANDED,
                (Link){cond_and(&frame->flow.path, &read), .kind = call.kind, .mention = mention});
        }
        call_unread(frame, callee, call);
    }
}

Handing handing_by_call(Frame *frame) {
    /* Machine code does not say which registers are arguments. */
    bool is_guess = frame->symbol && frame->symbol->function->summary->is_machine_code;
    return (Handing){
        LINK_HANDED, .grade = is_guess ? GRADE_DOUBTED : GRADE_SURE,
        .why = is_guess ? symbol_cause(frame->solver, CAUSE_UNFOLLOWED_POINTER, frame->symbol) : 0};
}

static void call_unknown(Frame *frame, const Atom *target, Invocation call) {
    Solver *solver = frame->solver;
    Atom unknown =
        atom_unknown(64, ORIGIN_DOUBT, symbol_cause(solver, CAUSE_POINTER_RESULT, frame->symbol));
    if (target->origin == ORIGIN_COLD) {
        unknown = atom_unknown(64, ORIGIN_COLD, target->cause);
    }
    solver->round->guarded_pointer_calls |= frame->entered & ~cond_worlds(&frame->flow.path);
    call_opaque(frame, call.arguments, (OpaqueCallee){unknown, ALL_VARIABLES});
}

static void call_atom(Frame *frame, const Atom *target, Invocation call) {
    Symbol *callee = atom_symbol(frame, target);
    if (!callee || (callee->function && !symbol_is(callee, SUMMARY_FUNCTION))) {
        call_unknown(frame, target, call);
    } else if (callee->function) {
        call_defined(frame, callee, target->mention, call);
    } else {
        call_external(frame, callee, call);
    }
}

typedef struct {
    const Atom *atom;
    Cond when;
} CallTarget;

typedef LIST(CallTarget) CalleeList;

/* A call of null ends the program. */
static CalleeList list_callees(Frame *frame, const Value *target) {
    CalleeList callees = {0};
    EACH_ATOM(part, atom, target) {
        Cond when = part->set->count == 1 ? cond_within(&frame->flow.path, part->worlds)
                                          : when_atom(frame, part, atom);
        if (!cond_worlds(&when) || (atom_is_number(atom) && !atom->ones)) {
            continue;
        }
        size_t index = part == target->items ? callees.count : 0;
        while (index < callees.count && (callees.items[index].atom->object != atom->object ||
                                         callees.items[index].atom->mention != atom->mention)) {
            index++;
        }
        if (index == callees.count) {
            PUSH(scratch_of(frame), callees, (CallTarget){atom});
            frame->run->heap.bytes += 2 * sizeof(CallTarget);
        }
        callees.items[index].when = cond_or(&callees.items[index].when, &when);
        frame->values->work += 1 + index / 8;
    }
    return callees;
}

void call_value(Frame *frame, const Value *target, Invocation call) {
    const Atom *only = value_atom(target);
    frame->thrown = (Flow){0};
    if (only && only->object && only->grade == GRADE_SURE) {
        call_atom(frame, only, call);
        return;
    }
    /* In machine code, the word is more likely set in a way that was not read. */
    if (target == frame->values->zero && frame->symbol &&
        frame->symbol->function->summary->is_machine_code) {
        call_unknown(frame, only, call);
        return;
    }
    const Flow before = frame->flow;
    Flow after = {0}, thrown = {0};
    CalleeList callees = list_callees(frame, target);
    Worlds seen = 0, shared = 0;
    bool has_test = false;
    EACH (callee, callees) {
        shared |= seen & cond_worlds(&callee->when);
        seen |= cond_worlds(&callee->when);
        frame->flow = before;
        frame->flow.path = callee->when;
        frame->thrown = (Flow){0};
        call_atom(frame, callee->atom, call);
        has_test |= is_reached(&frame->flow) && value_tells_of_cpu(frame->results[0]) &&
                    value_is_flags(frame->results[0]);
        Flow returned = frame->flow;
        returned.values = (const Value **)arena_copy(
            scratch_of(frame), (const void *)frame->results, sizeof frame->results);
        flow_join(frame, &after, &returned, &before.path, MOST_RESULTS, NULL, 0);
        if (call.has_handler) {
            flow_join(frame, &thrown, &frame->thrown, &before.path, 0, NULL, 0);
        }
    }
    frame->flow = before;
    frame->flow.path = cond_within(&before.path, cond_worlds(&after.path));
    frame->thrown = thrown;
    give_results(frame, frame->values->data);
    for (size_t index = 0; index < MOST_RESULTS && is_reached(&after); index++) {
        frame->flow.state = after.state;
        frame->results[index] = after.values[index];
    }
    /* Each of several tests may speak for a kernel of its own, and which was asked is now lost. */
    if (has_test && shared) {
        frame->results[0] =
            value_cap_grade(frame->values, frame->results[0], GRADE_DOUBTED,
                            symbol_cause(frame->solver, CAUSE_POINTER_RESULT, frame->symbol));
    }
}
