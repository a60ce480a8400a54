#include "sema/ssa/ssa.h"

#include "support/text.h"

static const struct {
    const char *name;
    uint8_t values;
    bool has_list;
} opcodes[] = {
#define SSA_ROW(name, values, has_list) {#name, values, has_list},
    SSA_OPCODES(SSA_ROW)
#undef SSA_ROW
};

const uint32_t ssa_no_items[2] = {0};

SsaList ssa_list(const SsaBody *body, const SsaInstruction *instruction) {
    return ssa_slice(body, instruction->b,
                     opcodes[instruction->opcode].has_list ? instruction->c : 0);
}

static size_t direct_count(const SsaInstruction *instruction) {
    unsigned values = opcodes[instruction->opcode].values;
    return (values & 1) + (values >> 1 & 1) + (values >> 2);
}

size_t ssa_operand_count(const SsaInstruction *instruction) {
    return direct_count(instruction) + (opcodes[instruction->opcode].has_list ? instruction->c : 0);
}

SsaValue ssa_operand(const SsaBody *body, const SsaInstruction *instruction, size_t index) {
    size_t direct = direct_count(instruction);
    if (index >= direct) {
        return body->lists.items[instruction->b + index - direct];
    }
    return index == 0 ? instruction->a : index == 1 ? instruction->b : instruction->c;
}

static bool is_slice(const SsaBody *body, uint32_t first, uint32_t count) {
    return !count || (size_t)first + count <= body->lists.count;
}

static const char *instruction_fault(const SsaBody *body, const SsaInstruction *instruction,
                                     size_t reference_count, size_t use_count) {
    SsaOpcode opcode = instruction->opcode;
    if (opcode >= SSA_OPCODE_COUNT ||
        (opcodes[opcode].has_list && !is_slice(body, instruction->b, instruction->c))) {
        return "an instruction is malformed";
    }
    for (size_t index = 0; index < ssa_operand_count(instruction); index++) {
        if (ssa_operand(body, instruction, index) >= body->instructions.count) {
            return "an operand is no value";
        }
    }
    bool is_named = opcode == SSA_INTRINSIC || opcode == SSA_REGISTER || opcode == SSA_TEST;
    bool is_beyond = (opcode == SSA_ADDRESS && instruction->a >= reference_count) ||
                     (opcode == SSA_USE && instruction->a >= use_count) ||
                     (opcode == SSA_MEMBER && instruction->b >= body->members.count) ||
                     (is_named && instruction->a >= body->names.count);
    return is_beyond ? "an instruction indexes past its table" : NULL;
}

static bool has_right_successors(const SsaInstruction *terminator, size_t count) {
    switch (terminator->opcode) {
    case SSA_JUMP:
        return count > 0;
    case SSA_BRANCH:
    case SSA_INVOKED:
        return count == 2;
    case SSA_SWITCH:
        return count == (size_t)terminator->c + 1;
    default:
        return terminator->opcode > SSA_JUMP && count == 0;
    }
}

static bool are_blocks(const SsaBody *body, uint32_t first, uint32_t count) {
    if (!is_slice(body, first, count)) {
        return false;
    }
    for (uint32_t index = 0; index < count; index++) {
        if (body->lists.items[first + index] >= body->blocks.count) {
            return false;
        }
    }
    return true;
}

static const char *block_fault(const SsaBody *body, const SsaBlock *block) {
    if (!block->first || block->first > block->last || block->last >= body->instructions.count ||
        !are_blocks(body, block->successors, block->successor_count) ||
        !are_blocks(body, block->predecessors, block->predecessor_count) ||
        (block == body->blocks.items && block->predecessor_count)) {
        return "a block is malformed";
    }
    for (SsaValue value = block->first; value < block->last; value++) {
        const SsaInstruction *instruction = ssa_at(body, value);
        bool is_late = value > block->first && instruction[-1].opcode != SSA_PHI;
        if (instruction->opcode >= SSA_JUMP ||
            (instruction->opcode == SSA_PHI &&
             (is_late || instruction->c != block->predecessor_count))) {
            return "a phi or a terminator is out of place";
        }
    }
    return has_right_successors(ssa_at(body, block->last), block->successor_count)
               ? NULL
               : "a block's end does not match its successors";
}

const char *ssa_fault(const SsaBody *body, size_t reference_count, size_t use_count) {
    const char *fault = NULL;
    EACH (instruction, body->instructions) {
        fault = fault ? fault : instruction_fault(body, instruction, reference_count, use_count);
    }
    EACH (block, body->blocks) {
        fault = fault ? fault : block_fault(body, block);
    }
    EACH (relocation, body->relocations) {
        fault = relocation->reference < reference_count ? fault : "a relocation names nothing";
    }
    EACH (slot, body->slots) {
        fault = slot->member < body->members.count ? fault : "a slot names no member";
    }
    return fault;
}

static const char *instruction_text(Arena *arena, const SsaBody *body, SsaValue value) {
    const SsaInstruction *instruction = ssa_at(body, value);
    SsaType type = instruction->type;
    const char *text = format(arena, "  %%%u = %s %c%u", value, opcodes[instruction->opcode].name,
                              "vipf"[type.kind & 3], type.bits);
    if (type.lanes) {
        text = format(arena, "%sx%u%s", text, type.lanes, type.is_scalable ? "n" : "");
    }
    for (size_t index = 0; index < ssa_operand_count(instruction); index++) {
        text = format(arena, "%s %%%u", text, ssa_operand(body, instruction, index));
    }
    return format(arena, "%s [%u %u] flags %u, line %u", text, instruction->a, instruction->b,
                  instruction->flags, instruction->line);
}

const char *ssa_text(Arena *arena, const SsaBody *body) {
    StringList lines = {0};
    for (SsaValue value = 1; value < body->instructions.count; value++) {
        EACH (block, body->blocks) {
            if (block->first != value) {
                continue;
            }
            uint32_t number = (uint32_t)(block - body->blocks.items);
            const char *heading = format(arena, "block %u, to", number);
            SsaList successors = ssa_successors(body, number);
            EACH (successor, successors) {
                heading = format(arena, "%s %u", heading, *successor);
            }
            PUSH(arena, lines, heading);
        }
        PUSH(arena, lines, instruction_text(arena, body, value));
    }
    return strings_join(arena, lines, "\n");
}
