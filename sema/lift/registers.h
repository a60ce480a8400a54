/* The registers of the instruction that is being lifted, as SSA values. */
#ifndef NEONCHECK_SEMA_LIFT_REGISTERS_H
#define NEONCHECK_SEMA_LIFT_REGISTERS_H

#include "sema/lift/variables.h"

/* Conditions as they are encoded: an odd one is the opposite of the one before it. */
enum {
    CONDITION_EQUAL = 0,
    CONDITION_CARRY = 2,
    CONDITION_NEGATIVE = 4,
    CONDITION_OVERFLOW = 6,
    CONDITION_HIGHER = 8,
    CONDITION_AT_LEAST = 10,
    CONDITION_GREATER = 12,
    CONDITION_ALWAYS = 14
};

typedef struct {
    OpId value; /* of one bit; 0 for none */
    bool is_negated;
} Predication;

typedef struct {
    Ops *ops;
    SsaVariables variables;
    bool traces_writes; /* each becomes a move that tells its instruction and the earlier value */
    bool is_written[VARIABLE_COUNT];
    const Instruction *instruction;
    const Operands *operands;
    OpId address;          /* that it accesses, once it is lifted */
    Predication predicate; /* under which its writes take effect */
    /* The vector cells that this block made of single numbers, as when a compiler sets several
     * flags at once. Arithmetic on all other vectors gives data. */
    uint64_t scalar_cells;
} RegisterFile;

/* These are of a whole word. */
OpId register_read(RegisterFile *file, unsigned variable);
/* For what a call or a return may pass on. */
OpId register_peek(RegisterFile *file, unsigned variable);
void register_write(RegisterFile *file, unsigned variable, OpId value);
/* Settles what 32-bit Arm's conditional instructions wrote, on a path where the condition holds. */
void registers_assume(RegisterFile *file, Predication known);

/* A number, a register or a lane, cut or extended to `bits`. */
OpId operand_read(RegisterFile *file, const Operand *operand, unsigned bits);
/* Clears the rest of the register, unless the operand is a lane. */
void operand_write(RegisterFile *file, const Operand *operand, OpId value);
/* Of AArch64's first operand. */
unsigned lane_bits(const Operands *operands);
void operand_splat(RegisterFile *file, const Operand *to, OpId lane);
/* Applies the instruction's shift or extension. */
OpId shifted(RegisterFile *file, OpId value);
/* Puts the low bits of `field` into `into`. */
OpId inserted(Ops *ops, OpId into, OpId field, unsigned first, unsigned width);
static inline uint64_t scalar_cells_read(const RegisterFile *file) {
    return file->operands->read_vector & file->scalar_cells;
}
/* A value that depends in some way on the general registers and scalar cells that the instruction
 * reads. */
OpId unknown_result(RegisterFile *file, SsaOpcode opcode, OpId also);

/* That of the instruction's IT block, or else the one that its text names. */
Predication condition_read(RegisterFile *file, bool is_of_it_block);
OpId predicate_select(Ops *ops, Predication predicate, OpId chosen, OpId other);

#endif
