#include "sema/disassembly/descent.h"

#include "sema/disassembly/toolchain.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TABLE_ENTRIES = 1024, OFFSET_BITS = 24 };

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

uint64_t next_change(const Descent *descent, uint64_t address, unsigned mask) {
    const uint64_t each_byte = UINT64_MAX / UINT8_MAX;
    const uint8_t *first = mark_at(descent, address);
    const uint8_t *end = mark_at(descent, end_of(descent));
    unsigned kept = *first & mask & ~(unsigned)MARK_START;
    const uint8_t *at = first + 1;
    for (uint64_t eight = 0; end - at >= (ptrdiff_t)sizeof eight; at += sizeof eight) {
        memcpy(&eight, at, sizeof eight);
        if ((eight & mask * each_byte) != kept * each_byte) {
            break;
        }
    }
    while (at < end && (*at & mask) == kept) {
        at++;
    }
    return address + 2 * (uint64_t)(at - first);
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

/* How many values of its index the run lets through to tbb or tbh, as far as that is known. */
static uint64_t case_count(const Descent *descent, const Instruction *jump) {
    unsigned index = operands_of(jump->decoded)->access.index;
    uint64_t compared = MOST_TABLE_ENTRIES, count = MOST_TABLE_ENTRIES;
    Word word = {SET_T32};
    for (uint64_t at = descent->run_start;
         word_read(descent->image, descent->section, at, jump->address, &word);
         at += word_size(word)) {
        const Operands *operands = operands_of(decode(descent->decoder, word));
        if (operands->written_general >> index & 1) {
            compared = count = MOST_TABLE_ENTRIES;
        } else if (equal(operands->mnemonic, "cmp") && operands->items[0].cell == index &&
                   operands->items[1].kind == OPERAND_NUMBER) {
            compared = (uint32_t)operands->items[1].number + UINT64_C(1);
        } else if (operands->sets_flags) {
            compared = MOST_TABLE_ENTRIES;
        } else if (starts_with(operands->text, "bhi")) {
            count = compared;
        }
    }
    return count < MOST_TABLE_ENTRIES ? count : MOST_TABLE_ENTRIES;
}

/* The table of tbb or tbh follows it, and ends where its nearest target starts, if not before. */
static void follow_table(Descent *descent, const Instruction *instruction) {
    unsigned size = instruction->decoded->text[2] == 'h' ? 2 : 1;
    uint64_t table = instruction->address + 4;
    uint64_t end = table + case_count(descent, instruction) * size;
    uint64_t at = table;
    for (; at < end && section_holds(descent->section, at); at += size) {
        uint64_t target = table + 2 * image_number(descent->image, descent->section, at, size);
        if (target <= at) {
            break;
        }
        end = target < end ? target : end;
        PUSH(descent->arena, descent->branches, (CodeCandidate){target | 1});
    }
    note_literal(descent, table, at - table);
}

/* GCC's Thumb and Clang's A32 take the address of a table of words soon after the jump, and add
 * an entry. */
static void follow_word_table(Descent *descent, const Instruction *jump) {
    enum { FARTHEST_TABLE = 4096, FARTHEST_CASE = 1 << 20 };
    CodeCandidate taken = descent->found.count ? LAST(descent->found) : (CodeCandidate){0};
    uint64_t table = taken.address;
    if (!taken.is_guess || taken.follows_call || table % 4 ||
        table - jump->address > FARTHEST_TABLE) {
        return;
    }
    uint64_t end = end_of(descent);
    uint64_t at = table;
    for (; at + 4 <= end && at - table < (uint64_t)MOST_TABLE_ENTRIES * 4; at += 4) {
        int64_t distance = (int32_t)image_number(descent->image, descent->section, at, 4);
        uint64_t target = table + (uint64_t)distance;
        bool is_aligned = jump->decoded->word.set == SET_T32 ? distance % 2 : distance % 4 == 0;
        if (!is_aligned || llabs(distance) > FARTHEST_CASE ||
            (target >= table && target < at + 4)) {
            break;
        }
        end = target > table && target < end ? target : end;
        PUSH(descent->arena, descent->branches, (CodeCandidate){target});
    }
    descent->found.count -= at > table;
    note_literal(descent, table, at - table);
}

/* GCC's A32 adds the index to the program counter, which then is at a row of branches. */
static void follow_row_of_branches(Descent *descent, const Instruction *jump) {
    enum { BRANCH = 0xEA };
    for (uint64_t at = jump->address + 8;
         at + 4 <= end_of(descent) && at - jump->address < (uint64_t)MOST_TABLE_ENTRIES * 4 &&
         image_number(descent->image, descent->section, at, 4) >> OFFSET_BITS == BRANCH;
         at += 4) {
        PUSH(descent->arena, descent->branches, (CodeCandidate){at});
    }
}

/* False if it names a place that code would not. */
static bool follow_mention(Descent *descent, const Instruction *instruction,
                           CrossReference mention) {
    const Decoded *decoded = instruction->decoded;
    uint64_t address = mention.place.address;
    bool is_thumb = decoded->word.set == SET_T32;
    if (decoded->flow.is_relative && decoded->flow.kind == FLOW_NEXT && decoded->text[0] != 'a' &&
        operands_mnemonic_is(operands_of(decoded), "ldr* vldr")) {
        const Operands *operands = operands_of(decoded);
        note_literal(descent, instruction_target(instruction),
                     instruction->relocation ? 0 : operands->access.size * operands->count);
    } else if (is_thumb && equal(decoded->text, "bx pc")) { /* a linker's way into A32 */
        PUSH(descent->arena, descent->branches,
             (CodeCandidate){(instruction->address + 4) & ~(uint64_t)3});
    } else if (decoded->flow.kind == FLOW_JUMP_INDIRECT && decoded->word.set != SET_A64) {
        bool is_table_branch = starts_with(decoded->text, "tb") && strstr(decoded->text, "[pc");
        bool adds_index =
            !is_thumb && starts_with(decoded->text, "add") && strstr(decoded->text, " pc, pc,");
        (is_table_branch ? follow_table
         : adds_index    ? follow_row_of_branches
                         : follow_word_table)(descent, instruction);
    }
    if (mention.place.section != descent->section) {
        return mention.kind != MENTION_BRANCH || mention.place.symbol ||
               section_is_code(mention.place.section);
    }
    if (mention.kind == MENTION_LOAD && decoded->word.set != SET_A64 &&
        !decoded->flow.is_relative) {
        const Operands *operands = operands_of(decoded);
        note_literal(descent, address, (uint64_t)operands->access.size * operands->count);
    } else if (mention.kind == MENTION_ADDRESS) {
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
    uint8_t *marks = mark_at(descent, address);
    uint8_t code = MARK_CODE | (word.set == SET_T32 ? MARK_THUMB : 0);
    bool is_wide = word_size(word) == 4;
    marks[0] |= code;
    marks[1] |= is_wide ? code | MARK_REST : 0;
    for (unsigned half = 0; is_guess && half <= is_wide; half++) {
        PUSH(descent->arena, descent->marked, address + UINT64_C(2) * half);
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

bool is_in_offset(const Descent *descent, uint64_t address) {
    address &= ~(uint64_t)3;
    if (!section_holds(descent->section, address) ||
        !section_holds(descent->section, address + 3)) {
        return false;
    }
    uint64_t top = image_number(descent->image, descent->section, address, 4) >> OFFSET_BITS;
    return top == 0 || top == UINT8_MAX;
}

static bool never_returns(Descent *descent, Spot callee) {
    return section_is_stubs(callee.section) &&
           library_never_returns(place_name(
               descent->image, place_behind_stub(descent->arena, &descent->stubs, descent->image,
                                                 descent->decoder, callee)));
}

/* In 32-bit code, literals often follow a call that does not return. Read as instructions, they
 * would branch into the middle of real ones. So what follows such a call waits until the loads that
 * mark the literals have been seen. Returns whether it does. */
static bool puts_off_rest(Descent *descent, const Instruction *call, Spot callee) {
    Word word = call->decoded->word;
    if (word.set == SET_A64 || call->is_conditional) {
        return false;
    }
    uint64_t next = call->address + word_size(word);
    CodeCandidate rest = {next | (word.set == SET_T32), true, .follows_call = true};
    bool is_final = never_returns(descent, callee), is_literal = is_in_offset(descent, next + 2);
    if (is_final != is_literal) {
        CodeCandidates *later = is_final ? &descent->found : &descent->doubted;
        PUSH(descent->arena, *later, rest);
    }
    return is_final || is_literal;
}

/* A word of 32-bit Arm's is taken for an instruction if others of its kind are. */
static inline bool may_pass_over(const Descent *descent, const AddressTracker *tracker, Word word,
                                 bool is_guess, uint8_t marks) {
    return word_is_plain(word) && !(tracker->live && word_may_name(word, tracker->live)) &&
           (!is_guess || (word.set != SET_A64 && !(marks & MARK_TRIED) &&
                          decode(descent->decoder, word_skimmed(word))->need));
}

/* Follows one straight run. False if it meets something that is no code. */
static bool run(Descent *descent, CodeCandidate from, bool is_guess) {
    uint64_t address = from.address;
    Word word = {set_at(descent->image, address & 1)};
    AddressTracker tracker;
    tracker.image = descent->image;
    tracker.wants_data = false;
    tracker.live = 0;
    tracker.offset_table = (Spot){0};
    bool follows_call = from.follows_call;
    unsigned left_in_it_block = 0;
    /* Only nops lead from where a run starts into another function. */
    uint64_t nops_end = descent->run_start = address & ~(uint64_t)1;
    for (address = nops_end; section_holds(descent->section, address); address += word_size(word)) {
        uint8_t marks = *mark_at(descent, address);
        if (marks & MARK_CODE ||
            !word_read(descent->image, descent->section, address, end_of(descent), &word)) {
            return marks & MARK_CODE && !(marks & MARK_REST) &&
                   !(marks & MARK_START && address != nops_end && !follows_call);
        }
        if (!follows_call && !(marks & MARK_LITERAL) &&
            may_pass_over(descent, &tracker, word, is_guess, marks)) {
            mark(descent, address, word, is_guess);
            left_in_it_block -= left_in_it_block > 0;
            continue;
        }
        Instruction instruction = {address, .section = descent->section};
        instruction_decode(descent->decoder, descent->image, word, &instruction);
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
        CrossReference mention = tracker_step(&tracker, &instruction);
        if (decoded->text && !follow_mention(descent, &instruction, mention) && is_guess) {
            return false;
        }
        left_in_it_block -= left_in_it_block > 0;
        if (it_block_length(word) && decoded->text) {
            left_in_it_block = it_block_length(word);
        }
        bool is_call = decoded->flow.kind == FLOW_CALL || decoded->flow.kind == FLOW_CALL_INDIRECT;
        if (!instruction_falls_through(&instruction) ||
            (is_call && puts_off_rest(descent, &instruction, mention.place))) {
            return true;
        }
        nops_end += address == nops_end && word.bits && is_padding(decoded) ? word_size(word) : 0;
        follows_call = is_call || (follows_call && is_padding(decoded));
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

/* Nearly any data reads as conditional instructions of A32, with which no function opens. */
static bool opens_as_data(const Descent *descent, uint64_t address) {
    Word word = {set_at(descent->image, address & 1)};
    return word.set == SET_A32 &&
           word_read(descent->image, descent->section, address, end_of(descent), &word) &&
           a32_is_conditional(word.bits);
}

static void follow(Descent *descent, CodeCandidate lead) {
    if (lead.is_guess && lead.starts_function && opens_as_data(descent, lead.address)) {
        return;
    }
    descent->branches.count = descent->doubted.count = descent->found.count =
        descent->marked.count = descent->literals.count = 0;
    PUSH(descent->arena, descent->branches, lead);
    for (size_t branch = 0, doubt = 0;
         branch < descent->branches.count || doubt < descent->doubted.count;) {
        CodeCandidate next = branch < descent->branches.count ? descent->branches.items[branch++]
                                                              : descent->doubted.items[doubt++];
        if (!run(descent, next, lead.is_guess) && lead.is_guess) {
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

void descent_retry(Descent *descent, CodeCandidate lead) {
    for (uint64_t at = lead.address & ~(uint64_t)1;
         section_holds(descent->section, at) && *mark_at(descent, at) & MARK_TRIED; at += 2) {
        *mark_at(descent, at) &= (uint8_t)~MARK_TRIED;
    }
    descent_add(descent, lead);
    descent_run(descent);
}
