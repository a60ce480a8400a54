#include "sema/disassembly/saves.h"

#include "sema/disassembly/instructions.h"

/* The general registers are the low half, and the vectors the high. */
typedef uint64_t RegisterSet;

enum { STACK_FIELD = 31, FIRST_VECTOR = 32 };

#define CALLEE_SAVED (UINT64_C(0x3FF80000) | UINT64_C(0xFF00) << FIRST_VECTOR)

typedef struct {
    RegisterSet written, saved;
    bool names_stack, is_special;
} RegisterTally;

static RegisterSet field(uint32_t bits, unsigned first, bool is_vector) {
    return UINT64_C(1) << ((bits >> first & 31) + (is_vector ? FIRST_VECTOR : 0));
}

/* By ld1 to ld4, or by a load of a literal. */
static unsigned vectors_listed(uint32_t bits) {
    static const uint8_t by_opcode[16] = {4, 4, 4, 4, 3, 3, 3, 1, 2, 2, 2, 2, 4, 4, 4, 4};
    if (bits >> 28 & 1) {
        return 1;
    }
    return bits >> 24 & 1 ? (bits >> 12 & 2) + (bits >> 21 & 1) + 1 : by_opcode[bits >> 12 & 15];
}

static void tally_access(RegisterTally *tally, uint32_t bits) {
    bool is_vector = bits >> 26 & 1;
    bool is_pair = (bits & 0x38000000) == 0x28000000;
    bool is_single = (bits & 0x38000000) == 0x38000000;
    RegisterSet named = field(bits, 0, is_vector) | (is_pair ? field(bits, 10, is_vector) : 0);
    bool is_atomic = is_single && !is_vector && (bits & 0x01200C00) == 0x00200000;
    bool stores =
        (is_pair || is_single) && !is_atomic && !(bits >> 22 & (is_pair || is_vector ? 1U : 3U));
    if (!is_pair && !is_single) {
        /* An exclusive access may write three registers. */
        named = is_vector ? named * ((1U << vectors_listed(bits)) - 1)
                          : named | field(bits, 10, false) | field(bits, 16, false);
        stores = is_vector && !(bits >> 22 & 1) && (bits & 0x3B000000) != 0x18000000;
    }
    bool is_on_stack = (bits >> 5 & 31) == STACK_FIELD;
    tally->names_stack |= is_on_stack;
    tally->saved |= stores && is_on_stack ? named : 0;
    tally->written |= stores ? 0 : named;
    tally->written |= field(bits, 5, false); /* the base may be moved */
}

static void tally_word(RegisterTally *tally, uint32_t bits) {
    if ((bits & 0x0A000000) == 0x08000000) {
        tally_access(tally, bits);
    } else if ((bits & 0x0E000000) == 0x0E000000) { /* floating point and NEON */
        bool gives_general =
            ((bits & 0x5F200000) == 0x1E000000 || (bits & 0x5F20FC00) == 0x1E200000)
                ? (bits >> 16 & 6) != 2 && (bits >> 16 & 7) != 7
                : (bits & 0xBFE0EC00) == 0x0E002C00;
        bool compares = (bits & 0xFF203C00) == 0x1E202000 || (bits & 0xFF200C00) == 0x1E200400;
        tally->written |= compares ? 0 : field(bits, 0, !gives_general);
    } else if ((bits & 0x1C000000) == 0x14000000) { /* branches and the system's */
        tally->written |= (bits & 0xFFE00000) == 0xD5200000 ? field(bits, 0, false) : 0;
        tally->is_special |= (bits & 0xFFFFF0FF) == 0xD503407F; /* smstart and smstop */
    } else if (bits & 0x18000000) {
        tally->written |= field(bits, 0, false);
        tally->names_stack |=
            (bits & 0x1F00001F) == (0x11000000 | STACK_FIELD) && !(bits >> 29 & 1);
    } else {
        tally->is_special |= bits != 0; /* SVE and SME */
    }
}

bool saves_as_compiled(const Image *image, const ImageFunction *function) {
    RegisterTally tally = {0};
    Word word = {SET_A64};
    for (uint64_t address = function->start;
         word_read(image, function->section, address, function->end, &word); address += 4) {
        tally_word(&tally, word.bits);
    }
    return !tally.is_special && !(tally.written & CALLEE_SAVED & ~tally.saved) &&
           (!tally.names_stack || image_start_at(image, function->start));
}
