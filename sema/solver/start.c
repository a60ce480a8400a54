/* The start of the program: its initialisers, then main, and all that outside code may call. */
#include "sema/solver/frame.h"

/* In glibc's sys/ifunc.h, and Bionic's. */
#define IFUNC_HAS_SECOND_ARGUMENT ((uint64_t)1 << 62)

static const Value *pointer_to(Frame *frame, const Symbol *symbol) {
    return value_of_atom(frame->values, atom_pointer(symbol->object, 0));
}

/* Outside code calls a kernel only on CPUs that have what it is compiled for. */
static Worlds worlds_served(const Frame *frame, const Symbol *symbol) {
    const ProjectFunction *function = symbol->function;
    FeatureSet features = function->allowed | function->summary->enabled;
    bool is_kernel = function->is_dispatched || function->summary->is_multiversioned;
    return is_kernel ? ~worlds_without(&frame->solver->slice.worlds, features) : ALL_WORLDS;
}

static void run_entry(Frame *frame, Symbol *symbol, LinkKind kind) {
    /* The count of arguments is data, and their text is the user's. */
    const Value *given =
        value_unknown(frame->values, 64, ORIGIN_OUTSIDE,
                      solver_cause(frame->solver, CAUSE_ENVIRONMENT, "", (Span){0}));
    const Value *arguments[] = {frame->values->data, given, given};
    if (frame->solver->round->is_blind) {
        activate_open(frame, symbol, ACTIVATION_ROOT, (Link){frame->flow.path, .kind = kind});
    } else if (symbol_is_relevant(symbol)) {
        frame->run->steps = 0;
        call_value(frame, pointer_to(frame, symbol),
                   (Invocation){{arguments, COUNT_OF(arguments)}, kind, .is_forced_in = true});
    } else {
        forget_shared(frame, symbol->names);
    }
}

static int compare_starters(const void *left, const void *right) {
    const ProjectFunction *first = (*(Symbol *const *)left)->function;
    const ProjectFunction *second = (*(Symbol *const *)right)->function;
    unsigned orders[2] = {first->summary->start_order, second->summary->start_order};
    if (orders[0] >> 16 != orders[1] >> 16 || first->unit == second->unit) {
        return (orders[0] > orders[1]) - (orders[0] < orders[1]);
    }
    return first->unit < second->unit ? -1 : 1;
}

static bool are_in_one_group(const Symbol *left, const Symbol *right, bool by_unit) {
    return left->function->summary->start_order >> 16 ==
               right->function->summary->start_order >> 16 &&
           (!by_unit || left->function->unit == right->function->unit);
}

/* Runs those of one priority, with their units in falling order. */
static void run_backward(Frame *frame, Symbol *const *starters, size_t count) {
    for (size_t end = count, first = count; end; end = first) {
        while (first && are_in_one_group(starters[first - 1], starters[end - 1], true)) {
            first--;
        }
        for (size_t index = first; index < end && is_reached(&frame->flow); index++) {
            run_entry(frame, starters[index], LINK_START);
        }
    }
}

/* The linker chooses the order of the units, so each two run in both orders. */
static void run_initialisers(Frame *frame) {
    const Slice *slice = &frame->solver->slice;
    SymbolList starters = {0};
    EACH (function, slice->program->functions) {
        Symbol *symbol = symbol_of(slice, *function);
        if ((*function)->summary->runs_at_start && !(*function)->is_duplicate &&
            (symbol_is_relevant(symbol) || symbol->names)) {
            PUSH(scratch_of(frame), starters, symbol);
        }
    }
    SORT(starters, compare_starters);
    for (size_t first = 0, end = 0; first < starters.count; first = end) {
        const Flow before = frame->flow;
        for (; end < starters.count &&
               are_in_one_group(starters.items[first], starters.items[end], false);
             end++) {
            if (is_reached(&frame->flow)) {
                run_entry(frame, starters.items[end], LINK_START);
            }
        }
        if (!are_in_one_group(starters.items[first], starters.items[end - 1], true)) {
            Flow forward = frame->flow;
            frame->flow = before;
            run_backward(frame, starters.items + first, end - first);
            flow_join(frame, &forward, &frame->flow, &before.path, 0, NULL, 0);
            frame->flow = forward;
        }
    }
    /* One that may fail for another reason than the CPU says nothing of what follows. */
    frame->flow.path = cond_sure(cond_worlds(&frame->flow.path));
}

/* What the initialisers leave is the first value that all later code sees. */
static void settle_variables(Frame *frame) {
    State *state = &frame->flow.state;
    TrieHeap *heap = &frame->run->heap;
    TrieEntryList cells = trie_range(heap, state->cells, 0, cell_key(FIRST_PRIVATE - 1, INT32_MAX));
    EACH (entry, cells) {
        Region *region = &symbol_at(&frame->solver->slice, (uint32_t)(entry->key >> 32))->region;
        Slot slot = *entry->slot;
        hand_on(frame, slot.value, (Handing){LINK_STORE, region, GRADE_SURE});
        slot.value = make_shareable(frame, slot.value);
        slot.is_dirty = false;
        state->cells = trie_put(heap, state->cells, entry->key, slot);
        region_start(frame->solver, region, access_at(key_offset(entry->key), slot.size),
                     slot.value);
        if (slot.member) {
            region_write(frame->solver, member_at(&frame->solver->slice, slot.member),
                         access_at(slot.inner, slot.size), &frame->flow.path, slot.value,
                         WRITE_USUAL);
        }
    }
    state->has_dirty_variables = false;
    flush_escaped(frame, 0);
}

static void open_root(Frame *frame, const Root *root) {
    Symbol *symbol = root->symbol;
    const FunctionSummary *summary = symbol->function->summary;
    Cond when = cond_graded(cond_worlds(&frame->flow.path) & worlds_served(frame, symbol),
                            root->grade, root->why);
    activate_open(frame, symbol, ACTIVATION_ROOT,
                  summary->runs_at_exit ? (Link){frame->flow.path, .kind = LINK_START}
                                        : (Link){when, .kind = LINK_ROOT});
}

void run_start(Frame *frame) {
    Round *round = frame->solver->round;
    frame->flow.state.stale = 0;
    frame->entered = node_of(frame)->entered = ALL_WORLDS;
    frame->run->is_starting = true;
    run_initialisers(frame);
    frame->run->is_starting = false;
    if (!is_reached(&frame->flow)) {
        /* They cannot all end every run, so something in them was misread. */
        frame->flow = (Flow){cond_sure(ALL_WORLDS), {.stale = ALL_VARIABLES}};
    }
    settle_variables(frame);
    round->start->returns = frame->flow.path;
    const Flow started = frame->flow;
    EACH (root, round->roots) {
        frame->flow = started;
        if (!root->symbol->is_main) {
            open_root(frame, root);
            continue;
        }
        frame->flow.path = cond_within(&started.path, worlds_served(frame, root->symbol));
        run_entry(frame, root->symbol, LINK_ROOT);
        if (is_reached(&frame->flow)) {
            flush_variables(frame, 0);
            flush_escaped(frame, 0);
        }
    }
}

/* The loader gives it HWCAP, and a struct with its size and both words. */
void run_resolver(Frame *frame) {
    Solver *solver = frame->solver;
    Values *values = frame->values;
    frame->symbol->is_activated = true;
    frame->entered = node_of(frame)->entered = ALL_WORLDS;
    if (!frame->symbol->function->summary->references.count) {
        return;
    }
    const Value *hwcap = answer_in_auxv(&solver->system, LINUX_AT_HWCAP, false);
    const Value *fields[] = {value_number(values, 24), hwcap,
                             answer_in_auxv(&solver->system, LINUX_AT_HWCAP2, false)};
    uint32_t more = object_new(frame, (HeapObject){0});
    for (size_t index = 0; index < COUNT_OF(fields); index++) {
        cells_write(frame, &frame->flow.state, more, (int64_t)index * 8, (Slot){fields[index], 8});
    }
    const Value *arguments[] = {solver->pointer_size == 8
                                    ? value_apply(values, SSA_OR, 64, hwcap,
                                                  value_number(values, IFUNC_HAS_SECOND_ARGUMENT))
                                    : value_truncate(values, hwcap, 32),
                                value_of_atom(values, atom_pointer(more, 0))};
    solver->round->is_mentioned[frame->symbol->first_mention] = true;
    call_value(frame, solver_address(solver, frame->symbol, 0, 0),
               (Invocation){{arguments, COUNT_OF(arguments)}, LINK_CALL, .is_forced_in = true});
    if (is_reached(&frame->flow)) {
        hand_on(frame, frame->results[0], (Handing){LINK_HANDED, .grade = GRADE_SURE});
        flush_variables(frame, 0);
    }
}
