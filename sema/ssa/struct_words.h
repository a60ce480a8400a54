/* Machine code names no members. What it says of one is an offset from a pointer, and a width. */
#ifndef NEONCHECK_SEMA_SSA_STRUCT_WORDS_H
#define NEONCHECK_SEMA_SSA_STRUCT_WORDS_H

#include "sema/ssa/ssa.h"

/* It has no padding, so it may be a key. */
typedef struct {
    int32_t offset;
    uint32_t bits; /* 0 for no word */
} StructWord;

static inline bool struct_words_equal(StructWord left, StructWord right) {
    return left.offset == right.offset && left.bits == right.bits;
}

/* The instruction that gives the pointer of a load or a store, before its constant offsets. */
const SsaInstruction *struct_accessed(const SsaBody *body, const SsaInstruction *access);
/* No word unless it is a load or a store, and of neither a variable, the frame nor an array. */
StructWord struct_word_accessed(const SsaBody *body, const SsaInstruction *access);
/* The bits that a store may set, besides those that the word had. `data` are those that a value
 * which is not made of constants is taken to have. */
uint64_t struct_bits_set(const SsaBody *body, const SsaInstruction *store, uint64_t data);

#endif
