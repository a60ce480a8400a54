/* An instruction's operands and effects, read from the disassembler's text. */
#ifndef NEONCHECK_SEMA_DECODE_OPERANDS_H
#define NEONCHECK_SEMA_DECODE_OPERANDS_H

#include "sema/decode/decoder.h"

/* Registers are cut into cells of the machine's word size. The general ones come first. Then
 * AArch64's vN is two cells, as is 32-bit Arm's dN, so dN starts at VECTOR_CELL(N) on both. */
enum {
    GENERAL_CELLS = 32,
    CELL_COUNT = 96,
    NO_CELL = 255,
    ARM32_PC = 15,
    PLATFORM_CELL = 18, /* on AArch64 */
    FRAME_CELL = 29,    /* likewise */
    MOST_OPERANDS = 36,
    FEWEST_ITEMS = 2, /* that may be looked at, whatever the count */
};
#define VECTOR_CELL(number) (GENERAL_CELLS + 2 * (number))

typedef enum { OPERAND_OTHER, OPERAND_REGISTER, OPERAND_PREDICATE, OPERAND_NUMBER } OperandKind;

typedef enum {
    SHIFT_NONE,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_ARITHMETIC,
    SHIFT_ZERO_EXTENDED, /* and then left */
    SHIFT_SIGN_EXTENDED,
    SHIFT_OTHER
} ShiftKind;

typedef struct {
    uint8_t kind, amount;
    uint8_t bits; /* that are extended */
} Shift;

/* A list is an operand for each register. xzr is the number 0, with a size. A predicate's `cell` is
 * its number. */
typedef struct {
    uint8_t kind;
    uint8_t cell, cell_count;
    uint8_t size; /* in bytes; of a lane, if it is one */
    bool is_written, is_listed, is_lane, is_negated;
    int64_t number; /* of a lane, its offset in bytes within its cell */
} Operand;

/* The address is base + offset + index. Afterwards, the base may move. */
typedef struct {
    bool loads, stores;
    uint8_t base, index; /* NO_CELL for none; a literal of AArch64 has no base */
    int64_t offset;      /* a scalable vector counts as 16 bytes */
    bool moves_base, moves_by_register, subtracts_index;
    uint8_t mover; /* the register that is added to the base afterwards, or NO_CELL */
    int64_t move;
    /* Operands from `first` on lie side by side in memory, each whole, as with ldp or vpush. */
    bool is_plain;
    size_t first;
    unsigned size; /* of one operand in memory */
} MemoryOperand;

typedef struct Operands {
    InstructionSet set;
    const char *text;
    /* Without a condition, a flag-setting "s" or a suffix after a dot: "addseq.w" is "add". */
    char mnemonic[16];
    Mnemonic *answers;
    char condition[3]; /* "ne", from the mnemonic or the operands; or "" */
    Operand *items;    /* those outside the address; a number has its shift applied */
    size_t count;
    bool is_shifted; /* the last register is shifted or extended */
    Shift shift;     /* of that register, of the index, or of a number */
    MemoryOperand access;
    bool sets_flags;
    uint32_t written_general; /* by cell, with a base that moves, but without what a callee does */
    uint64_t written_vector;  /* bit n is cell GENERAL_CELLS + n */
    uint16_t written_predicates;
    /* Likewise. A result counts if it is one lane, or for general registers if it is also a source.
     */
    uint32_t read_general;
    uint64_t read_vector;
    const struct Semantics *semantics; /* the lifter's row, once it has looked */
} Operands;

/* A word that has no text has no operands. The answer lives as long as `decoded`. */
const Operands *operands_of(const Decoded *decoded);
/* Whether the mnemonic is one of the words of a string literal. A word may end in a star. */
static inline bool operands_mnemonic_is(const Operands *operands, const char *words) {
    return mnemonic_is_among(operands->answers, words);
}

static inline unsigned stack_cell(InstructionSet set) {
    return set == SET_A64 ? 31 : 13;
}

static inline unsigned link_cell(InstructionSet set) {
    return set == SET_A64 ? 30 : 14;
}

static inline unsigned cell_size(InstructionSet set) {
    return set == SET_A64 ? 8 : 4;
}

static inline bool operand_is_general(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER && operand->cell < GENERAL_CELLS;
}

#endif
