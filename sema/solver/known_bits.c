#include "sema/solver/known_bits.h"

#include "sema/solver/atoms.h"

typedef struct {
    uint64_t ones, unknown;
} Bits;

static const Bits any_bits = {0, UINT64_MAX};

static uint64_t sign_extended(uint64_t number, unsigned bits) {
    return bits < 64 && number >> (bits - 1) & 1 ? number | ~mask_of(bits) : number;
}

static Bits extended(Bits bits, const Computation *computation) {
    return computation->is_signed ? (Bits){sign_extended(bits.ones, computation->bits),
                                           sign_extended(bits.unknown, computation->bits)}
                                  : bits;
}

/* A carry is unknown where the least and the greatest sum disagree about it. */
static Bits added(Bits left, Bits right) {
    uint64_t least = left.ones + right.ones, most = least + left.unknown + right.unknown;
    uint64_t unknown = (least ^ most) | left.unknown | right.unknown;
    return (Bits){least & ~unknown, unknown};
}

static Bits negated(Bits bits) {
    return added((Bits){~bits.ones & ~bits.unknown, bits.unknown}, (Bits){1, 0});
}

static Bits multiplied(Bits left, Bits right) {
    if (!left.unknown && !right.unknown) {
        return (Bits){left.ones * right.ones, 0};
    }
    if (!right.unknown && right.ones && !(right.ones & (right.ones - 1))) {
        return (Bits){left.ones * right.ones, left.unknown * right.ones};
    }
    uint64_t first = left.ones | left.unknown, second = right.ones | right.unknown, most = 0;
    if (!first || !second) {
        return (Bits){0, 0};
    }
    unsigned zeros = (unsigned)(__builtin_ctzll(first) + __builtin_ctzll(second));
    bool wraps = __builtin_mul_overflow(first, second, &most);
    return (Bits){0, (wraps ? UINT64_MAX : UINT64_MAX >> __builtin_clzll(most)) & ~mask_of(zeros)};
}

static Bits up_to(uint64_t most) {
    return (Bits){0, most ? UINT64_MAX >> __builtin_clzll(most) : 0};
}

static Bits divided(const Computation *computation, Bits left, Bits right) {
    bool is_quotient = computation->opcode == SSA_DIVIDE;
    left = extended(left, computation);
    right = extended(right, computation);
    bool has_sign =
        computation->is_signed && (left.ones | left.unknown | right.ones | right.unknown) >> 63;
    if (right.unknown || !right.ones) {
        return any_bits;
    }
    if (!left.unknown && !has_sign) {
        return (Bits){is_quotient ? left.ones / right.ones : left.ones % right.ones, 0};
    }
    if (!left.unknown && right.ones != UINT64_MAX) {
        int64_t first = (int64_t)left.ones, second = (int64_t)right.ones;
        return (Bits){(uint64_t)(is_quotient ? first / second : first % second), 0};
    }
    return has_sign ? any_bits
                    : up_to(is_quotient ? (left.ones | left.unknown) / right.ones : right.ones - 1);
}

static uint64_t shifted_right(uint64_t number, unsigned amount, bool is_signed) {
    return number >> amount | (is_signed && number >> 63 ? ~(UINT64_MAX >> amount) : 0);
}

static Bits shifted(const Computation *computation, Bits left, Bits right) {
    if (right.unknown || right.ones >= computation->bits || right.ones >= 64) {
        return left.ones | left.unknown ? any_bits : left;
    }
    unsigned amount = (unsigned)right.ones;
    if (computation->opcode == SSA_SHIFT_LEFT) {
        return (Bits){left.ones << amount, left.unknown << amount};
    }
    left = extended(left, computation);
    return (Bits){shifted_right(left.ones, amount, computation->is_signed),
                  shifted_right(left.unknown, amount, computation->is_signed)};
}

static Bits verdict(bool is_true, bool is_false) {
    return (Bits){is_true, !is_true && !is_false};
}

static Bits compared(const Computation *computation, Bits left, Bits right) {
    if (computation->opcode == SSA_EQUAL || computation->opcode == SSA_UNEQUAL) {
        bool differ = (left.ones ^ right.ones) & ~(left.unknown | right.unknown);
        bool agree = !differ && !left.unknown && !right.unknown;
        return computation->opcode == SSA_EQUAL ? verdict(agree, differ) : verdict(differ, agree);
    }
    /* With the sign flipped, the signed order is the unsigned one. */
    uint64_t sign = computation->is_signed ? (uint64_t)1 << ((computation->bits - 1) & 63) : 0;
    uint64_t left_least = (left.ones ^ sign) & ~left.unknown;
    uint64_t right_least = (right.ones ^ sign) & ~right.unknown;
    uint64_t left_most = left_least | left.unknown, right_most = right_least | right.unknown;
    return computation->opcode == SSA_LESS
               ? verdict(left_most < right_least, left_least >= right_most)
               : verdict(left_most <= right_least, left_least > right_most);
}

static Bits counted(const Computation *computation, Bits bits) {
    if (bits.unknown) {
        return up_to(computation->bits);
    }
    if (!bits.ones) {
        return (Bits){computation->bits, 0};
    }
    return (Bits){computation->opcode == SSA_TRAILING_ZEROS
                      ? (uint64_t)__builtin_ctzll(bits.ones)
                      : (uint64_t)__builtin_clzll(bits.ones) + computation->bits - 64,
                  0};
}

static Bits computed(const Computation *computation, Bits left, Bits right) {
    uint64_t ones = 0;
    switch (computation->opcode) {
    case SSA_ADD:
        return added(left, right);
    case SSA_SUBTRACT:
        return added(left, negated(right));
    case SSA_MULTIPLY:
        return multiplied(left, right);
    case SSA_DIVIDE:
    case SSA_REMAINDER:
        return divided(computation, left, right);
    case SSA_AND:
        ones = left.ones & right.ones;
        return (Bits){ones, (left.ones | left.unknown) & (right.ones | right.unknown) & ~ones};
    case SSA_OR:
        ones = left.ones | right.ones;
        return (Bits){ones, (left.unknown | right.unknown) & ~ones};
    case SSA_XOR:
        return (Bits){(left.ones ^ right.ones) & ~(left.unknown | right.unknown),
                      left.unknown | right.unknown};
    case SSA_SHIFT_LEFT:
    case SSA_SHIFT_RIGHT:
        return shifted(computation, left, right);
    case SSA_CONVERT:
        return extended(left, computation);
    case SSA_TRAILING_ZEROS:
    case SSA_LEADING_ZEROS:
        return counted(computation, left);
    default:
        return compared(computation, left, right);
    }
}

static Atom moved(const Computation *computation, Atom pointer, const Atom *by, bool is_back) {
    uint64_t known = sign_extended(by->ones & mask_of(computation->bits), computation->bits);
    uint64_t unknown = by->unknown & mask_of(computation->bits);
    int64_t step = (int64_t)(is_back ? -known : known);
    bool is_far = step > INT32_MAX / 2 || step < INT32_MIN / 2 || pointer.offset > INT32_MAX / 2 ||
                  pointer.offset < INT32_MIN / 2;
    if (!unknown && !is_far) {
        pointer.offset += (int32_t)step;
        return pointer;
    }
    uint32_t stride = (uint32_t)(unknown & -unknown & (UINT16_MAX));
    /* An index that goes in even steps moves it by more than an item. */
    if (computation->stride && (!stride || stride % computation->stride)) {
        stride = computation->stride;
    } else if (stride) {
        pointer.offset += is_far ? 0 : (int32_t)(step & (stride - 1));
    }
    pointer.stride = common_divisor(pointer.stride, stride && !(is_far && known) ? stride : 1);
    atom_taint(&pointer, by->origin, by->cause);
    return pointer;
}

/* Two objects may touch, so only their starts are known to differ. */
static Bits compared_pointers(const Computation *computation, const Atom *left, const Atom *right) {
    bool is_equality = computation->opcode == SSA_EQUAL || computation->opcode == SSA_UNEQUAL;
    bool are_exact = !left->stride && !right->stride;
    if (left->is_pointer && right->is_pointer && left->object && left->object == right->object) {
        Computation on_offsets = {computation->opcode, 32, 1, true};
        return are_exact ? compared(&on_offsets, (Bits){(uint32_t)left->offset, 0},
                                    (Bits){(uint32_t)right->offset, 0})
                         : verdict(false, false);
    }
    const Atom *other = left->is_pointer ? right : left;
    bool differ = left->is_pointer && right->is_pointer
                      ? are_exact && !left->offset && !right->offset
                      : atom_is_number(other) && !other->ones;
    differ &= is_equality && !left->is_vague && !right->is_vague;
    return verdict(differ && computation->opcode == SSA_UNEQUAL,
                   differ && computation->opcode == SSA_EQUAL);
}

static Atom of_bits(Bits bits, unsigned width) {
    return (Atom){.grade = GRADE_SURE,
                  .ones = bits.ones & mask_of(width),
                  .unknown = bits.unknown & mask_of(width)};
}

static Atom on_pointers(const Computation *computation, const Atom *left, const Atom *right) {
    SsaOpcode opcode = computation->opcode;
    if (is_comparison(opcode)) {
        return of_bits(compared_pointers(computation, left, right), 1);
    }
    if (opcode == SSA_CONVERT && computation->result_bits >= computation->bits) {
        return *left;
    }
    if (opcode == SSA_ADD && left->is_pointer != right->is_pointer) {
        return left->is_pointer ? moved(computation, *left, right, false)
                                : moved(computation, *right, left, false);
    }
    if (opcode == SSA_SUBTRACT && !right->is_pointer) {
        return moved(computation, *left, right, true);
    }
    if (opcode == SSA_SUBTRACT && left->is_pointer && left->object &&
        left->object == right->object && !left->stride && !right->stride) {
        return of_bits((Bits){(uint64_t)((int64_t)left->offset - right->offset), 0},
                       computation->result_bits);
    }
    /* Rounding down to an alignment. */
    if (opcode == SSA_AND && atom_is_number(right) && right->ones >> (computation->bits - 1) & 1) {
        Atom pointer = *left;
        pointer.stride = 1;
        return pointer;
    }
    Atom unknown = of_bits(any_bits, computation->result_bits);
    unknown.unknown &= opcode == SSA_AND && atom_is_number(right) ? right->ones : UINT64_MAX;
    return unknown;
}

/* What the user gave stays so while it is only masked, moved, or made into an address. */
static Origin origin_after(const Computation *computation, Origin origin) {
    SsaOpcode opcode = computation->opcode;
    bool is_arithmetic = opcode >= SSA_ADD && opcode <= SSA_REMAINDER;
    bool is_given = origin == ORIGIN_OUTSIDE || origin == ORIGIN_CALLBACK;
    return is_arithmetic && is_given && !computation->is_address ? ORIGIN_BLURRED
           : is_arithmetic && origin == ORIGIN_MERGED            ? ORIGIN_DOUBT
                                                                 : origin;
}

Atom atom_compute(const Computation *computation, const Atom *left, const Atom *right) {
    uint64_t mask = mask_of(computation->bits);
    Atom result;
    if (left->is_pointer || right->is_pointer) {
        result = on_pointers(computation, left, right);
    } else if (computation->bits > 64 || computation->result_bits > 64) {
        result = of_bits(any_bits, computation->result_bits);
    } else {
        result = of_bits(computed(computation, (Bits){left->ones & mask, left->unknown & mask},
                                  (Bits){right->ones & mask, right->unknown & mask}),
                         computation->result_bits);
    }
    if (!result.is_pointer) {
        result.is_loose = left->is_loose | right->is_loose;
        atom_taint(&result, origin_after(computation, left->origin), left->cause);
        atom_taint(&result, origin_after(computation, right->origin), right->cause);
    }
    atom_cap_grade(&result, left->grade, left->why);
    atom_cap_grade(&result, right->grade, right->why);
    return result;
}
