/* What the bits of a word say by themselves. A large file has too many for LLVM to be asked about
 * each, so most are passed over, or decoded without the fields that change nothing. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_WORDS_H
#define NEONCHECK_SEMA_DISASSEMBLY_WORDS_H

#include "sema/decode/disassembler.h"
#include "sema/formats/image.h"

static inline uint32_t code_halfword(const Image *image, const unsigned char *bytes) {
    uint16_t little = (uint16_t)(bytes[0] | bytes[1] << 8);
    return image->has_big_endian_code ? __builtin_bswap16(little) : little;
}

/* Fills in the bits. False if no whole instruction lies before `end`. */
static inline bool word_read(const Image *image, const ImageSection *section, uint64_t address,
                             uint64_t end, Word *word) {
    enum { FIRST_WIDE_THUMB = 0xE800 };
    const unsigned char *bytes = section->bytes + (address - section->address);
    if (end - address < 2) {
        return false;
    }
    uint32_t first = code_halfword(image, bytes);
    if (word->set == SET_T32 && first < FIRST_WIDE_THUMB) {
        *word = (Word){SET_T32, first};
        return true;
    }
    if (end - address < 4) {
        return false;
    }
    uint32_t second = code_halfword(image, bytes + 2);
    bool opens_high = word->set == SET_T32 || image->has_big_endian_code;
    *word = (Word){word->set, opens_high ? first << 16 | second : second << 16 | first};
    return true;
}

bool arm32_word_is_plain(Word word);

/* True only if the word can neither branch nor name an address. */
static inline bool word_is_plain(Word word) {
    /* Its group is not that of branches, of addresses from the counter, of literals or of udf. */
    uint32_t bits = word.bits;
    return word.set != SET_A64
               ? arm32_word_is_plain(word)
               : (bits & 0x1C000000) != 0x14000000 && (bits & 0x1F000000) != 0x10000000 &&
                     (bits & 0x3B000000) != 0x18000000 && bits >> 16;
}

/* A plain word with the same operands as all of its kind. It needs what the original does, and on
 * AArch64 as long as that is no optional feature. There, its first two registers are 0 and 1. */
Word word_skimmed(Word word);
/* Half the distinct words of a linked file differ only in a distance, which this takes out. */
Word word_without_distance(Word word, int64_t *distance);

uint32_t arm32_registers_named(Word word);

/* False only if a plain word names none of the general registers. Thumb's narrow ones do not count
 * as naming the stack pointer. */
static inline bool word_may_name(Word word, uint32_t registers) {
    uint32_t bits = word.bits;
    if (word.set != SET_A64) {
        return registers & arm32_registers_named(word);
    }
    return (registers >> (bits & 31) | registers >> (bits >> 5 & 31) |
            registers >> (bits >> 10 & 31) | registers >> (bits >> 16 & 31)) &
           1;
}

/* How many instructions Thumb's `it` makes conditional; 0 for any other word. */
static inline unsigned it_block_length(Word word) {
    bool is_it = word.set == SET_T32 && word.bits >> 8 == 0xBF && word.bits & 0xF;
    return is_it ? 4 - (unsigned)__builtin_ctz(word.bits) : 0;
}

/* These are of AArch64's: br, adrp with the page that it names, and add of a number. */
static inline bool bits_are_computed_jump(uint32_t bits) {
    return (bits & 0xFFFFFC1F) == 0xD61F0000;
}

static inline bool bits_name_page(uint32_t bits, uint64_t address, uint64_t *page) {
    uint64_t distance =
        (((bits >> 3 & 0x1FFFFC) | (bits >> 29 & 3)) ^ 0x100000) - UINT64_C(0x100000);
    *page = ((address >> 12) + distance) << 12;
    return (bits & 0x9F000000) == 0x90000000;
}

static inline bool word_names_page(Word word) {
    uint64_t page = 0;
    return word.set == SET_A64 && bits_name_page(word.bits, 0, &page);
}

static inline bool bits_add_number(uint32_t bits, uint64_t *number) {
    *number = bits >> 10 & 0xFFF;
    return (bits & 0xFFC00000) == 0x91000000;
}

/* `count` registers of `size` bytes each, at an offset from a register. */
typedef struct {
    int32_t offset;
    unsigned size, count;
} PlainStore;

/* str, stur or stp of general registers that are not all the zero register. Its count is 0 for any
 * other instruction, and for a store to the stack. */
static inline PlainStore bits_store_plainly(uint32_t bits) {
    enum { ZERO_OR_STACK = 31 };
    bool is_zero = (bits & 31) == ZERO_OR_STACK;
    unsigned size = 1U << (bits >> 30);
    if ((bits >> 5 & 31) == ZERO_OR_STACK) {
        return (PlainStore){0};
    }
    if ((bits & 0x7F400000) == 0x29000000) {
        size = bits >> 31 ? 8 : 4;
        is_zero &= (bits >> 10 & 31) == ZERO_OR_STACK;
        return (PlainStore){((int32_t)((bits >> 15 & 127) ^ 64) - 64) * (int32_t)size, size,
                            is_zero ? 0 : 2};
    }
    if ((bits & 0x3FE00C00) == 0x38000000 || (bits & 0x3FE00C00) == 0x38000C00) {
        return (PlainStore){(int32_t)((bits >> 12 & 511) ^ 256) - 256, size, !is_zero};
    }
    return (PlainStore){(int32_t)((bits >> 10 & 4095) * size), size,
                        (bits & 0x3FC00000) == 0x39000000 && !is_zero};
}

#endif
