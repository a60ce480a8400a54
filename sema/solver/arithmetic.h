/* What the instructions that compute do to abstract values, forward and backward. */
#ifndef NEONCHECK_SEMA_SOLVER_ARITHMETIC_H
#define NEONCHECK_SEMA_SOLVER_ARITHMETIC_H

#include "sema/solver/value.h"

/* An opcode from SSA_ADD to SSA_LEADING_ZEROS. Those with one operand ignore the other. */
typedef struct {
    SsaOpcode opcode;
    unsigned bits, result_bits; /* `bits` is the operands' */
    bool is_signed;
    uint32_t stride; /* of what is added to a pointer, if it is known to be a multiple */
    bool is_address; /* it may be a step towards one */
} Computation;

static inline bool is_comparison(SsaOpcode opcode) {
    return opcode >= SSA_EQUAL && opcode <= SSA_AT_MOST;
}

/* Whether pointers among the operands stay pointers, or are only looked at. */
bool keeps_pointers(const Computation *computation, const Value *right);
const Value *value_compute(Values *values, const Computation *computation, const Value *left,
                           const Value *right);
/* With unsigned operands and a result of that width. */
const Value *value_apply(Values *values, SsaOpcode opcode, unsigned bits, const Value *left,
                         const Value *right);
/* Cuts its integers to that width. */
const Value *value_truncate(Values *values, const Value *value, unsigned bits);

/* Where it is not 0, or else where it is. */
Cond value_truth(const Values *values, const Value *value, unsigned bits, bool is_set);
/* What is left of one operand, if the result is among `result`. */
const Value *value_narrow(Values *values, const Computation *computation, const Value *left,
                          const Value *right, bool narrows_right, const Value *result);
/* How far it is believed that the unknown bits take any one pattern. */
Grade grade_of_guess(const Atom *atom);

#endif
