#include "sema/loops/count.h"

enum { MOST_INPUTS = 6, MOST_REPEATS = 70000 };

typedef struct {
    ValueList inputs;
    ValueList phis; /* at the heads of loops */
    bool has_data;
} CountSlice;

static CountSlice slice_of(const LoopCode *code, ValueList values) {
    Arena *arena = code->arena;
    bool *is_seen = NEW_ARRAY(arena, bool, code->body->instructions.count);
    CountSlice slice = {0};
    ValueList pending = {0};
    EACH (value, values) {
        PUSH(arena, pending, *value);
    }
    for (size_t next = 0; next < pending.count; next++) {
        SsaValue value = pending.items[next];
        const SsaInstruction *instruction = code_at(code, value);
        bool is_data = is_data_vector(instruction->type) || instruction->type.kind == SSA_FLOAT;
        slice.has_data |= is_data;
        if (is_seen[value] || is_data) {
            continue;
        }
        is_seen[value] = true;
        if (instruction->opcode == SSA_PARAMETER || instruction->opcode == SSA_LOAD ||
            instruction->opcode == SSA_CALL) {
            PUSH(arena, slice.inputs, value);
            continue;
        }
        if (is_loop_phi(code, value)) {
            PUSH(arena, slice.phis, value);
        }
        for (size_t index = 0; index < ssa_operand_count(instruction); index++) {
            PUSH(arena, pending, ssa_operand(code->body, instruction, index));
        }
    }
    return slice;
}

/* Each symbol once, as a run that knows no input gives them. */
static CountList inputs_behind(LoopRun *run, ValueList values) {
    const LoopCode *code = run->state.code;
    CountSlice slice = slice_of(code, values);
    CountList inputs = {0};
    if (!slice.inputs.count || !run_with(run, (LoopPlan){.vector_bytes = SEGMENT_BYTES,
                                                         .most_turns = 1,
                                                         .stops_after_loop = true})) {
        return inputs;
    }
    EACH (value, slice.inputs) {
        const Cell *cell = &run->state.cells[*value];
        uint32_t block = code->graph.block_of[*value];
        bool is_new = (block == NO_BLOCK || run->visits[block]) && cell->form.terms &&
                      !cell->is_data && !code_at(code, *value)->type.lanes;
        EACH (input, inputs) {
            is_new &= input->symbol != cell->form.terms;
        }
        if (is_new && inputs.count < MOST_INPUTS) {
            PUSH(code->arena, inputs, (Count){*value, 0, cell->form.terms, .unit = 1});
        }
    }
    return inputs;
}

static bool is_pointer(const LoopCode *code, const Count *input) {
    return code_at(code, input->value)->type.kind == SSA_POINTER;
}

/* A start is best 0, and a factor 1. */
static void add_numbers(const LoopCode *code, CountList inputs, int64_t others, CountList *counts) {
    EACH (input, inputs) {
        Count count = *input;
        EACH (other, inputs) {
            if (others >= 0 && other != input && !is_pointer(code, other)) {
                PUSH(code->arena, count.others, (Binding){other->symbol, linear_number(others)});
            }
        }
        if (!is_pointer(code, input) && (others < 0 || count.others.count)) {
            PUSH(code->arena, *counts, count);
        }
    }
}

CountList counts_behind(LoopRun *run, ValueList values, int64_t unit) {
    const LoopCode *code = run->state.code;
    CountList inputs = inputs_behind(run, values);
    CountList counts = {0};
    for (int64_t others = -1; others <= 1; others++) {
        add_numbers(code, inputs, others, &counts);
    }
    EACH (end, inputs) {
        EACH (start, inputs) {
            if (start != end && is_pointer(code, start) && is_pointer(code, end)) {
                PUSH(code->arena, counts,
                     (Count){end->value, start->value, end->symbol, {0, start->symbol}, unit});
            }
        }
    }
    return counts;
}

LoopPlan plan_for_count(const LoopCode *code, LoopPlan plan, const Count *count, int64_t n) {
    plan.bindings = (BindingList){0};
    if (count->symbol) {
        PUSH(code->arena, plan.bindings,
             (Binding){count->symbol, linear_sum(count->start, linear_number(n * count->unit))});
    }
    EACH (other, count->others) {
        PUSH(code->arena, plan.bindings, *other);
    }
    return plan;
}

bool is_counted_loop(const LoopCode *code, uint32_t head) {
    CountSlice slice = slice_of(code, loop_exits(code, head));
    EACH (input, slice.inputs) {
        slice.has_data |= code->values[*input].varies;
    }
    return !slice.has_data;
}

unsigned constant_repeats(const LoopCode *code, uint32_t head) {
    CountSlice slice = slice_of(code, loop_exits(code, head));
    EACH (phi, slice.phis) {
        /* An index that only starts where the outer loop's stands gives each turn as many. */
        uint32_t block = code->graph.block_of[*phi];
        if (block != head && graph_loop_holds(&code->graph, block, head) &&
            code_at(code, *phi)->type.kind != SSA_POINTER) {
            return 0;
        }
    }
    LoopRun run = run_open(code->arena, code, head);
    LoopPlan plan = {.vector_bytes = SEGMENT_BYTES, .most_turns = 2, .stops_after_loop = true};
    if (!run_with(&run, plan) || !run.is_counted[head] || run.has_guessed_exit) {
        return 0;
    }
    plan.most_turns = MOST_REPEATS;
    run_with(&run, plan);
    return run.has_guessed_exit ? 0 : run.turns - 1;
}
