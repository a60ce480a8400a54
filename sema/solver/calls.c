/* How a call is followed: in place, by an activation of its own, or not at all. */
#include "sema/solver/frame.h"

/* In instructions. */
enum { TINY = 80, SMALL = 400, MEDIUM = 3000, LARGE = 20000 };
enum { DEEPEST_IN_PLACE = 24, DEEPEST_HELPER = 6, MOST_CONTEXTS = 32, NOTABLE_DEPTH = 2 };
enum { FARTHEST_QUERY = 8, FARTHEST_DETECTION = 4, SHARE_IN_PLACE = 128 };

void give_results(Frame *frame, const Value *value) {
    for (size_t index = 0; index < MOST_RESULTS; index++) {
        frame->results[index] = value;
    }
}

bool is_close(const Solver *solver, const Symbol *symbol) {
    /* Most of what is next to a kernel in a built file is long, and has no test. */
    bool is_built = symbol->function && symbol->function->summary->is_built;
    return solver->slice.effort == EFFORT_CLOSE || (symbol->kernel_distance <= 1 && !is_built) ||
           symbol->test_distance <= 1;
}

/* A small function that may return what a test said. */
static bool is_query(const Symbol *symbol) {
    return !symbol_leads(symbol) && (symbol->test_distance <= 2 ||
                                     (symbol->test_distance <= FARTHEST_QUERY &&
                                      symbol->function->summary->body.instructions.count <= TINY));
}

/* A probe for SIGILL is the only kernel that such code leads to. */
static bool is_detection(const Solver *solver, const Symbol *symbol) {
    return symbol->system_distance <= FARTHEST_DETECTION &&
           symbol->function->summary->body.instructions.count <= SMALL &&
           !symbol->function->summary->is_built &&
           (!symbol_leads(symbol) || solver->slice.catches_illegal);
}

static bool is_read(const Symbol *callee, size_t index) {
    return index >= 32 || callee->parameters >> index & 1;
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

static bool take_for_wish(Atom *atom, const void *cause) {
    if (atom->origin == ORIGIN_OUTSIDE) {
        atom_cap_grade(atom, GRADE_ASSUMED, *(const CauseId *)cause);
    }
    return true;
}

/* The user gave it, but not as an argument of this call. */
static bool is_setting(const Frame *frame, const Atom *atom) {
    for (size_t index = 0; index < frame->arguments.count; index++) {
        EACH_ATOM(part, given, frame->arguments.items[index]) {
            if (given->cause == atom->cause) {
                return false;
            }
        }
    }
    return atom->origin == ORIGIN_OUTSIDE;
}

/* A setting that a test may return on any CPU, in place of its answer, forces that answer. */
static const Value *with_wishes(Frame *frame, const Value *result) {
    if (result->origin != ORIGIN_OUTSIDE || !value_tells_of_cpu(result)) {
        return result;
    }
    EACH (part, *result) {
        size_t given = 0;
        for (size_t index = 0; index < part->set->count; index++) {
            given += is_setting(frame, &part->set->items[index]);
        }
        if (!given || given == part->set->count) {
            return result;
        }
    }
    CauseId cause = symbol_cause(frame->solver, CAUSE_FORCED, frame->symbol);
    return value_change(frame->values, result, take_for_wish, &cause);
}

/* Whether its result, or that it returns at all, may tell of the CPU. */
static bool may_answer(const Frame *frame) {
    if (!is_reached(&frame->returned)) {
        return false;
    }
    const Value *result = frame->returned.values[0];
    return cond_worlds(&frame->returned.path) != frame->entered || value_tells_of_cpu(result) ||
           result->origin == ORIGIN_COLD || result->origin == ORIGIN_DOUBT;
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
        hand_on(frame, frame->arguments.items[index], (Handing){LINK_HANDED, .grade = GRADE_SURE});
    }
    run_body(frame);
    symbol->was_interpreted = true;
    symbol->returns_answer |= may_answer(frame);
    if (frame->landings.count && frame->returned.state.may_block_signal) {
        solver->round->signal_blocker = symbol;
    }
    if (symbol->is_prober && is_reached(&frame->returned)) {
        frame->returned.values[0] = with_wishes(frame, frame->returned.values[0]);
    }
    if (symbol->function->summary->is_chooser && is_reached(&frame->returned)) {
        frame->flow = frame->returned; /* it answers for its stores, and not its caller */
        flush_variables(frame, 0);
        frame->returned = frame->flow;
    }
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
                          bool is_notable) {
    const Flow before = frame->flow;
    Frame inner = {frame->run,
                   frame->solver,
                   frame->values,
                   frame,
                   scope_for(frame, callee),
                   callee,
                   .arguments = call.arguments,
                   .depth = frame->depth + 1,
                   .is_close = is_notable || is_close(frame->solver, callee) ||
                               (frame->is_close && is_query(callee)),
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
    for (size_t index = 0; index < arguments.count; index++) {
        if (!callee.symbol || is_read(callee.symbol, index)) {
            taint_objects(frame, arguments.items[index], &callee.unknown);
            hand_on(frame, arguments.items[index],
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
                                     bool has_raw_answer) {
    const Atom *atom = value_atom(value);
    const Symbol *pointed = atom ? atom_symbol(frame, atom) : NULL;
    Effort effort = frame->solver->slice.effort;
    bool is_close_by = has_raw_answer || callee->region.is_hot || effort == EFFORT_CLOSE ||
                       (callee->test_distance <= 2 && !symbol_leads(callee)) ||
                       (callee->system_distance != FAR && frame->solver->slice.catches_illegal &&
                        callee->function->summary->body.instructions.count <= TINY) ||
                       (effort == EFFORT_ALL && callee->kernel_distance <= 1);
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
    bool has_raw_answer = false;
    EACH (argument, call.arguments) {
        has_raw_answer |= is_raw_answer(frame, *argument);
    }
    for (size_t index = 0; index < call.arguments.count; index++) {
        if (index >= MOST_ARGUMENTS) {
            lose_track(frame, call.arguments.items[index]);
        } else if (is_read(callee, index)) {
            context.arguments[index] =
                context_argument(frame, callee, call.arguments.items[index], has_raw_answer);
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

typedef struct {
    bool is_notable, has_notable_pointer, has_private;
} Given;

static Given weigh_arguments(Frame *frame, const Symbol *callee, Arguments arguments) {
    Given given = {0};
    for (size_t index = 0; index < arguments.count; index++) {
        const Value *value = arguments.items[index];
        if (!is_read(callee, index)) {
            continue;
        }
        bool is_worth = is_notable(frame, value, NOTABLE_DEPTH);
        given.is_notable |= is_worth;
        given.has_notable_pointer |= is_worth && value->has_pointer;
        EACH_ATOM(part, atom, value->has_pointer ? value : frame->values->nothing) {
            given.has_private |=
                is_private(atom->object) && !object_at(frame, atom->object)->is_escaped;
        }
    }
    return given;
}

static bool can_run_in_place(const Frame *frame, const Symbol *callee) {
    for (const Frame *outer = frame; outer; outer = outer->caller) {
        if (outer->symbol == callee) {
            return false;
        }
    }
    return frame->depth < DEEPEST_IN_PLACE;
}

/* Its answers may pass through any number of small wrappers, as those of std::optional. One that
 * makes an object is none. */
static bool is_part_of_detection(const Frame *frame, const Symbol *callee, Given given) {
    return frame->is_detecting && (given.has_private || !callee->returns_pointer) &&
           (is_detection(frame->solver, callee) ||
            (!symbol_leads(callee) && callee->function->summary->body.instructions.count <= TINY));
}

static size_t largest_in_place(const Frame *frame, const Symbol *callee, Given given) {
    Effort effort = frame->solver->slice.effort;
    /* A lazy detection is named at each test. An activation runs it once for them all. */
    if (callee->work_in_place > frame->solver->budget / SHARE_IN_PLACE && !given.has_private &&
        !given.is_notable && symbol_is_relevant(callee)) {
        return 0;
    }
    if (!has_fuel(frame)) {
        return is_query(callee) && callee->test_distance <= 1 ? TINY : 0;
    }
    if (effort != EFFORT_CLOSE && !given.is_notable && is_part_of_detection(frame, callee, given)) {
        return SMALL;
    }
    if (effort == EFFORT_CLOSE) {
        return symbol_is_relevant(callee) || given.is_notable ? LARGE : SMALL;
    }
    /* Work that only passes a level on to its kernels is the same for all its callers. */
    if (symbol_leads(callee) && callee->function->summary->has_loop && !given.has_notable_pointer &&
        callee->test_distance > 1) {
        return 0;
    }
    if (given.is_notable) {
        return given.has_private || given.has_notable_pointer ? MEDIUM : SMALL;
    }
    if (is_query(callee) && (frame->is_close || given.has_private)) {
        return callee->is_prober ? MEDIUM : SMALL;
    }
    if (callee->region.is_hot ||
        (effort == EFFORT_ALL && given.has_private && callee->kernel_distance <= 1)) {
        return SMALL;
    }
    bool is_helper = frame->is_close && frame->depth < DEEPEST_HELPER && effort == EFFORT_ALL &&
                     !symbol_leads(callee);
    return is_helper || (callee->test_distance <= 4 && given.has_private && !symbol_leads(callee))
               ? TINY
               : 0;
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
    size_t size = summary->body.instructions.count;
    bool is_safe = symbol_leads(callee) && is_safe_unread(frame, callee, &frame->flow.path);
    bool is_skipped = !summary->body.blocks.count || (is_safe && callee->function->is_dispatched);
    bool is_probe = is_part_of_probe(frame, callee);
    is_skipped |= !given.is_notable && !is_probe && !is_part_of_detection(frame, callee, given) &&
                  !(frame->is_close && is_query(callee)) && symbol_is_relevant(callee) &&
                  symbol_is_far(&frame->solver->slice, callee);
    if (!is_skipped && can_run_in_place(frame, callee) &&
        (call.is_forced_in || is_probe || size <= largest_in_place(frame, callee, given))) {
        call_in_place(frame, callee, mention, call, given.is_notable);
        return;
    }
    doubt_unseen_probe(frame, callee);
    if (!is_skipped && (given.is_notable || (symbol_is_relevant(callee) && !is_safe))) {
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
    const Flow before = frame->flow;
    Flow after = {0}, thrown = {0};
    CalleeList callees = list_callees(frame, target);
    EACH (callee, callees) {
        frame->flow = before;
        frame->flow.path = callee->when;
        frame->thrown = (Flow){0};
        call_atom(frame, callee->atom, call);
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
}
