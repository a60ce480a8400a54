/* A table often holds a word that decodes, and then it often needs a feature. But an instruction
 * that runs is followed by others up to an exit, and a table seldom has that. So only such runs
 * count. */
#include "sema/disassembly/gaps.h"

enum { SETS = 2 };

typedef struct {
    InstructionSet set;
    bool follows_code;
    uint64_t start, end; /* it ends after its exit, or else after what stopped it */
} StraightRun;

static bool is_in_gap(const Descent *descent, uint64_t address) {
    return section_holds(descent->section, address) &&
           !(*mark_at(descent, address) & (MARK_CODE | MARK_LITERAL));
}

/* False unless a whole word lies in the gap. */
static bool read_instruction(const Descent *descent, uint64_t address, InstructionSet set,
                             Instruction *instruction) {
    const ImageSection *section = descent->section;
    Word word = {set};
    if (!is_in_gap(descent, address) ||
        !word_read(descent->image, section, address, section->address + section->size, &word) ||
        !is_in_gap(descent, address + word_size(word) - 2)) {
        return false;
    }
    *instruction = (Instruction){address, .section = section};
    instruction_decode(descent->decoder, descent->image, word, instruction);
    return true;
}

static bool is_branch_target(const Descent *descent, uint64_t address) {
    return section_holds(descent->section, address)
               ? !(*mark_at(descent, address) & (MARK_REST | MARK_LITERAL))
               : section_is_code(image_section_at(descent->image, address));
}

/* Some branches prove nothing: Thumb's short ones land in the section whatever their bits are, and
 * Thumb's commonest wide instructions read as A32's near branches, or as its rarer writes to pc. */
static bool is_exit(const Descent *descent, const Instruction *instruction) {
    const Decoded *decoded = instruction->decoded;
    FlowKind kind = decoded->flow.kind;
    if (decoded->flow.is_conditional) {
        return false;
    }
    if (kind != FLOW_JUMP && kind != FLOW_CALL) {
        return (kind == FLOW_RETURN || kind == FLOW_JUMP_INDIRECT) &&
               (decoded->word.set != SET_A32 || mnemonic_is(SET_A32, decoded->text, "bx pop mov"));
    }
    uint64_t target = instruction_target(instruction);
    if (decoded->word.set == SET_A32) {
        return section_holds(descent->section, target) &&
               (*mark_at(descent, target) & (MARK_CODE | MARK_THUMB)) == MARK_CODE;
    }
    return word_size(decoded->word) == 4 && is_branch_target(descent, target);
}

/* Most of A32's code is unconditional, which Thumb's code and data are not when they are read as
 * that. AArch64's is sparse enough to tell a function that has one word too new for LLVM. */
static bool reaches_exit(const Descent *descent, StraightRun *run) {
    size_t unknown_allowed = run->set == SET_A64 && run->follows_code;
    size_t count = 0;
    size_t conditional = 0;
    Instruction instruction;
    while (read_instruction(descent, run->end, run->set, &instruction)) {
        Word word = instruction.decoded->word;
        run->end += word_size(word);
        if (!word.bits || (!instruction.decoded->text && !unknown_allowed--)) {
            return false;
        }
        count++;
        conditional += run->set == SET_A32 && a32_is_conditional(word.bits);
        if (is_exit(descent, &instruction)) {
            return conditional * 4 <= count;
        }
    }
    return false;
}

/* Whether Thumb's code that is read from there may be out of step by half an instruction. */
static bool may_be_second_half(const Descent *descent, uint64_t address) {
    Word word = {SET_T32};
    return section_holds(descent->section, address - 2) &&
           word_read(descent->image, descent->section, address - 2, address + 2, &word) &&
           word_size(word) == 4;
}

static void add_need(Arena *arena, GapNeeds *needs, GapNeed found) {
    EACH (known, *needs) {
        if (known->need == found.need) {
            return;
        }
    }
    PUSH(arena, *needs, found);
}

static void add_needs(Arena *arena, const Descent *descent, StraightRun run, GapNeeds *needs) {
    Instruction instruction;
    bool is_doubted =
        run.set == SET_T32 && !run.follows_code && may_be_second_half(descent, run.start);
    for (uint64_t address = run.start;
         address < run.end && read_instruction(descent, address, run.set, &instruction);) {
        uint64_t next = address + word_size(instruction.decoded->word);
        is_doubted |= run.set != SET_A64 &&
                      (is_in_offset(descent, address) || is_in_offset(descent, next - 2));
        if (!is_doubted) {
            add_need(arena, needs, (GapNeed){instruction.decoded->need, address});
        }
        is_doubted = false;
        address = next;
    }
}

void gaps_read(Arena *arena, const Descent *descent, GapNeeds *needs) {
    const Abi *abi = abi_of(descent->image);
    const InstructionSet sets[SETS] = {abi->set, abi->odd_set};
    uint64_t tried[SETS] = {0}; /* no run of that set starts before it */
    uint64_t code_end = descent->section->address;
    for (uint64_t address = descent->section->address; section_holds(descent->section, address);
         address += 2) {
        if (*mark_at(descent, address) & MARK_CODE) {
            code_end = next_change(descent, address, MARK_CODE);
            address = code_end - 2;
        }
        for (size_t index = 0; index < SETS && is_in_gap(descent, address); index++) {
            InstructionSet set = sets[index];
            if (address < tried[index] || (set != SET_T32 && (index || address % 4))) {
                continue;
            }
            StraightRun run = {set, address == code_end, address, address};
            bool is_code = reaches_exit(descent, &run);
            tried[index] = run.end;
            if (is_code) {
                add_needs(arena, descent, run, needs);
                code_end = run.end;
                address = run.end - 2;
                break;
            }
        }
    }
}
