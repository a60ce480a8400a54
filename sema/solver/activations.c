#include "sema/solver/inlining.h"
#include "sema/solver/neighbours.h"
#include "sema/solver/regions.h"

enum { DEEPEST_RUN = 12, CHANGES_BEFORE_WIDENING = 4 };

CallNode *node_of(Frame *frame) {
    if (!frame->scope->node) {
        frame->scope->node = NEW(&frame->solver->round->arena, CallNode);
        frame->scope->node->symbol = frame->scope->symbol;
        frame->solver->round_bytes += sizeof(CallNode);
    }
    return frame->scope->node;
}

void add_link(Frame *frame, Link link) {
    link.from = node_of(frame);
    const uintptr_t key[] = {(uintptr_t)link.from, (uintptr_t)link.to, link.kind, link.mention};
    Link *known = map_get_bytes(&frame->run->links, key, sizeof key);
    frame->values->work += 4;
    if (known) {
        known->when = cond_or(&known->when, &link.when);
        known->region = known->region && !known->region->is_hot ? known->region : link.region;
        return;
    }
    known = arena_copy(&frame->solver->round->arena, &link, sizeof link);
    PUSH(&frame->solver->round->arena, link.from->links, known);
    map_put_bytes(scratch_of(frame), &frame->run->links, key, sizeof key, known);
    frame->solver->round_bytes += sizeof link;
}

void add_occurrence(Frame *frame, OccurrenceList *list, uint32_t index, const Cond *when) {
    for (size_t each = list->count; each-- > 0;) {
        if (list->items[each].index == index) {
            list->items[each].when = cond_or(&list->items[each].when, when);
            return;
        }
    }
    frame->values->work += list->count / 16;
    frame->solver->round_bytes += sizeof(Occurrence);
    PUSH(&frame->solver->round->arena, *list, (Occurrence){*when, index});
}

static bool may_read_hot_memory(const Context *context) {
    for (size_t index = 0; index < MOST_ARGUMENTS; index++) {
        if (context->arguments[index] && context->arguments[index]->has_pointer) {
            return true;
        }
    }
    return symbol_asks(context->symbol);
}

static Context with_time(const Frame *frame, Context context) {
    context.is_early = context.kind != ACTIVATION_PLAIN &&
                       (frame->run->is_starting || frame->run->activation->context.is_early) &&
                       may_read_hot_memory(&context);
    return context;
}

static size_t key_size(const Context *context) {
    size_t count = MOST_ARGUMENTS;
    while (count && !context->arguments[count - 1]) {
        count--;
    }
    return offsetof(Context, arguments) + count * sizeof(Value *);
}

bool is_known_context(Frame *frame, Context context) {
    context = with_time(frame, context);
    return map_get_bytes(&frame->solver->round->contexts, &context, key_size(&context));
}

Activation *activate(Frame *frame, Context context, Link link) {
    Solver *solver = frame->solver;
    Round *round = solver->round;
    context = with_time(frame, context);
    size_t size = key_size(&context);
    Activation *activation = map_get_bytes(&round->contexts, &context, size);
    if (!activation) {
        activation = NEW(&round->arena, Activation);
        *activation = (Activation){{context.symbol}, .context = context};
        for (size_t index = 0; index < MOST_RESULTS; index++) {
            activation->results[index] = solver->values.nothing;
        }
        map_put_bytes(&round->arena, &round->contexts, &context, size, activation);
        context.symbol->context_count++;
        solver->round_bytes += sizeof *activation + 2 * size;
    }
    link.to = &activation->node;
    add_link(frame, link);
    Cond reach = cond_and(&frame->outer, &link.when);
    reach = cond_or(&activation->reach, &reach);
    bool is_wider = !cond_equal(&reach, &activation->reach);
    activation->reach = reach;
    /* The caller waits for the results of a call, so that it seldom has to run again. */
    if (!activation->has_run && context.kind == ACTIVATION_CALLED && round->depth < DEEPEST_RUN) {
        run_activation(solver, activation);
    } else if (!activation->has_run || (is_wider && context.kind != ACTIVATION_PLAIN)) {
        solver_enqueue(solver, activation);
    }
    return activation;
}

bool is_safe_unread(const Frame *frame, const Symbol *symbol, const Cond *when) {
    return !symbol_asks(symbol) &&
           !(symbol->wants & cond_worlds(when) & cond_worlds(&frame->outer));
}

void activate_open(Frame *frame, Symbol *symbol, ActivationKind kind, Link link) {
    const FunctionSummary *summary = symbol->function->summary;
    if (!cond_worlds(&link.when) ||
        (kind != ACTIVATION_ROOT && (summary->is_ifunc || summary->is_multiversioned))) {
        return;
    }
    bool is_plain =
        kind != ACTIVATION_ROOT &&
        (frame->run->activation->context.kind == ACTIVATION_PLAIN ||
         (!frame->solver->round->is_blind && is_safe_unread(frame, symbol, &link.when)));
    activate(frame, (Context){symbol, is_plain ? ACTIVATION_PLAIN : kind}, link);
}

/* The references that the entry block calls before anything that could ask the CPU. */
static const bool *find_certain_calls(Frame *frame) {
    const ProjectFunction *function = frame->symbol->function;
    const SsaBody *body = &function->summary->body;
    bool *is_certain = NEW_ARRAY(scratch_of(frame), bool, function->summary->references.count + 1);
    for (SsaValue at = body->blocks.items->first; at < body->blocks.items->last; at++) {
        const SsaInstruction *call = ssa_at(body, at);
        if (call->opcode != SSA_CALL) {
            continue;
        }
        const SsaInstruction *target = ssa_at(body, call->a);
        if (target->opcode != SSA_ADDRESS || function->targets[target->a]->count != 1) {
            break;
        }
        is_certain[target->a] = true;
        if (symbol_asks(symbol_of(&frame->solver->slice, function->targets[target->a]->items[0]))) {
            break;
        }
    }
    return is_certain;
}

static Cond doubt_of_plain(Frame *frame) {
    Solver *solver = frame->solver;
    const Symbol *symbol = frame->symbol;
    bool is_function = symbol_is(symbol, SUMMARY_FUNCTION);
    bool is_unread = is_function ? !symbol->function->is_dispatched || symbol_asks(symbol)
                                 : symbol_is(symbol, SUMMARY_VARIABLE) || symbol_leads(symbol);
    if (solver->round->is_blind && is_unread) {
        return cond_graded(ALL_WORLDS, GRADE_DOUBTED,
                           solver_cause(solver, CAUSE_BUDGET, "", (Span){0}));
    }
    if (is_outlined(symbol->function->summary)) {
        return cond_graded(ALL_WORLDS, GRADE_DOUBTED, unlifted_cause(solver));
    }
    if (is_function && symbol->function->summary->body.blocks.count &&
        symbol_is_far(&solver->slice, symbol) &&
        frame->run->activation->context.kind != ACTIVATION_PLAIN) {
        return cond_graded(ALL_WORLDS, GRADE_COLD,
                           solver_cause(solver, CAUSE_BUDGET, "", (Span){0}));
    }
    if (!is_function && frame->run->activation->context.kind != ACTIVATION_PLAIN &&
        table_has_tests(solver, symbol)) {
        return cond_graded(ALL_WORLDS, GRADE_DOUBTED,
                           symbol_cause(solver, CAUSE_UNFOLLOWED_POINTER, symbol));
    }
    return cond_sure(ALL_WORLDS);
}

/* Where in its variable a table's pointer points, or NO_END if a function names that. */
static int64_t offset_held(const FunctionSummary *summary, uint32_t reference) {
    const SsaRelocation *relocation = reference < summary->body.relocations.count
                                          ? &summary->body.relocations.items[reference]
                                          : NULL;
    return relocation && relocation->reference == reference ? relocation->addend : NO_END;
}

/* Whether the variable is handed on only by the address of another word than that pointer. */
static bool is_kept_apart(Frame *frame, const Symbol *target, uint32_t reference) {
    const SsaBody *body = &frame->symbol->function->summary->body;
    return is_way_to_answers(frame->symbol, target) && reference < body->relocations.count &&
           !region_is_lost_at(frame->solver, frame->run->activation, &frame->symbol->region,
                              body->relocations.items[reference].offset);
}

static void run_plain(Frame *frame) {
    Symbol *symbol = frame->symbol;
    const ProjectFunction *function = symbol->function;
    const FunctionSummary *summary = function->summary;
    Cond when = doubt_of_plain(frame), always = cond_sure(ALL_WORLDS);
    const bool *is_certain = frame->solver->round->is_blind && summary->body.blocks.count
                                 ? find_certain_calls(frame)
                                 : NULL;
    symbol->is_activated = true;
    node_of(frame)->entered = ALL_WORLDS;
    frame->values->work += summary->references.count / 4;
    for (uint32_t index = 0; symbol->has_own_needs && index < summary->uses.count; index++) {
        PUSH(&frame->solver->round->arena, node_of(frame)->uses,
             (Occurrence){summary->uses.items[index].is_certain ? always : when, index});
    }
    lose_rows_behind(frame, symbol);
    for (uint32_t index = 0; index < summary->references.count; index++) {
        frame->solver->round->is_mentioned[symbol->first_mention + index] = true;
        EACH (each, *function->targets[index]) {
            Symbol *target = symbol_of(&frame->solver->slice, *each);
            bool is_call = summary->references.items[index].kind == REFERENCE_CALL;
            bool is_sure =
                summary->references.items[index].is_certain || (is_certain && is_certain[index]);
            if (!symbol_is_relevant(target) || target == symbol) {
                continue;
            }
            if (is_row_behind(symbol, index)) {
                continue;
            }
            if (has_known_touches(symbol, target)) {
                OffsetList places =
                    places_exposed(scratch_of(frame), &frame->solver->slice, symbol, target);
                EACH (place, places) {
                    region_lose(frame->solver, &target->region, *place);
                }
            } else if (symbol_is(target, SUMMARY_VARIABLE) &&
                       !is_kept_apart(frame, target, index)) {
                region_lose(frame->solver, &target->region, offset_held(summary, index));
            }
            activate_open(frame, target, ACTIVATION_HANDED,
                          (Link){is_sure ? always : when, .kind = is_call ? LINK_CALL : LINK_HANDED,
                                 .mention = symbol->first_mention + index});
        }
    }
}

static const Value *open_argument(Frame *frame, ActivationKind kind) {
    const FunctionSummary *summary = frame->symbol->function->summary;
    /* Hand-written code whose address is taken is what was chosen. */
    if (kind == ACTIVATION_CALLED || (kind == ACTIVATION_HANDED && summary->is_hand_written)) {
        return frame->values->data;
    }
    return kind == ACTIVATION_ROOT
               ? value_unknown(frame->values, 64, ORIGIN_OUTSIDE,
                               symbol_cause(frame->solver, CAUSE_ARGUMENT, frame->symbol))
               : value_unknown(frame->values, 64, ORIGIN_CALLBACK,
                               symbol_cause(frame->solver, CAUSE_CALLBACK_ARGUMENT, frame->symbol));
}

/* A pointer that comes from elsewhere gets an object, so that a later store replaces an earlier. */
static void name_pointers(Frame *frame, const Value **arguments, size_t count) {
    const SsaBody *body = &frame->symbol->function->summary->body;
    EACH (instruction, body->instructions) {
        bool is_pointer = instruction->opcode == SSA_PARAMETER && instruction->a < count &&
                          instruction->type.kind == SSA_POINTER;
        const Atom *atom = is_pointer ? value_atom(arguments[instruction->a]) : NULL;
        if (atom && !atom->object && !atom->member && !atom_is_number(atom)) {
            Atom pointer = atom_pointer(
                object_new(frame, (HeapObject){true, .origin = atom->origin, .cause = atom->cause}),
                0);
            pointer.is_vague = true;
            arguments[instruction->a] = value_of_atom(frame->values, pointer);
        }
    }
}

static void keep_results(Frame *frame, Activation *activation) {
    Values *values = frame->values;
    const FunctionSummary *summary = frame->symbol->function->summary;
    frame->flow = frame->returned;
    if (!is_reached(&frame->flow)) {
        return;
    }
    Cond returns = cond_or(&activation->returns, &frame->flow.path);
    bool is_changed = !cond_equal(&returns, &activation->returns);
    unsigned changes = activation->changes > CHANGES_BEFORE_WIDENING
                           ? activation->changes - CHANGES_BEFORE_WIDENING
                           : 0;
    if (activation->context.kind == ACTIVATION_CALLED) {
        is_changed |= keep_effects(frame, activation, !cond_worlds(&activation->returns), changes);
    }
    activation->returns = returns;
    for (size_t index = 0; index < MOST_RESULTS; index++) {
        const Value *old = activation->results[index], *value = frame->returned.values[index];
        if (activation->context.kind != ACTIVATION_CALLED &&
            (!index || !summary->is_machine_code)) {
            Handing handing = handing_by_call(frame);
            handing.kind = activation->context.kind == ACTIVATION_ROOT ? LINK_ROOT : LINK_HANDED;
            hand_on(frame, value, handing);
        }
        value = value_join(values, old, make_shareable(frame, value));
        activation->results[index] = value_widen(values, old, value, 64, changes);
        is_changed |= activation->results[index] != old;
    }
    flush_variables(frame, 0);
    flush_escaped(frame, 0);
    if (is_changed) {
        activation->changes++;
        EACH (caller, activation->callers) {
            solver_enqueue(frame->solver, *caller);
        }
    }
}

static void run_function(Frame *frame, Activation *activation) {
    const Context *context = &activation->context;
    size_t count = frame->symbol->function->summary->body.parameter_count;
    count = count > MOST_ARGUMENTS ? count : MOST_ARGUMENTS;
    const Value **arguments = NEW_ARRAY(scratch_of(frame), const Value *, count);
    const Value *open = open_argument(frame, context->kind);
    uint32_t quantities = code_of(&frame->solver->slice, frame->symbol)->quantities;
    Worlds worlds = ALL_WORLDS;
    for (size_t index = 0; index < count; index++) {
        const Value *given = index < MOST_ARGUMENTS ? context->arguments[index] : NULL;
        given = !given && index < 32 && quantities >> index & 1 ? frame->values->data : given;
        bool is_dropped = index >= MOST_ARGUMENTS && context->kind == ACTIVATION_CALLED;
        arguments[index] =
            given ? given
            : is_dropped
                ? doubted(frame, 64, symbol_cause(frame->solver, CAUSE_UNFOLLOWED, frame->symbol))
                : open;
        worlds &= value_worlds(arguments[index]);
        frame->is_close |= is_notable(frame, arguments[index], 0);
    }
    frame->is_close |= is_close(frame->solver, frame->symbol);
    if (frame->is_close) {
        name_pointers(frame, arguments, count);
    }
    frame->arguments = (Arguments){arguments, count};
    frame->flow.path = cond_sure(worlds);
    run_frame(frame);
    frame->values->blur = frame->symbol->blur;
    keep_results(frame, activation);
}

void run_activation(Solver *solver, Activation *activation) {
    Symbol *symbol = activation->context.symbol;
    CauseId outer_blur = solver->values.blur;
    activation->node = (CallNode){symbol};
    activation->has_run = true;
    Execution run = {solver, activation};
    Scope scope = {&activation->node, symbol};
    Frame frame = {&run,
                   solver,
                   &solver->values,
                   NULL,
                   &scope,
                   symbol,
                   .outer = activation->reach,
                   .flow = {cond_sure(ALL_WORLDS), {.stale = ALL_VARIABLES}}};
    solver->round->depth++;
    solver->values.work += 16;
    const FunctionSummary *summary = symbol ? symbol->function->summary : NULL;
    if (!summary) {
        run_start(&frame);
    } else if (summary->is_ifunc && !solver->round->is_blind) {
        run_resolver(&frame);
    } else if (activation->context.kind == ACTIVATION_PLAIN || !summary->body.blocks.count ||
               solver->round->is_blind ||
               (activation->context.kind != ACTIVATION_CALLED &&
                symbol_is_far(&solver->slice, symbol))) {
        run_plain(&frame);
    } else {
        run_function(&frame, activation);
    }
    solver->round->depth--;
    solver->values.blur = outer_blur;
    arena_close(&run.heap.arena);
}
