#include "sema/loops/run.h"

#include <string.h>

/* Of one run, for each turn that it may take, and of all runs toward one goal. */
enum { RUN_STEPS = 60000, TURN_STEPS = 64, GOAL_STEPS = 8000000 };

static bool is_back_edge(const Graph *graph, uint32_t from, uint32_t to) {
    return graph->nodes[to].position <= graph->nodes[from].position;
}

static bool is_around_goal(const LoopRun *run, uint32_t head) {
    return head != run->goal && graph_loop_holds(&run->state.code->graph, head, run->goal);
}

LoopRun run_open(Arena *arena, const LoopCode *code, uint32_t goal) {
    size_t count = code->body->blocks.count;
    LoopRun run = {state_open(arena, code),
                   goal,
                   .visits = NEW_ARRAY(arena, unsigned, count),
                   .leads = NEW_ARRAY(arena, bool, count),
                   .is_counted = NEW_ARRAY(arena, bool, count),
                   .is_vector_loop = NEW_ARRAY(arena, bool, count)};
    ValueList pending = vector_loops(code);
    while (pending.count) {
        run.is_vector_loop[pending.items[--pending.count]] = true;
    }
    run.leads[goal] = true;
    PUSH(arena, pending, goal);
    while (pending.count) {
        uint32_t block = pending.items[--pending.count];
        SsaList predecessors = ssa_predecessors(code->body, block);
        EACH (from, predecessors) {
            bool repeats = is_back_edge(&code->graph, *from, block) &&
                           (block == goal || is_around_goal(&run, block));
            if (!run.leads[*from] && !repeats) {
                run.leads[*from] = true;
                PUSH(arena, pending, *from);
            }
        }
    }
    return run;
}

static SsaValue enter(LoopRun *run, uint32_t from, uint32_t block) {
    const LoopCode *code = run->state.code;
    SsaList predecessors = ssa_predecessors(code->body, block);
    size_t edge = 0;
    while (edge < predecessors.count && predecessors.items[edge] != from) {
        edge++;
    }
    SsaValue first = code->body->blocks.items[block].first;
    SsaValue value = first;
    for (run->incoming.count = 0; code_at(code, value)->opcode == SSA_PHI; value++) {
        PUSH(run->state.arena, run->incoming,
             run->state.cells[operands_at(code, value).items[edge]]);
    }
    for (size_t index = 0; index < run->incoming.count; index++) {
        run->state.cells[first + index] = run->incoming.items[index];
    }
    return value;
}

static bool is_exit(const Graph *graph, uint32_t from, uint32_t to) {
    uint32_t loop = graph->nodes[from].loop;
    return loop != NO_BLOCK && !graph_loop_holds(graph, loop, to);
}

static unsigned weight_of(const LoopCode *code, uint32_t from, uint32_t to) {
    const GraphNode *node = &code->graph.nodes[to];
    return node->dominator == from && to != code->graph.nodes[from].post_dominator
               ? code->weights[to]
               : 0;
}

/* A loop whose turns the inputs count goes on in spite of a test of data. Any other is left. A
 * branch that only sets variables is skipped: it is for a special case, as when rows are missing.
 */
static unsigned appeal_of(const LoopRun *run, uint32_t from, uint32_t to) {
    enum { RETURNS = 1 << 28, KEEPS_TO_LOOP = 1 << 29, LEADS = 1 << 30 };
    const LoopCode *code = run->state.code;
    uint32_t loop = code->graph.nodes[from].loop;
    bool stays = loop != NO_BLOCK && (loop == run->goal || run->is_counted[loop] ||
                                      (is_around_goal(run, loop) && !run->plan.observe));
    bool stops = code_at(code, code->body->blocks.items[to].last)->opcode == SSA_STOP;
    bool skips = to == code->graph.nodes[from].post_dominator;
    return (run->phase == BEFORE_GOAL && run->leads[to] ? LEADS : 0U) |
           (!stops && is_exit(&code->graph, from, to) != stays ? KEEPS_TO_LOOP : 0U) |
           (stops ? 0U : RETURNS) | (2 * weight_of(code, from, to) + skips) % RETURNS;
}

static size_t guess(LoopRun *run, uint32_t block, const Cell *test) {
    const LoopCode *code = run->state.code;
    SsaList successors = ssa_successors(code->body, block);
    size_t best = 0;
    for (size_t index = 1; index < successors.count; index++) {
        if (appeal_of(run, block, successors.items[index]) >
            appeal_of(run, block, successors.items[best])) {
            best = index;
        }
    }
    bool leaves = is_exit(&code->graph, block, successors.items[best]);
    for (size_t index = 0; index < successors.count && run->phase != BEFORE_GOAL; index++) {
        uint32_t other = successors.items[index];
        run->has_guessed_exit |= run->phase == IN_GOAL && is_loop_head(code, run->goal) &&
                                 !graph_loop_holds(&code->graph, run->goal, other);
        run->has_skipped |= index != best && !is_exit(&code->graph, block, other) &&
                            (leaves || (test->is_data && weight_of(code, block, other) > 0));
    }
    run->has_guessed[run->phase] = true;
    return best;
}

static void note_wrapping(LoopRun *run, SsaValue test) {
    const LoopCode *code = run->state.code;
    const SsaInstruction *comparison = code_at(code, test);
    if ((comparison->opcode != SSA_LESS && comparison->opcode != SSA_AT_MOST) ||
        comparison->flags & SSA_SIGNED || run->turns > 1 || run->state.accesses.count ||
        is_loop_phi(code, comparison->b)) {
        return;
    }
    Linear upper = run->state.cells[comparison->b].form;
    if (!upper.terms &&
        linear_unsigned(upper, code_at(code, comparison->b)->type.bits) > INT32_MAX) {
        run->wrapped_bound = test;
    }
}

/* The successor that a decided test leads to, unless the plan overrules it. */
static size_t follow(LoopRun *run, uint32_t block, SsaValue test, size_t decided) {
    const LoopCode *code = run->state.code;
    SsaList successors = ssa_successors(code->body, block);
    uint32_t loop = code->graph.nodes[block].loop;
    for (size_t index = 0; index < successors.count; index++) {
        if (!is_exit(&code->graph, block, successors.items[index])) {
            continue;
        }
        run->is_counted[loop] = true;
        if (loop == run->goal) {
            note_wrapping(run, test);
            return run->plan.leaves_loop ? index : decided;
        }
        if (run->plan.leaves_earlier && run->phase == BEFORE_GOAL && run->is_vector_loop[loop] &&
            !is_around_goal(run, loop)) {
            run->is_forced |= index != decided;
            return index;
        }
    }
    return decided;
}

static uint32_t next_block(LoopRun *run, uint32_t block) {
    const LoopCode *code = run->state.code;
    SsaValue last = code->body->blocks.items[block].last;
    const SsaInstruction *terminator = code_at(code, last);
    SsaList successors = ssa_successors(code->body, block);
    if (successors.count < 2 || terminator->opcode == SSA_INVOKED) {
        return successors.count ? successors.items[0] : NO_BLOCK;
    }
    const Cell *test = &run->state.cells[terminator->opcode == SSA_JUMP ? 0 : terminator->a];
    Linear form = state_resolved(&run->state, test->form);
    if (form.terms) {
        size_t index = guess(run, block, test);
        if (terminator->opcode == SSA_BRANCH && !test->is_data) {
            state_assume(&run->state, form, index == 0);
        }
        return successors.items[index];
    }
    size_t index = terminator->opcode == SSA_BRANCH && !form.constant;
    SsaList cases = operands_at(code, last);
    for (size_t item = 0; item < cases.count; item++) {
        index = linear_equal(run->state.cells[cases.items[item]].form, form) ? item + 1 : index;
    }
    return successors.items[follow(run, block, terminator->a, index)];
}

/* False if the run ends before the block. */
static bool arrive(LoopRun *run, uint32_t from, uint32_t block) {
    const LoopCode *code = run->state.code;
    const Graph *graph = &code->graph;
    bool repeats = from != NO_BLOCK && is_back_edge(graph, from, block);
    if (run->phase == BEFORE_GOAL && !run->leads[block]) {
        return false;
    }
    if (repeats && is_around_goal(run, block) && !run->plan.observe) {
        return false;
    }
    run->is_counted[block] &= repeats;
    if (block == run->goal && (run->phase != AFTER_GOAL || run->plan.observe)) {
        run->phase = IN_GOAL;
        run->state.records = true;
        run->state.turn = ++run->turns;
        run->is_cut = run->turns > run->plan.most_turns;
    } else if (run->phase == IN_GOAL &&
               !(is_loop_head(code, run->goal) && graph_loop_holds(graph, run->goal, block))) {
        run->phase = AFTER_GOAL;
        run->state.turn = 0;
    }
    bool is_past = run->plan.stop && graph->nodes[block].position >= run->plan.stop;
    return !run->is_cut && !(run->phase == AFTER_GOAL && (run->plan.stops_after_loop || is_past));
}

bool run_with(LoopRun *run, LoopPlan plan) {
    const LoopCode *code = run->state.code;
    run->plan = plan;
    run->phase = BEFORE_GOAL;
    run->turns = run->wrapped_bound = 0;
    run->is_cut = run->is_forced = run->has_skipped = run->has_guessed_exit = false;
    memset(run->has_guessed, 0, sizeof run->has_guessed);
    if (run->steps > GOAL_STEPS) {
        return false;
    }
    memset(run->visits, 0, code->body->blocks.count * sizeof *run->visits);
    state_reset(&run->state, plan.bindings, plan.vector_bytes);
    size_t limit = run->steps + RUN_STEPS + (size_t)plan.most_turns * TURN_STEPS;
    uint32_t from = NO_BLOCK;
    for (uint32_t block = 0; block != NO_BLOCK && arrive(run, from, block);
         from = block, block = next_block(run, block)) {
        const SsaBlock *extent = &code->body->blocks.items[block];
        run->visits[block]++;
        run->steps += extent->last - extent->first + 1;
        if (run->steps > limit) {
            run->is_cut = true;
            break;
        }
        for (SsaValue value = enter(run, from, block); value < extent->last; value++) {
            state_evaluate(&run->state, value);
            if (plan.observe && code->values[value].meaning) {
                plan.observe(run, value);
            }
        }
    }
    return run->phase != BEFORE_GOAL;
}
