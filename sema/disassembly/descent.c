#include "sema/disassembly/descent.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TABLE_ENTRIES = 1024 };

void descent_add(Descent *descent, CodeCandidate lead) {
    unsigned misalignment = set_at(descent->image, lead.address & 1) == SET_T32 ? 0 : 3;
    if (section_holds(descent->section, lead.address) && !(lead.address & misalignment)) {
        CodeCandidates *leads = lead.is_guess ? &descent->guessed : &descent->sure;
        PUSH(descent->arena, *leads, lead);
    }
}

static uint64_t end_of(const Descent *descent) {
    return descent->section->address + descent->section->size;
}

static void note_literal(Descent *descent, uint64_t address, uint64_t size) {
    for (uint64_t at = address; at < address + size && section_holds(descent->section, at);
         at += 2) {
        if (!(*mark_at(descent, at) & MARK_LITERAL)) {
            *mark_at(descent, at) |= MARK_LITERAL;
            PUSH(descent->arena, descent->literals, at);
        }
    }
}

/* The table of tbb or tbh follows it, and ends where its nearest target starts. */
static void follow_table(Descent *descent, const Instruction *instruction) {
    unsigned size = instruction->decoded->text[2] == 'h' ? 2 : 1;
    uint64_t table = instruction->address + 4;
    uint64_t end = end_of(descent);
    uint64_t at = table;
    for (; at < end && at - table < (uint64_t)MOST_TABLE_ENTRIES * size; at += size) {
        uint64_t target = table + 2 * image_number(descent->image, descent->section, at, size);
        if (target <= at) {
            break;
        }
        end = target < end ? target : end;
        PUSH(descent->arena, descent->branches, (CodeCandidate){target | 1});
    }
    note_literal(descent, table, at - table);
}

/* GCC's Thumb takes the address of a table of words that follows the jump, and adds an entry. */
static void follow_word_table(Descent *descent, const Instruction *jump) {
    enum { FARTHEST_CASE = 1 << 20 };
    uint64_t table = (jump->address + word_size(jump->decoded->word) + 3) & ~(uint64_t)3;
    if (!descent->found.count || LAST(descent->found).address != table) {
        return;
    }
    uint64_t end = end_of(descent);
    uint64_t at = table;
    for (; at + 4 <= end && at - table < (uint64_t)MOST_TABLE_ENTRIES * 4; at += 4) {
        int64_t distance = (int32_t)image_number(descent->image, descent->section, at, 4);
        uint64_t target = table + (uint64_t)distance;
        if (distance % 2 == 0 || llabs(distance) > FARTHEST_CASE ||
            (target > table && target < at + 4)) {
            break;
        }
        end = target > table && target < end ? target : end;
        PUSH(descent->arena, descent->branches, (CodeCandidate){target});
    }
    descent->found.count -= at > table;
    note_literal(descent, table, at - table);
}

/* False if it names a place that code would not. */
static bool follow_mention(Descent *descent, const Instruction *instruction,
                           CrossReference mention) {
    const Decoded *decoded = instruction->decoded;
    uint64_t address = mention.place.address;
    bool is_thumb = decoded->word.set == SET_T32;
    if (decoded->flow.is_relative && decoded->flow.kind == FLOW_NEXT && decoded->text[0] != 'a' &&
        strstr(decoded->text, "ldr")) {
        const Operands *operands = operands_of(decoded);
        note_literal(descent, instruction_target(instruction),
                     instruction->relocation ? 0 : operands->access.size * operands->count);
    } else if (is_thumb && starts_with(decoded->text, "tb") && strstr(decoded->text, "[pc")) {
        follow_table(descent, instruction);
    } else if (is_thumb && decoded->flow.kind == FLOW_JUMP_INDIRECT) {
        follow_word_table(descent, instruction);
    }
    if (mention.place.section != descent->section) {
        return mention.kind != MENTION_BRANCH || mention.place.symbol ||
               section_is_code(mention.place.section);
    }
    if (mention.kind == MENTION_ADDRESS) {
        PUSH(descent->arena, descent->found, (CodeCandidate){address, true, true});
    } else if (mention.kind == MENTION_BRANCH && decoded->flow.kind == FLOW_CALL) {
        bool switches = starts_with(decoded->text, "blx");
        PUSH(descent->arena, descent->found,
             (CodeCandidate){address | (is_thumb != switches), false, true});
    } else if (mention.kind == MENTION_BRANCH) {
        PUSH(descent->arena, descent->branches, (CodeCandidate){address | is_thumb});
    }
    return true;
}

static inline void mark(Descent *descent, uint64_t address, Word word, bool is_guess) {
    uint8_t thumb = word.set == SET_T32 ? MARK_THUMB : 0;
    for (unsigned offset = 0, size = word_size(word); offset < size; offset += 2) {
        *mark_at(descent, address + offset) |= MARK_CODE | (offset ? MARK_REST : 0) | thumb;
        if (is_guess) {
            PUSH(descent->arena, descent->marked, address + offset);
        }
    }
}

static const Relocation *relocation_at(const Descent *descent, uint64_t address) {
    const ImageSection *section = descent->section;
    size_t index = section->relocations.count ? image_first_relocation(section, address) : 0;
    bool is_there =
        index < section->relocations.count && section->relocations.items[index].address == address;
    return is_there ? &section->relocations.items[index] : NULL;
}

/* Whether a call is followed by something that is not the rest of its function. */
static bool ends_at_call(const Descent *descent, uint64_t next, const Decoded *decoded) {
    uint8_t marks = *mark_at(descent, next);
    bool leaves_function = (mark_at(descent, next)[-1] & MARK_SIZED) && !(marks & MARK_SIZED);
    return leaves_function || marks & (MARK_START | MARK_LITERAL) || !decoded->text ||
           !decoded->word.bits;
}

/* A word of 32-bit Arm's is taken for an instruction if others of its kind are. */
static inline bool may_pass_over(const Descent *descent, const AddressTracker *tracker, Word word,
                                 bool is_guess, uint8_t marks) {
    return word_is_plain(word) && !(tracker->live && word_may_name(word, tracker->live)) &&
           (!is_guess || (word.set != SET_A64 && !(marks & MARK_TRIED) &&
                          decode(descent->decoder, word_skimmed(word))->need));
}

/* Follows one straight run. False if it meets something that is no code. */
static bool run(Descent *descent, uint64_t address, bool is_guess) {
    Word word = {set_at(descent->image, address & 1)};
    AddressTracker tracker;
    tracker.image = descent->image;
    tracker.wants_data = false;
    tracker.live = 0;
    bool follows_call = false;
    unsigned left_in_it_block = 0;
    uint64_t start = address & ~(uint64_t)1;
    for (address = start; section_holds(descent->section, address); address += word_size(word)) {
        uint8_t marks = *mark_at(descent, address);
        if (marks & MARK_CODE ||
            !word_read(descent->image, descent->section, address, end_of(descent), &word)) {
            return marks & MARK_CODE && !(marks & MARK_REST) &&
                   !(marks & MARK_START && address != start && !follows_call);
        }
        if (!follows_call && !(marks & MARK_LITERAL) &&
            may_pass_over(descent, &tracker, word, is_guess, marks)) {
            mark(descent, address, word, is_guess);
            left_in_it_block -= left_in_it_block > 0;
            continue;
        }
        Instruction instruction =
            instruction_at(descent->decoder, descent->image, descent->section, address, word);
        const Decoded *decoded = instruction.decoded;
        if (follows_call && ends_at_call(descent, address, decoded)) {
            return true;
        }
        if (marks & MARK_LITERAL ||
            (is_guess && (marks & MARK_TRIED || !decoded->need || !word.bits))) {
            return false;
        }
        mark(descent, address, word, is_guess);
        instruction.relocation = relocation_at(descent, address);
        instruction.is_conditional |= left_in_it_block > 0;
        if (decoded->text &&
            !follow_mention(descent, &instruction, tracker_step(&tracker, &instruction)) &&
            is_guess) {
            return false;
        }
        left_in_it_block -= left_in_it_block > 0;
        if (word.set == SET_T32 && decoded->text && starts_with(decoded->text, "it")) {
            left_in_it_block = (unsigned)strcspn(decoded->text, " ") - 1;
        }
        if (!instruction_falls_through(&instruction)) {
            return true;
        }
        follows_call = decoded->flow.kind == FLOW_CALL ||
                       decoded->flow.kind == FLOW_CALL_INDIRECT ||

                       (follows_call && is_padding(decoded));
    }
    return follows_call;
}

static void take_back(Descent *descent) {
    EACH (address, descent->marked) {
        *mark_at(descent, *address) &= (uint8_t)~(MARK_CODE | MARK_REST | MARK_THUMB);
        *mark_at(descent, *address) |= MARK_TRIED;
    }
    EACH (address, descent->literals) {
        *mark_at(descent, *address) &= (uint8_t)~MARK_LITERAL;
    }
}

static void follow(Descent *descent, CodeCandidate lead) {
    descent->branches.count = descent->found.count = descent->marked.count =
        descent->literals.count = 0;
    PUSH(descent->arena, descent->branches, lead);
    for (size_t next = 0; next < descent->branches.count; next++) {
        if (!run(descent, descent->branches.items[next].address, lead.is_guess) && lead.is_guess) {
            take_back(descent);
            return;
        }
    }
    uint8_t *marks = mark_at(descent, lead.address);
    *marks |= lead.starts_function && !(*marks & MARK_SIZED) ? MARK_START : 0;
    EACH (found, descent->found) {
        descent_add(descent, *found);
    }
}

void descent_run(Descent *descent) {
    while (descent->sure.count || descent->guessed.count) {
        CodeCandidates *leads = descent->sure.count ? &descent->sure : &descent->guessed;
        follow(descent, leads->items[--leads->count]);
    }
}
