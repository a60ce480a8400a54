/* Indexes, pointers and bounds as linear forms: a constant, plus a sum of multiples of symbols.
 * A symbol is a hash of whatever could not be computed, and the sum is kept as one number, modulo
 * 2^64. Two forms have the same terms if those numbers agree, and then their distance is known. */
#ifndef NEONCHECK_SEMA_LOOPS_LINEAR_H
#define NEONCHECK_SEMA_LOOPS_LINEAR_H

#include "sema/ssa/ssa.h"

typedef struct {
    int64_t constant; /* sign-extended from the width of its type, unless that is one bit */
    uint64_t terms;
} Linear;

static inline Linear linear_number(int64_t number) {
    return (Linear){number, 0};
}

static inline Linear linear_sum(Linear left, Linear right) {
    return (Linear){(int64_t)((uint64_t)left.constant + (uint64_t)right.constant),
                    left.terms + right.terms};
}

static inline Linear linear_scaled(Linear form, int64_t factor) {
    return (Linear){(int64_t)((uint64_t)form.constant * (uint64_t)factor),
                    form.terms * (uint64_t)factor};
}

static inline bool linear_equal(Linear left, Linear right) {
    return left.constant == right.constant && left.terms == right.terms;
}

/* The same arguments give the same symbol. */
Linear linear_symbol(uint64_t tag, Linear left, Linear right);
Linear linear_wrapped(Linear form, unsigned bits);
uint64_t linear_unsigned(Linear form, unsigned bits);

/* The result of an instruction from SSA_ADD to SSA_CONVERT, whose operands have `bits`. An
 * undecided comparison gives a symbol, and its opposite gives one minus that symbol. */
Linear linear_apply(const SsaInstruction *instruction, unsigned bits, Linear left, Linear right);

#endif
