#include "sema/lift/table_rows.h"

#include <string.h>

enum { LONGEST_ROW = 256, MOST_WORDS_COMPARED = 512 };

static void note_indexed(const SsaBody *body, SsaValue value, bool *is_indexed) {
    const SsaInstruction *instruction = ssa_at(body, value);
    while (instruction->opcode == SSA_ADD && ssa_at(body, instruction->b)->opcode == SSA_CONSTANT) {
        instruction = ssa_at(body, instruction->a);
    }
    if (instruction->opcode == SSA_ADDRESS) {
        is_indexed[instruction->a] = true;
    }
}

static bool is_stepped(const SsaBody *body, SsaValue phi) {
    SsaList inputs = ssa_list(body, ssa_at(body, phi));
    EACH (input, inputs) {
        if (ssa_at(body, *input)->opcode == SSA_ADD && ssa_at(body, *input)->a == phi) {
            return true;
        }
    }
    return false;
}

bool *addresses_indexed(Arena *arena, const SsaBody *body, size_t reference_count) {
    bool *is_indexed = NEW_ARRAY(arena, bool, reference_count);
    for (SsaValue at = 0; at < body->instructions.count; at++) {
        const SsaInstruction *user = ssa_at(body, at);
        bool moves = user->opcode == SSA_ADD ? ssa_at(body, user->b)->opcode != SSA_CONSTANT
                                             : user->opcode == SSA_PHI && is_stepped(body, at);
        for (size_t index = 0; moves && index < ssa_operand_count(user); index++) {
            note_indexed(body, ssa_operand(body, user, index), is_indexed);
        }
    }
    return is_indexed;
}

static bool is_pointer(const Image *image, const ImageSection *section, uint64_t address) {
    const Relocation *relocation = relocation_changing(section, address);
    return relocation || (image->is_at_fixed_address && section->bytes &&
                          place_stored(image, section, address, NULL).section);
}

uint64_t size_of_rows(const Image *image, const ImageSection *section, uint64_t start, uint64_t cut,
                      uint64_t end) {
    uint64_t word = image->word_size, count = (end - start) / word;
    uint64_t first = count > MOST_WORDS_COMPARED ? count - MOST_WORDS_COMPARED : 0;
    bool holds[MOST_WORDS_COMPARED];
    for (uint64_t index = first; index < count; index++) {
        holds[index - first] = is_pointer(image, section, start + index * word);
    }
    for (uint64_t step = 1; step * word <= LONGEST_ROW && 2 * step * word <= cut - start; step++) {
        if (step < count - first && !memcmp(holds, holds + step, count - first - step)) {
            return step * word;
        }
    }
    return 0;
}
