#include "sema/loops/linear.h"

#include <xxhash.h>

enum { WORD_BITS = 64, INDEX_BITS = 32 };

Linear linear_symbol(uint64_t tag, Linear left, Linear right) {
    Linear both[] = {left, right};
    return (Linear){0, XXH3_64bits_withSeed(both, sizeof both, tag) | 1};
}

uint64_t linear_unsigned(Linear form, unsigned bits) {
    return (uint64_t)form.constant & (bits < WORD_BITS ? (UINT64_C(1) << bits) - 1 : UINT64_MAX);
}

Linear linear_wrapped(Linear form, unsigned bits) {
    if (form.terms || !bits || bits >= WORD_BITS) {
        return form;
    }
    uint64_t sign = bits > 1 ? UINT64_C(1) << (bits - 1) : 0;
    return linear_number((int64_t)((linear_unsigned(form, bits) ^ sign) - sign));
}

static Linear opposite(Linear truth) {
    return linear_sum(linear_number(1), linear_scaled(truth, -1));
}

static Linear is_equal(Linear left, Linear right) {
    Linear distance = linear_sum(left, linear_scaled(right, -1));
    return distance.terms ? linear_symbol(SSA_EQUAL, distance, (Linear){0})
                          : linear_number(distance.constant == 0);
}

/* Forms with terms are taken not to wrap, as a pointer into an object does not. */
static Linear is_less(Linear lower, Linear upper, unsigned bits, bool is_signed) {
    if (lower.terms != upper.terms) {
        return linear_symbol(SSA_LESS, lower, upper);
    }
    return linear_number(is_signed || lower.terms
                             ? lower.constant < upper.constant
                             : linear_unsigned(lower, bits) < linear_unsigned(upper, bits));
}

/* False if the result is undefined. */
static bool fold(const SsaInstruction *instruction, unsigned bits, Linear left, Linear right,
                 int64_t *result) {
    bool is_signed = instruction->flags & SSA_SIGNED;
    uint64_t first = linear_unsigned(left, bits);
    uint64_t second = linear_unsigned(right, bits);
    bool can_divide = second && right.constant != -1;
    switch (instruction->opcode) {
    case SSA_DIVIDE:
        *result = !can_divide ? 0
                  : is_signed ? left.constant / right.constant
                              : (int64_t)(first / second);
        return can_divide;
    case SSA_REMAINDER:
        *result = !can_divide ? 0
                  : is_signed ? left.constant % right.constant
                              : (int64_t)(first % second);
        return can_divide;
    case SSA_AND:
        *result = (int64_t)(first & second);
        return true;
    case SSA_OR:
        *result = (int64_t)(first | second);
        return true;
    case SSA_XOR:
        *result = (int64_t)(first ^ second);
        return true;
    case SSA_SHIFT_RIGHT:
        *result = is_signed ? left.constant >> second % WORD_BITS
                            : (int64_t)(first >> second % WORD_BITS);
        return second < bits;
    default:
        return false;
    }
}

static Linear converted(const SsaInstruction *instruction, unsigned bits, Linear form) {
    if (form.terms) {
        bool may_wrap = instruction->type.bits < bits && instruction->type.bits < INDEX_BITS;
        return may_wrap ? linear_symbol(SSA_CONVERT, form, (Linear){0}) : form;
    }
    if (!(instruction->flags & SSA_SIGNED)) {
        return linear_number((int64_t)linear_unsigned(form, bits));
    }
    return bits == 1 ? linear_scaled(form, -1) : form;
}

static Linear unwrapped(const SsaInstruction *instruction, unsigned bits, Linear left,
                        Linear right) {
    bool is_signed = instruction->flags & SSA_SIGNED;
    switch (instruction->opcode) {
    case SSA_ADD:
        return linear_sum(left, right);
    case SSA_SUBTRACT:
        return linear_sum(left, linear_scaled(right, -1));
    case SSA_MULTIPLY:
        if (!left.terms || !right.terms) {
            return left.terms ? linear_scaled(left, right.constant)
                              : linear_scaled(right, left.constant);
        }
        break;
    case SSA_SHIFT_LEFT:
        if (!right.terms && (uint64_t)right.constant < WORD_BITS) {
            return linear_scaled(left, (int64_t)(UINT64_C(1) << right.constant));
        }
        break;
    case SSA_XOR:
        if (bits == 1 && linear_equal(right, linear_number(1))) {
            return opposite(left);
        }
        break;
    case SSA_EQUAL:
        return is_equal(left, right);
    case SSA_UNEQUAL:
        return opposite(is_equal(left, right));
    case SSA_LESS:
        return is_less(left, right, bits, is_signed);
    case SSA_AT_MOST:
        return opposite(is_less(right, left, bits, is_signed));
    case SSA_CONVERT:
        return converted(instruction, bits, left);
    default:
        break;
    }
    int64_t result = 0;
    return !left.terms && !right.terms && fold(instruction, bits, left, right, &result)
               ? linear_number(result)
               : linear_symbol(instruction->opcode, left, right);
}

Linear linear_apply(const SsaInstruction *instruction, unsigned bits, Linear left, Linear right) {
    return linear_wrapped(unwrapped(instruction, bits, left, right), instruction->type.bits);
}
