#include "sema/ssa/struct_words.h"

enum { DEEPEST_VALUE = 12, DEPTH_OF_A_CHOICE = 4 };

typedef struct {
    const SsaBody *body;
    StructWord kept; /* a load of this sets nothing */
    uint64_t data;
} BitSearch;

static const SsaInstruction *base_of(const SsaBody *body, SsaValue address, uint32_t *offset) {
    const SsaInstruction *instruction = ssa_at(body, address);
    while (instruction->opcode == SSA_ADD && ssa_at(body, instruction->b)->opcode == SSA_CONSTANT) {
        *offset += ssa_at(body, instruction->b)->a;
        instruction = ssa_at(body, instruction->a);
    }
    return instruction;
}

const SsaInstruction *struct_accessed(const SsaBody *body, const SsaInstruction *access) {
    uint32_t offset = 0;
    return base_of(body, access->a, &offset);
}

StructWord struct_word_accessed(const SsaBody *body, const SsaInstruction *access) {
    if (access->opcode != SSA_LOAD && access->opcode != SSA_STORE) {
        return (StructWord){0};
    }
    uint32_t offset = 0;
    SsaOpcode base = base_of(body, access->a, &offset)->opcode;
    return base == SSA_ADDRESS || base == SSA_STACK || base == SSA_ADD
               ? (StructWord){0}
               : (StructWord){(int32_t)offset, access->type.bits};
}

static uint64_t bits_of_type(SsaType type) {
    return type.bits && type.bits < 64 ? ((uint64_t)1 << type.bits) - 1 : UINT64_MAX;
}

static uint64_t possible_bits(BitSearch search, SsaValue value, int depth);

static uint64_t bits_shifted(BitSearch search, const SsaInstruction *shift, int depth) {
    const SsaInstruction *amount = ssa_at(search.body, shift->b);
    if (amount->opcode != SSA_CONSTANT || ssa_constant(amount) >= 64 || shift->flags & SSA_SIGNED) {
        return search.data;
    }
    search.kept = (StructWord){0};
    uint64_t bits = possible_bits(search, shift->a, depth);
    return shift->opcode == SSA_SHIFT_LEFT ? bits << amount->a : bits >> amount->a;
}

static uint64_t bits_given(BitSearch search, const SsaInstruction *instruction, int depth) {
    SsaOpcode opcode = instruction->opcode;
    uint64_t bits = 0;
    switch (opcode) {
    case SSA_LOAD:
        return search.kept.bits && struct_words_equal(
                                       struct_word_accessed(search.body, instruction), search.kept)
                   ? 0
                   : search.data;
    case SSA_CONVERT:
        bits = possible_bits(search, instruction->a, depth);
        return instruction->flags & SSA_SIGNED && bits ? bits | search.data : bits;
    case SSA_AND:
        return possible_bits(search, instruction->a, depth) &
               possible_bits(search, instruction->b, depth);
    case SSA_SHIFT_LEFT:
    case SSA_SHIFT_RIGHT:
        return bits_shifted(search, instruction, depth);
    case SSA_OR:
    case SSA_XOR:
    case SSA_SELECT:
    case SSA_PHI:
        for (size_t index = opcode == SSA_SELECT; index < ssa_operand_count(instruction); index++) {
            bits |= possible_bits(search, ssa_operand(search.body, instruction, index),
                                  opcode == SSA_PHI ? depth - DEPTH_OF_A_CHOICE : depth);
        }
        return bits;
    default:
        return search.data;
    }
}

static uint64_t possible_bits(BitSearch search, SsaValue value, int depth) {
    const SsaInstruction *instruction = ssa_at(search.body, value);
    return bits_of_type(instruction->type) &
           (instruction->opcode == SSA_CONSTANT ? ssa_constant(instruction)
            : depth > 0                         ? bits_given(search, instruction, depth - 1)
                                                : search.data);
}

uint64_t struct_bits_set(const SsaBody *body, const SsaInstruction *store, uint64_t data) {
    BitSearch search = {body, struct_word_accessed(body, store), data};
    return possible_bits(search, store->b, DEEPEST_VALUE) & bits_of_type(store->type);
}
