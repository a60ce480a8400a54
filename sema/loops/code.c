#include "sema/loops/code.h"

#include "support/text.h"

const Meaning *meaning_named(Meanings *meanings, const char *name) {
    Meaning *meaning = map_get(&meanings->known, name);
    const Family *family = meaning            ? NULL
                           : meanings->target ? family_of_name_for(meanings->target, name)
                                              : family_of_name(meanings->arch, name);
    if (family && family->meaning) {
        meaning = NEW(meanings->arena, Meaning);
        *meaning = family->meaning(name);
        map_put(meanings->arena, &meanings->known, name, meaning);
    }
    return meaning;
}

static bool touches_memory(const LoopCode *code, SsaValue value) {
    SsaOpcode opcode = code_at(code, value)->opcode;
    return opcode == SSA_LOAD || may_write_memory(opcode) ||
           (opcode == SSA_INTRINSIC && pointer_operand(code, value));
}

static void read_block(LoopCode *code, uint32_t block) {
    const SsaBlock *extent = &code->body->blocks.items[block];
    for (SsaValue value = extent->first; value <= extent->last; value++) {
        const SsaInstruction *instruction = code_at(code, value);
        ValueInfo *info = &code->values[value];
        info->varies = is_loop_phi(code, value);
        for (size_t index = 0; index < ssa_operand_count(instruction); index++) {
            ValueInfo *operand = &code->values[ssa_operand(code->body, instruction, index)];
            PUSH(code->arena, operand->users, value);
            info->varies |= operand->varies;
        }
        code->weights[block] += touches_memory(code, value);
        code->is_scalable |= instruction->type.is_scalable;
    }
}

LoopCode code_open(Arena *arena, const FunctionSummary *function, const SummaryList *unit,
                   Meanings *meanings) {
    const SsaBody *body = &function->body;
    LoopCode code = {arena,
                     function,
                     unit,
                     body,
                     graph_of(arena, body),
                     NEW_ARRAY(arena, ValueInfo, body->instructions.count),
                     NEW_ARRAY(arena, unsigned, body->blocks.count),
                     .meanings = meanings};
    for (uint32_t position = 0; position < code.graph.count; position++) {
        read_block(&code, code.graph.order[position]);
    }
    for (SsaValue value = 1; value < body->instructions.count; value++) {
        if (ssa_at(body, value)->opcode == SSA_INTRINSIC) {
            code.values[value].name = body->names.items[ssa_at(body, value)->a];
            code.values[value].meaning = meaning_named(meanings, code.values[value].name);
        }
    }
    for (uint32_t position = code.graph.count - 1; position > 0; position--) {
        uint32_t block = code.graph.order[position];
        code.weights[code.graph.nodes[block].dominator] += code.weights[block];
    }
    return code;
}

SsaValue pointer_operand(const LoopCode *code, SsaValue value) {
    SsaList operands = operands_at(code, value);
    /* Some conventions return a tuple through a first pointer. */
    bool skips = action_at(code, value) == DOES_LOAD && code_at(code, value)->type.kind == SSA_VOID;
    EACH (operand, operands) {
        if (code_at(code, *operand)->type.kind == SSA_POINTER &&
            !(skips && operand == operands.items)) {
            return *operand;
        }
    }
    return 0;
}

SsaValue predicate_operand(const LoopCode *code, SsaValue value) {
    SsaList operands = operands_at(code, value);
    if (code->values[value].meaning->ends_with_predicate && operands.count) {
        return LAST(operands);
    }
    EACH (operand, operands) {
        SsaType type = code_at(code, *operand)->type;
        if (type.lanes && type.bits == 1) {
            return *operand;
        }
    }
    return 0;
}

SsaValue data_operand(const LoopCode *code, SsaValue value, unsigned index) {
    SsaValue predicate = predicate_operand(code, value);
    SsaList operands = operands_at(code, value);
    EACH (operand, operands) {
        if (*operand == predicate) {
            predicate = 0;
        } else if (index-- == 0) {
            return *operand;
        }
    }
    return 0;
}

bool is_loop_head(const LoopCode *code, uint32_t block) {
    return block != NO_BLOCK && code->graph.nodes[block].position != NO_BLOCK &&
           code->graph.nodes[block].loop == block;
}

bool is_loop_phi(const LoopCode *code, SsaValue value) {
    return code_at(code, value)->opcode == SSA_PHI &&
           is_loop_head(code, code->graph.block_of[value]);
}

bool loop_holds_value(const LoopCode *code, uint32_t head, SsaValue value) {
    uint32_t block = code->graph.block_of[value];
    return block != NO_BLOCK && graph_loop_holds(&code->graph, head, block);
}

ValueList vector_loops(const LoopCode *code) {
    bool *holds_access = NEW_ARRAY(code->arena, bool, code->body->blocks.count);
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        uint32_t block = code->graph.block_of[value];
        if (is_access(code, value) && block != NO_BLOCK &&
            is_loop_head(code, code->graph.nodes[block].loop)) {
            holds_access[code->graph.nodes[block].loop] = true;
        }
    }
    ValueList heads = {0};
    for (uint32_t position = 0; position < code->graph.count; position++) {
        if (holds_access[code->graph.order[position]]) {
            PUSH(code->arena, heads, code->graph.order[position]);
        }
    }
    return heads;
}

bool loop_is_scalable(const LoopCode *code, uint32_t head) {
    for (SsaValue value = 1; code->is_scalable && value < code->body->instructions.count; value++) {
        SsaValue predicate = is_access(code, value) ? predicate_operand(code, value) : 0;
        if (code_at(code, predicate)->type.is_scalable && loop_holds_value(code, head, value)) {
            return true;
        }
    }
    return false;
}

ValueList loop_exits(const LoopCode *code, uint32_t head) {
    ValueList exits = {0};
    const GraphNode *node = &code->graph.nodes[head];
    for (uint32_t position = node->position; position < node->loop_end; position++) {
        uint32_t block = code->graph.order[position];
        SsaList successors = ssa_successors(code->body, block);
        EACH (successor, successors) {
            if (!graph_loop_holds(&code->graph, head, *successor)) {
                PUSH(code->arena, exits, code->body->blocks.items[block].last);
                break;
            }
        }
    }
    return exits;
}

SsaValue loop_test(const LoopCode *code, uint32_t head) {
    ValueList exits = loop_exits(code, head);
    SsaValue last = exits.count ? exits.items[0] : code->body->blocks.items[head].last;
    const SsaInstruction *branch = code_at(code, last);
    return branch->opcode == SSA_BRANCH && code_at(code, branch->a)->line ? branch->a : last;
}

bool runs_in_each_turn(const LoopCode *code, uint32_t head, uint32_t block) {
    SsaList predecessors = ssa_predecessors(code->body, head);
    EACH (from, predecessors) {
        if (graph_loop_holds(&code->graph, head, *from) &&
            !graph_dominates(&code->graph, block, *from)) {
            return false;
        }
    }
    return true;
}

SsaValue value_unconverted(const LoopCode *code, SsaValue value) {
    while (code_at(code, value)->opcode == SSA_CONVERT) {
        value = code_at(code, value)->a;
    }
    return value;
}

SsaValue pointer_root(const LoopCode *code, SsaValue pointer) {
    enum { MOST_STEPS = 256 };
    for (int step = 0; step < MOST_STEPS; step++) {
        const SsaInstruction *instruction = code_at(code, pointer);
        if (instruction->opcode == SSA_PHI && instruction->c) {
            pointer = operands_at(code, pointer).items[0];
        } else if (instruction->opcode == SSA_ADD || instruction->opcode == SSA_MEMBER ||
                   instruction->opcode == SSA_CONVERT) {
            pointer = instruction->a;
        } else {
            break;
        }
    }
    return pointer;
}

const FunctionSummary *definition_at(const LoopCode *code, const FunctionSummary *user,
                                     const SsaInstruction *address) {
    EACH (definition, *code->unit) {
        if (address->opcode == SSA_ADDRESS &&
            equal(definition->symbol, user->references.items[address->a].symbol)) {
            return definition;
        }
    }
    return NULL;
}

uint64_t object_size(const LoopCode *code, SsaValue value) {
    const SsaInstruction *instruction = code_at(code, value);
    if (instruction->opcode == SSA_STACK) {
        return instruction->a;
    }
    if (instruction->opcode == SSA_MEMBER) {
        /* The last array of a struct may be longer than it is declared. */
        const SsaMember *member = &code->body->members.items[instruction->b];
        bool is_last = member->owner_size - (member->offset + member->size) < sizeof(uint64_t) &&
                       member->size <= 2 * sizeof(uint64_t);
        return is_last || member->offset + member->size >= member->owner_size ? 0 : member->size;
    }
    const FunctionSummary *variable = instruction->opcode == SSA_ADDRESS
                                          ? definition_at(code, code->function, instruction)
                                          : NULL;
    return variable && !variable->is_weak ? variable->body.size : 0;
}

const char *name_of_value(const LoopCode *code, SsaValue value) {
    const SsaInstruction *instruction = code_at(code, value);
    switch (instruction->opcode) {
    case SSA_ADDRESS:
        return reference_name(&code->function->references.items[instruction->a]);
    case SSA_LOAD:
    case SSA_CONVERT:
        return name_of_value(code, instruction->a);
    default:
        return ssa_source_name(code->body, instruction);
    }
}
