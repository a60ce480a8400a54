/* The order in which blocks run: once each, but a loop until nothing changes. A loop is unrolled
 * while its exits are decided and it has to do with answers. */
#include "sema/solver/frame.h"

#include <string.h>

enum {
    FUEL = 20000, /* instructions in one run, after which nothing is unrolled or run in place */
    MOST_TURNS = 320,
    MOST_DULL_TURNS = 8,
    MOST_CHANGES = 200,
    LARGEST_RUN = 120 << 20,
    LARGEST_SOLVE = 260 << 20
};

bool has_fuel(const Frame *frame) {
    return frame->run->steps - frame->first_step <
           (frame->solver->slice.effort == EFFORT_CLOSE ? 8 * FUEL : FUEL);
}

bool is_out_of_budget(Execution *run) {
    Solver *solver = run->solver;
    solver->is_exhausted |= solver->values.work > solver->budget || run->heap.bytes > LARGEST_RUN ||
                            solver->values.bytes + solver->round_bytes > LARGEST_SOLVE;
    return solver->is_exhausted;
}

static size_t phi_count(const SsaBody *body, uint32_t block) {
    SsaValue at = body->blocks.items[block].first;
    while (ssa_at(body, at)->opcode == SSA_PHI) {
        at++;
    }
    return at - body->blocks.items[block].first;
}

static const Cond *base_of(const Frame *frame, uint32_t block) {
    static const Cond always = {{ALL_WORLDS, ALL_WORLDS, ALL_WORLDS, ALL_WORLDS, ALL_WORLDS}};
    uint32_t above = block == NO_BLOCK ? NO_BLOCK : frame->code->graph.nodes[block].dominator;
    return above != NO_BLOCK && frame->block_paths[above] ? frame->block_paths[above] : &always;
}

static bool join_at(Frame *frame, uint32_t block, Flow *into, const Flow *more, unsigned changes) {
    const SsaBody *body = frame->code->body;
    return flow_join(frame, into, more, base_of(frame, block), phi_count(body, block),
                     ssa_at(body, body->blocks.items[block].first), changes);
}

static bool leaves_loop(const Graph *graph, uint32_t from, uint32_t to) {
    uint32_t head = graph->nodes[from].loop;
    return head != NO_BLOCK && !graph_loop_holds(graph, head, to);
}

/* Later turns change the loop's values, so a path that leaves it takes its own along. */
static void keep_live_out(Frame *frame, uint32_t from, uint32_t to) {
    const Graph *graph = &frame->code->graph;
    for (uint32_t head = graph->nodes[from].loop;
         head != NO_BLOCK && !graph_loop_holds(graph, head, to);
         head = graph->nodes[head].outer_loop) {
        EACH (value, frame->code->live_out[head]) {
            if (frame->defined[*value]) {
                set_fact(frame, *value, value_of(frame, *value));
            }
        }
    }
}

static void follow_edge(Frame *frame, uint32_t from, uint32_t to) {
    const SsaBody *body = frame->code->body;
    size_t count = phi_count(body, to), edge = 0;
    SsaList predecessors = ssa_predecessors(body, to);
    while (count && predecessors.items[edge] != from) {
        edge++;
    }
    const Value **values = count ? NEW_ARRAY(scratch_of(frame), const Value *, count) : NULL;
    for (size_t index = 0; index < count; index++) {
        SsaValue phi = body->blocks.items[to].first + (SsaValue)index;
        values[index] = value_truncate(
            frame->values, value_of(frame, ssa_list(body, ssa_at(body, phi)).items[edge]),
            width_of(frame, phi));
    }
    frame->values->work += count + 1;
    frame->run->heap.bytes += count * sizeof(Value *);
    keep_live_out(frame, from, to);
    Flow flow = frame->flow;
    flow.values = values;
    if (!frame->pending[to]) {
        frame->pending[to] = NEW(scratch_of(frame), Flow);
        frame->run->heap.bytes += sizeof(Flow);
    }
    join_at(frame, to, frame->pending[to], &flow, 0);
}

/* Whatever a doubted branch does, its paths get to where they meet. */
static void note_doubt(Frame *frame, uint32_t block, const Cond *path) {
    uint32_t meeting = frame->code->graph.nodes[block].post_dominator;
    if (meeting != NO_BLOCK && !frame->rejoined[meeting]) {
        frame->rejoined[meeting] = NEW(scratch_of(frame), Cond);
    }
    Cond *rejoined = meeting == NO_BLOCK ? &frame->rejoined_at_exit : frame->rejoined[meeting];
    *rejoined = cond_or(rejoined, path);
}

/* Sets the frame's flow to that of one way out of a branch on the value. */
static bool take_way(Frame *frame, const Flow *before, const Value *value, const Cond *truth,
                     uint32_t from, uint32_t to) {
    frame->flow = *before;
    note_decision(frame, value, truth, to);
    Cond path = value_tells_of_cpu(value) ? cond_having_asked(&before->path) : before->path;
    frame->flow.path = cond_and(&path, truth);
    if (cond_worlds(truth) != truth->at[GRADE_SURE]) {
        note_doubt(frame, from, &before->path);
    }
    if (leaves_loop(&frame->code->graph, from, to)) {
        frame->is_exit_decided |= cond_worlds(&frame->flow.path) != cond_worlds(&before->path);
    }
    return is_reached(&frame->flow);
}

static bool is_worth_narrowing(const Frame *frame, const Value *value) {
    return frame->is_close || value_tells_of_cpu(value);
}

static bool tests_allocation(Frame *frame, SsaValue condition) {
    const SsaInstruction *test = ssa_at(frame->code->body, condition);
    const Value *pointer =
        test->opcode == SSA_EQUAL || test->opcode == SSA_UNEQUAL ? frame->defined[test->a] : NULL;
    const Set *set =
        pointer && pointer->has_pointer && pointer->count == 1 ? pointer->items->set : NULL;
    return set && set->count == 2 && is_private(set->items[0].object | set->items[1].object);
}

static void branch(Frame *frame, uint32_t block, const SsaInstruction *instruction) {
    SsaList successors = ssa_successors(frame->code->body, block);
    const Value *value = value_of(frame, instruction->a);
    const Flow before = frame->flow;
    for (size_t way = 0; way < 2; way++) {
        Cond truth = value_truth(frame->values, value, width_of(frame, instruction->a), !way);
        if (take_way(frame, &before, value, &truth, block, successors.items[way])) {
            if (is_worth_narrowing(frame, value) || tests_allocation(frame, instruction->a)) {
                assume_truth(frame, instruction->a, !way);
            }
            follow_edge(frame, block, successors.items[way]);
        }
    }
}

static void choose_case(Frame *frame, uint32_t block, const SsaInstruction *instruction) {
    Values *values = frame->values;
    SsaList successors = ssa_successors(frame->code->body, block);
    SsaList cases = ssa_list(frame->code->body, instruction);
    const Value *value = value_of(frame, instruction->a), *rest = value;
    const Flow before = frame->flow;
    Computation test = {SSA_EQUAL, width_of(frame, instruction->a), 1};
    Cond otherwise = cond_sure(ALL_WORLDS);
    for (size_t index = 0; index < cases.count; index++) {
        const Value *label = value_of(frame, cases.items[index]);
        frame->flow = before;
        const Value *matches = model_compared(frame, &test, instruction->a, label);
        matches = matches ? matches
                          : value_compute(values, &test,
                                          compared_with(frame, instruction->a, value, label, true),
                                          label);
        Cond truth = value_truth(values, matches, 1, true);
        if (take_way(frame, &before, value, &truth, block, successors.items[index + 1])) {
            if (is_worth_narrowing(frame, value)) {
                assume_value(frame, instruction->a, label);
            }
            follow_edge(frame, block, successors.items[index + 1]);
        }
        if (cond_worlds(&otherwise)) {
            Cond differs = value_truth(values, value_compute(values, &test, rest, label), 1, false);
            otherwise = cond_and(&otherwise, &differs);
            rest = value_narrow(values, &test, rest, label, false, values->zero);
        }
    }
    /* What is left may all be less believed than the whole. */
    Cond left = NEVER;
    EACH_ATOM(part, atom, rest) {
        Cond own =
            cond_graded(part->worlds, value_atom(value) ? GRADE_SURE : atom->grade, atom->why);
        left = cond_or(&left, &own);
    }
    otherwise = cond_and(&otherwise, &left);
    if (take_way(frame, &before, value, &otherwise, block, successors.items[0])) {
        if (is_worth_narrowing(frame, value)) {
            assume_value(frame, instruction->a, rest);
        }
        follow_edge(frame, block, successors.items[0]);
    }
}

static void leave(Frame *frame, const SsaInstruction *instruction) {
    SsaList list = ssa_list(frame->code->body, instruction);
    Flow flow = frame->flow;
    flow.facts = NULL;
    flow.values = NEW_ARRAY(scratch_of(frame), const Value *, MOST_RESULTS);
    for (size_t index = 0; index < list.count || index < MOST_RESULTS; index++) {
        const Value *value =
            index < list.count ? value_of(frame, list.items[index]) : frame->values->data;
        if (index < MOST_RESULTS) {
            flow.values[index] = value;
            frame->symbol->mixes_answers |= value->origin == ORIGIN_COLD &&
                                            value_tells_of_cpu(value) &&
                                            frame->symbol->test_distance <= 2;
        } else {
            lose_track(frame, value);
        }
    }
    flow_join(frame, &frame->returned, &flow, base_of(frame, NO_BLOCK), MOST_RESULTS, NULL, 0);
}

static void finish_block(Frame *frame, uint32_t block, const SsaInstruction *instruction) {
    SsaList successors = ssa_successors(frame->code->body, block);
    const Flow before = frame->flow;
    if (instruction->opcode == SSA_BRANCH) {
        branch(frame, block, instruction);
    } else if (instruction->opcode == SSA_SWITCH) {
        choose_case(frame, block, instruction);
    } else if (instruction->opcode == SSA_RETURN) {
        leave(frame, instruction);
    } else if (instruction->opcode == SSA_UNWIND && frame->is_caught) {
        flow_join(frame, &frame->unwound, &before, base_of(frame, NO_BLOCK), 0, NULL, 0);
    } else if (instruction->opcode == SSA_UNWIND || instruction->opcode == SSA_STOP) {
        frame->stopped |= instruction->opcode == SSA_STOP ? cond_worlds(&before.path) : 0;
        flush_variables(frame, 0);
        flush_escaped(frame, 0);
    } else {
        size_t count = instruction->opcode == SSA_INVOKED ? 1 : successors.count;
        for (size_t index = 0; index < count; index++) {
            frame->flow = before;
            follow_edge(frame, block, successors.items[index]);
        }
    }
}

static void enter_block(Frame *frame, uint32_t block) {
    frame->flow = *frame->pending[block];
    frame->pending[block]->path = NEVER;
    if (frame->rejoined[block]) {
        Cond restored = cond_within(frame->rejoined[block], cond_worlds(&frame->flow.path));
        frame->flow.path = cond_or(&frame->flow.path, &restored);
        *frame->rejoined[block] = NEVER;
    }
    if (ssa_successors(frame->code->body, block).count > 1 ||
        frame->code->graph.nodes[block].loop != NO_BLOCK ||
        !cond_equal(&frame->flow.path, base_of(frame, NO_BLOCK))) {
        if (!frame->block_paths[block]) {
            frame->block_paths[block] = NEW(scratch_of(frame), Cond);
            frame->run->heap.bytes += sizeof(Cond);
        }
        *frame->block_paths[block] = frame->flow.path;
    }
}

/* From the frame's instruction on. */
static void run_rest_of_block(Frame *frame, uint32_t block) {
    const SsaBody *body = frame->code->body;
    const SsaBlock *range = &body->blocks.items[block];
    frame->thrown = (Flow){0};
    const Value **phis = frame->flow.values;
    for (; frame->at < range->last && is_reached(&frame->flow); frame->at++) {
        const SsaInstruction *instruction = ssa_at(body, frame->at);
        if (instruction->opcode == SSA_PHI) {
            frame->defined[frame->at] = phis[frame->at - range->first];
        } else {
            execute(frame, instruction);
        }
    }
    frame->at = range->last;
    const SsaInstruction *last = ssa_at(body, range->last);
    if (is_reached(&frame->flow)) {
        finish_block(frame, block, last);
    }
    if (last->opcode == SSA_INVOKED && is_reached(&frame->thrown)) {
        frame->flow = frame->thrown;
        if (frame->symbol->function->summary->is_machine_code) {
            doubt_landing(frame);
        }
        follow_edge(frame, block, ssa_successors(body, block).items[1]);
    }
}

/* The two returns of a setjmp stay apart as far as the branch on its result. */
static void run_second_returns(Frame *frame, uint32_t block) {
    const SsaBlock *range = &frame->code->body->blocks.items[block];
    const Value **defined = frame->defined + range->first;
    size_t count = range->last - range->first;
    const Value **all = (const Value **)arena_copy(scratch_of(frame), (const void *)defined,
                                                   count * sizeof(Value *));
    while (take_second_return(frame)) {
        frame->at++;
        run_rest_of_block(frame, block);
        for (size_t index = 0; index < count; index++) {
            all[index] = all[index] && defined[index]
                             ? value_join(frame->values, all[index], defined[index])
                             : defined[index];
        }
    }
    memcpy((void *)defined, (const void *)all, count * sizeof(Value *));
}

static void run_block(Frame *frame, uint32_t block) {
    if (!frame->pending[block] || !is_reached(frame->pending[block]) ||
        is_out_of_budget(frame->run)) {
        return;
    }
    enter_block(frame, block);
    frame->at = frame->code->body->blocks.items[block].first;
    run_rest_of_block(frame, block);
    if (frame->landings.count) {
        run_second_returns(frame, block);
    }
}

/* Facts about what the next turn computes again. */
static void drop_facts_of_loop(Frame *frame, uint32_t head, Flow *flow) {
    const Code *code = frame->code;
    TrieEntryList facts = trie_range(&frame->run->heap, flow->facts, 0, UINT64_MAX);
    frame->values->work += facts.count / 4;
    EACH (fact, facts) {
        SsaValue value = (SsaValue)(fact->key / 2);
        uint32_t block = code->graph.block_of[value];
        uint32_t position = fact->key % 2       ? code->anchors[value]
                            : block == NO_BLOCK ? 0
                                                : code->graph.nodes[block].position;
        if (position >= code->graph.nodes[head].position) {
            flow->facts = trie_remove(&frame->run->heap, flow->facts, fact->key, fact->key);
        }
    }
    flow->state.auxv_key = 0;
    flow->state.succeeded = 0;
}

static bool blur_counter(Atom *atom, const void *context) {
    const Atom *unknown = context;
    if (atom->is_pointer) {
        atom->stride = 1;
        atom_taint(atom, ORIGIN_BLURRED, unknown->cause);
    } else if (atom->origin < ORIGIN_COLD) {
        *atom = *unknown;
    }
    return true;
}

/* A loop over data then takes one turn, in place of two. */
static void widen_counters(Frame *frame, uint32_t head, Flow *entry) {
    const SsaBody *body = frame->code->body;
    size_t count = phi_count(body, head);
    for (size_t index = 0; index < count; index++) {
        SsaValue phi = body->blocks.items[head].first + (SsaValue)index;
        if (frame->code->roles[phi] & ROLE_COUNTER && !is_notable(frame, entry->values[index], 0)) {
            Atom unknown = atom_unknown(width_of(frame, phi), ORIGIN_BLURRED, frame->values->blur);
            entry->values[index] =
                value_change(frame->values, entry->values[index], blur_counter, &unknown);
        }
    }
}

static void run_blocks(Frame *frame, uint32_t first, uint32_t end);

static bool may_unroll(const Frame *frame, uint32_t head) {
    const Graph *graph = &frame->code->graph;
    uint32_t outer = graph->nodes[head].outer_loop;
    return frame->is_close && has_fuel(frame) &&
           (outer == NO_BLOCK || frame->solver->slice.effort == EFFORT_CLOSE ||
            (frame->symbol->test_distance <= 1 && graph->nodes[outer].outer_loop == NO_BLOCK));
}

/* What held at the head of an inner loop when it last settled. */
struct Invariant {
    Flow flow;
    unsigned changes, era;
};

/* While the loops around it only widen, an inner loop goes on from where it settled. Starting
 * afresh would cost a power of the depth. */
static const Invariant *invariant_of(const Frame *frame, uint32_t head) {
    const Invariant *known = frame->invariants[head];
    return known && known->era == frame->era && is_reached(frame->pending[head]) ? known : NULL;
}

static void keep_invariant(Frame *frame, uint32_t head, Invariant settled) {
    if (frame->code->graph.nodes[head].outer_loop == NO_BLOCK) {
        return;
    }
    if (!frame->invariants[head]) {
        frame->invariants[head] = NEW(scratch_of(frame), Invariant);
        frame->run->heap.bytes += sizeof settled;
    }
    *frame->invariants[head] = settled;
}

static void run_loop(Frame *frame, uint32_t head) {
    const GraphNode *node = &frame->code->graph.nodes[head];
    if (!frame->pending[head]) {
        frame->pending[head] = NEW(scratch_of(frame), Flow);
    }
    frame->era += node->outer_loop == NO_BLOCK;
    const Invariant *known = invariant_of(frame, head);
    Flow entry = *frame->pending[head];
    bool is_unrolling = may_unroll(frame, head), was_decided = frame->is_exit_decided;
    if (!is_unrolling && is_reached(&entry)) {
        widen_counters(frame, head, &entry);
    }
    if (known) {
        join_at(frame, head, &entry, &known->flow, 0);
        is_unrolling = false;
    }
    unsigned dull_turns =
        frame->solver->slice.effort == EFFORT_CLOSE || !frame->symbol->test_distance
            ? 0
            : MOST_DULL_TURNS;
    const unsigned era = frame->era;
    unsigned changes = known && known->changes ? 1 : 0;
    for (unsigned turn = 0; !is_out_of_budget(frame->run); turn++) {
        uint64_t ticks = frame->run->ticks;
        *frame->pending[head] = entry;
        frame->is_exit_decided = false;
        run_block(frame, head);
        run_blocks(frame, node->position + 1, node->loop_end);
        Flow back = *frame->pending[head], joined = entry;
        frame->pending[head]->path = NEVER;
        if (!is_reached(&back)) {
            break;
        }
        drop_facts_of_loop(frame, head, &back);
        bool is_dull = ticks == frame->run->ticks;
        dull_turns = is_dull ? dull_turns + 1 : 0;
        is_unrolling &= frame->is_exit_decided && dull_turns <= MOST_DULL_TURNS &&
                        turn < MOST_TURNS && has_fuel(frame);
        changes += is_unrolling ? 0U : !changes && is_dull ? 2U : 1U;
        if (!join_at(frame, head, &joined, &back, is_unrolling ? 1 : changes)) {
            keep_invariant(frame, head, (Invariant){entry, changes, era});
            break;
        }
        entry = is_unrolling ? back : joined;
        frame->era += is_unrolling;
        frame->solver->is_exhausted |= changes > MOST_CHANGES;
    }
    frame->is_exit_decided = was_decided;
}

static void run_blocks(Frame *frame, uint32_t first, uint32_t end) {
    const Graph *graph = &frame->code->graph;
    for (uint32_t position = first; position < end;) {
        uint32_t block = graph->order[position];
        if (graph->nodes[block].loop == block) {
            run_loop(frame, block);
            position = graph->nodes[block].loop_end;
        } else {
            run_block(frame, block);
            position++;
        }
    }
}

void run_body(Frame *frame) {
    const SsaBody *body = frame->code->body;
    Arena *arena = scratch_of(frame);
    frame->defined = NEW_ARRAY(arena, const Value *, body->instructions.count);
    frame->has_fact = NEW_ARRAY(arena, bool, body->instructions.count);
    frame->pending = NEW_ARRAY(arena, Flow *, body->blocks.count);
    frame->block_paths = NEW_ARRAY(arena, Cond *, body->blocks.count);
    frame->rejoined = NEW_ARRAY(arena, Cond *, body->blocks.count);
    frame->invariants = NEW_ARRAY(arena, Invariant *, body->blocks.count);
    frame->run->heap.bytes += 9 * body->instructions.count + 32 * body->blocks.count + sizeof(Flow);
    frame->values->work += body->instructions.count / 16;
    frame->pending[0] = NEW(arena, Flow);
    const Flow entry = frame->flow;
    unsigned runs = 0;
    do {
        *frame->pending[0] = entry;
        run_blocks(frame, 0, frame->code->graph.count);
    } while (settle_landings(frame, runs++));
    Cond restored =
        cond_within(&frame->rejoined_at_exit, cond_worlds(&frame->returned.path) & ~frame->stopped);
    frame->returned.path = cond_or(&frame->returned.path, &restored);
}
