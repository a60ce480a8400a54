#include "sema/solver/code.h"

#include "sema/solver/arithmetic.h"

static uint32_t loop_of(const Graph *graph, SsaValue value) {
    uint32_t block = graph->block_of[value];
    return block == NO_BLOCK || graph->nodes[block].position == NO_BLOCK ? NO_BLOCK
                                                                         : graph->nodes[block].loop;
}

/* `outermost` holds, by value, the last loop whose list has it. */
static void note_use(Arena *arena, Code *code, uint32_t *outermost, SsaValue value,
                     uint32_t block) {
    const Graph *graph = &code->graph;
    uint32_t head = code->roles[value] & ROLE_LIVE_OUT ? graph->nodes[outermost[value]].outer_loop
                                                       : loop_of(graph, value);
    for (; head != NO_BLOCK && !graph_loop_holds(graph, head, block);
         head = graph->nodes[head].outer_loop) {
        PUSH(arena, code->live_out[head], value);
        code->roles[value] |= ROLE_LIVE_OUT;
        outermost[value] = head;
    }
}

/* Machine code counts in the low half of a register. */
static SsaValue unconverted(const SsaBody *body, SsaValue value) {
    const SsaInstruction *instruction = ssa_at(body, value);
    return instruction->opcode == SSA_CONVERT ? instruction->a : value;
}

static bool is_step_of(const SsaBody *body, SsaValue step, SsaValue phi) {
    const SsaInstruction *instruction = ssa_at(body, unconverted(body, step));
    return (instruction->opcode == SSA_ADD || instruction->opcode == SSA_SUBTRACT) &&
           unconverted(body, instruction->a) == phi;
}

/* Of `*a = *a & mask | field`, the load; or 0. */
static SsaValue load_for_update(const SsaBody *body, const SsaInstruction *store) {
    const SsaInstruction *merged = ssa_at(body, store->b);
    const SsaInstruction *kept = ssa_at(body, merged->opcode == SSA_OR ? merged->a : 0);
    bool is_masked = kept->opcode == SSA_AND && ssa_at(body, kept->b)->opcode == SSA_CONSTANT;
    const SsaInstruction *load = ssa_at(body, is_masked ? kept->a : 0);
    return load->opcode == SSA_LOAD && load->a == store->a ? kept->a : 0;
}

static void find_roles(Arena *arena, Code *code) {
    const SsaBody *body = code->body;
    Arena scratch = {0};
    uint32_t *outermost = NEW_ARRAY(&scratch, uint32_t, body->instructions.count);
    for (uint32_t position = 0; position < code->graph.count; position++) {
        uint32_t block = code->graph.order[position];
        SsaList predecessors = ssa_predecessors(body, block);
        for (SsaValue at = body->blocks.items[block].first; at <= body->blocks.items[block].last;
             at++) {
            const SsaInstruction *instruction = ssa_at(body, at);
            bool is_phi = instruction->opcode == SSA_PHI;
            for (size_t index = ssa_operand_count(instruction); index-- > 0;) {
                SsaValue operand = ssa_operand(body, instruction, index);
                uint32_t reader = is_phi ? predecessors.items[index] : block;
                if (code->graph.nodes[reader].position != NO_BLOCK) {
                    note_use(arena, code, outermost, operand, reader);
                }
                code->roles[at] |= is_phi && is_step_of(body, operand, at) ? ROLE_COUNTER : 0;
            }
            if (instruction->opcode == SSA_INVOKED) {
                code->roles[instruction->a] |= ROLE_INVOKED;
            } else if (instruction->opcode == SSA_STORE) {
                code->roles[load_for_update(body, instruction)] |= ROLE_UPDATED;
            }
        }
    }
    arena_close(&scratch);
}

static uint32_t parameter_bit(const SsaBody *body, SsaValue value) {
    const SsaInstruction *instruction = ssa_at(body, unconverted(body, value));
    return instruction->opcode == SSA_PARAMETER && instruction->type.kind == SSA_INTEGER &&
                   instruction->a < 32
               ? 1U << instruction->a
               : 0;
}

/* Flags and levels meet only constants, and are not negated or divided. */
static uint32_t find_quantities(const SsaBody *body) {
    uint32_t quantities = 0;
    EACH (instruction, body->instructions) {
        SsaOpcode opcode = instruction->opcode;
        if (opcode != SSA_SUBTRACT && opcode != SSA_MULTIPLY && opcode != SSA_DIVIDE) {
            continue;
        }
        bool is_scaled =
            ssa_at(body, instruction->b)->opcode == SSA_CONSTANT ||
            (opcode == SSA_MULTIPLY && ssa_at(body, instruction->a)->opcode == SSA_CONSTANT);
        if (opcode == SSA_DIVIDE || !is_scaled) {
            quantities |= parameter_bit(body, instruction->a) | parameter_bit(body, instruction->b);
        }
    }
    return quantities;
}

Code *code_of(Slice *slice, Symbol *symbol) {
    if (symbol->code) {
        return symbol->code;
    }
    Arena *arena = slice->arena;
    const FunctionSummary *summary = symbol->function->summary;
    const SsaBody *body = &summary->body;
    Code *code = symbol->code = NEW(arena, Code);
    code->body = body;
    code->graph = graph_of(arena, body);
    code->roles = NEW_ARRAY(arena, uint8_t, body->instructions.count);
    code->fixed = NEW_ARRAY(arena, const Value *, body->instructions.count);
    code->live_out = NEW_ARRAY(arena, SsaValueList, body->blocks.count);
    code->members = NEW_ARRAY(arena, uint32_t, body->members.count);
    for (size_t index = 0; index < body->members.count; index++) {
        code->members[index] = member_number(slice, &body->members.items[index]);
    }
    code->quantities = summary->is_machine_code ? 0 : find_quantities(code->body);
    find_roles(arena, code);
    return code;
}

void code_find_twins(Arena *arena, Code *code) {
    const SsaBody *body = code->body;
    Arena scratch = {0};
    Map first = {0};
    code->twins = NEW_ARRAY(arena, SsaValue, body->instructions.count);
    code->anchors = NEW_ARRAY(arena, uint32_t, body->instructions.count);
    for (SsaValue at = 0; at < body->instructions.count; at++) {
        code->twins[at] = at;
    }
    for (uint32_t position = 0; position < code->graph.count; position++) {
        const SsaBlock *block = &body->blocks.items[code->graph.order[position]];
        for (SsaValue at = block->first; at <= block->last; at++) {
            const SsaInstruction *instruction = ssa_at(body, at);
            bool is_binary = instruction->opcode >= SSA_ADD && instruction->opcode <= SSA_AT_MOST;
            SsaValue a = instruction->a, b = is_binary ? instruction->b : a;
            code->anchors[at] = position;
            /* Value 0 is other data each time. */
            if ((!is_binary && instruction->opcode != SSA_CONVERT) || !a || !b) {
                continue;
            }
            const uint32_t key[] = {instruction->opcode, instruction->flags, instruction->type.bits,
                                    code->twins[a], code->twins[b]};
            const SsaValue *twin = map_get_bytes(&first, key, sizeof key);
            code->anchors[at] =
                code->anchors[a] > code->anchors[b] ? code->anchors[a] : code->anchors[b];
            if (!twin) {
                map_put_bytes(&scratch, &first, key, sizeof key, &code->twins[at]);
                continue;
            }
            code->twins[at] = *twin;
            if (is_comparison(instruction->opcode)) {
                code->roles[at] |= ROLE_TWIN;
                code->roles[*twin] |= ROLE_TWIN;
            }
        }
    }
    arena_close(&scratch);
}
