#include "sema/solver/known_bits.h"

enum { FEW_BITS = 2, MOST_LISTED_BITS = 5, MOST_LISTED = 1 << MOST_LISTED_BITS, SMALL_BOUND = 8 };

Grade grade_of_guess(const Atom *atom) {
    return atom->origin == ORIGIN_COLD     ? GRADE_COLD
           : atom->origin >= ORIGIN_MERGED ? GRADE_DOUBTED
                                           : GRADE_SURE;
}

/* The same for a comparison. What others gave is data, unless it is used as a flag. */
static Grade grade_of_comparing(const Atom *atom, const Atom *other, unsigned bits,
                                bool is_equality) {
    bool is_with_zero = is_equality && atom_is_number(other) && !other->ones;
    bool is_masked = (atom->unknown & mask_of(bits)) != mask_of(bits);
    if (atom->origin == ORIGIN_MERGED) {
        return is_with_zero ? GRADE_SURE : GRADE_DOUBTED;
    }
    if (atom->origin == ORIGIN_OUTSIDE || atom->origin == ORIGIN_CALLBACK) {
        bool is_flag = !atom->is_pointer &&
                       (is_with_zero ? is_masked || bits < 64
                                     : is_equality && is_masked && atom->unknown != UINT8_MAX &&
                                           atom->unknown != UINT32_MAX);
        return is_flag ? GRADE_DOUBTED : GRADE_SURE;
    }
    return grade_of_guess(atom);
}

/* The integers that an atom stands for, or itself if they are too many. */
static size_t list_members(const Atom *atom, int most_bits, Atom members[MOST_LISTED]) {
    members[0] = *atom;
    if (atom->is_pointer || !atom->unknown || __builtin_popcountll(atom->unknown) > most_bits) {
        return 1;
    }
    size_t count = 0;
    uint64_t bits = 0;
    do {
        Atom member = atom_number(atom->ones | bits);
        member.is_loose = atom->is_loose;
        atom_cap_grade(&member, atom->grade, atom->why);
        atom_cap_grade(&member, grade_of_guess(atom), atom->cause);
        members[count++] = member;
        bits = (bits - atom->unknown) & atom->unknown;
    } while (bits);
    return count;
}

/* Whether known bits alone give the exact result. */
static bool is_bitwise(const Computation *computation, const Atom *right) {
    SsaOpcode opcode = computation->opcode;
    return (opcode >= SSA_AND && opcode <= SSA_XOR) ||
           (!right->unknown && opcode == SSA_SHIFT_LEFT) ||
           (!right->unknown && !computation->is_signed &&
            (opcode == SSA_SHIFT_RIGHT || opcode == SSA_CONVERT)) ||
           (opcode == SSA_CONVERT && computation->result_bits <= computation->bits);
}

/* Each bit that may be the first one set gives a count. */
static void add_counts(Values *values, const Computation *computation, const Atom *atom) {
    bool is_trailing = computation->opcode == SSA_TRAILING_ZEROS;
    for (unsigned count = 0; count <= computation->bits; count++) {
        uint64_t bit = count == computation->bits
                           ? 0
                           : (uint64_t)1 << (is_trailing ? count : computation->bits - 1 - count);
        if (!bit || bit & (atom->ones | atom->unknown)) {
            Atom result = atom_number(count);
            atom_cap_grade(&result, atom->grade, atom->why);
            atom_cap_grade(&result, grade_of_guess(atom), atom->cause);
            bag_add(values, result);
        }
        if (bit & atom->ones) {
            return;
        }
    }
}

/* A flag that is packed beside other bits is listed, or it would take on their origin for good. */
static bool is_packing(const Computation *computation, const Atom *flag, const Atom *rest) {
    return computation->opcode == SSA_OR && flag->unknown && !flag->origin && rest->origin &&
           __builtin_popcountll(flag->unknown) <= FEW_BITS && !(rest->unknown & UINT8_MAX);
}

static void add_results(Values *values, const Computation *computation, const Atom *left,
                        const Atom *right, bool is_answer) {
    if (computation->opcode >= SSA_TRAILING_ZEROS && left->unknown && computation->bits <= 64 &&
        (is_answer || left->ones)) {
        add_counts(values, computation, left);
        return;
    }
    bool is_packed =
        is_answer && (is_packing(computation, left, right) || is_packing(computation, right, left));
    if ((is_bitwise(computation, right) && !is_packed) || (!left->unknown && !right->unknown)) {
        Atom result = atom_compute(computation, left, right);
        /* An answer that is added to a first value is as sure as the answer. */
        const Atom *other = left->grade == GRADE_EARLY ? right : left;
        if (is_answer && computation->opcode == SSA_OR && result.grade == GRADE_EARLY &&
            other->grade == GRADE_SURE && other->unknown) {
            result.grade = GRADE_SURE;
        }
        /* Such as a flag in the low bit of a pointer. */
        if (is_answer && !result.is_pointer && left->is_pointer != right->is_pointer) {
            atom_taint(&result, ORIGIN_DOUBT, values->blur);
        }
        bag_add(values, result);
        return;
    }
    int most_bits = is_answer ? MOST_LISTED_BITS : FEW_BITS;
    Atom lefts[MOST_LISTED], rights[MOST_LISTED];
    size_t left_count = list_members(left, right->unknown ? FEW_BITS : most_bits, lefts);
    size_t right_count = list_members(right, left->unknown ? FEW_BITS : most_bits, rights);
    for (size_t index = 0; index < left_count * right_count; index++) {
        const Atom *first = &lefts[index / right_count], *second = &rights[index % right_count];
        Atom result = atom_compute(computation, first, second);
        /* Carries blur what is known of a word of flags, but data stays data. */
        bool is_blurred = first->unknown ? first->unknown < mask_of(computation->bits) >> 1
                                         : second->unknown < mask_of(computation->bits) >> 1;
        if (is_answer && is_blurred && !is_packed && (result.unknown || result.stride)) {
            atom_taint(&result, ORIGIN_DOUBT, values->blur);
        }
        bag_add(values, result);
    }
}

/* The best grade of each outcome so far, and its cause. */
typedef struct {
    int grade[2];
    CauseId why[2];
} Outcomes;

static const Outcomes no_outcomes = {{-1, -1}};

static void note_outcome(Outcomes *outcomes, size_t outcome, const Atom *graded) {
    if (graded->grade > outcomes->grade[outcome]) {
        outcomes->grade[outcome] = graded->grade;
        outcomes->why[outcome] = graded->why;
    }
}

/* Some atom is the true one, so an outcome that all of them allow is as sure as their guesses. */
static Outcomes compare_sets(const Computation *computation, const Set *left, const Set *right) {
    bool is_equality = computation->opcode <= SSA_UNEQUAL;
    Outcomes outcomes = no_outcomes;
    Atom common[2] = {atom_number(0), atom_number(1)};
    bool is_common[2] = {true, true}, has_any = false;
    for (size_t index = 0; index < left->count * right->count; index++) {
        const Atom *first = &left->items[index / right->count];
        const Atom *second = &right->items[index % right->count];
        Atom result = atom_compute(computation, first, second), guess = atom_number(0);
        if (result.unknown) {
            atom_cap_grade(&guess,
                           grade_of_comparing(first, second, computation->bits, is_equality),
                           first->cause);
            atom_cap_grade(&guess,
                           grade_of_comparing(second, first, computation->bits, is_equality),
                           second->cause);
        }
        bool counts = result.grade != GRADE_ASSUMED;
        has_any |= counts;
        atom_cap_grade(&result, guess.grade, guess.why);
        for (size_t outcome = 0; outcome < 2; outcome++) {
            bool is_allowed = result.unknown || result.ones == outcome;
            if (is_allowed) {
                note_outcome(&outcomes, outcome, &result);
            }
            if (counts) {
                is_common[outcome] &= is_allowed && !(result.unknown && result.is_loose);
                atom_cap_grade(&common[outcome], guess.grade, guess.why);
            }
        }
    }
    for (size_t outcome = 0; outcome < 2; outcome++) {
        if (is_common[outcome] && has_any) {
            note_outcome(&outcomes, outcome, &common[outcome]);
        }
    }
    return outcomes;
}

static const Set *compute_sets(Values *values, const Computation *computation, const Set *left,
                               const Set *right, bool is_answer) {
    values->work += left->count * right->count;
    if (is_comparison(computation->opcode)) {
        Outcomes outcomes = compare_sets(computation, left, right);
        for (size_t outcome = 0; outcome < 2; outcome++) {
            if (outcomes.grade[outcome] >= 0) {
                Atom atom = atom_number(outcome);
                atom_cap_grade(&atom, (Grade)outcomes.grade[outcome], outcomes.why[outcome]);
                bag_add(values, atom);
            }
        }
        return bag_finish(values);
    }
    for (size_t index = 0; index < left->count * right->count; index++) {
        add_results(values, computation, &left->items[index / right->count],
                    &right->items[index % right->count], is_answer);
    }
    return bag_finish(values);
}

static bool take_for_data(Atom *atom, const void *context) {
    (void)context;
    bool is_given = atom->origin == ORIGIN_OUTSIDE || atom->origin == ORIGIN_CALLBACK;
    atom->origin = is_given ? ORIGIN_DATA : atom->origin;
    return true;
}

/* A mask that a caller lays on the CPU's answers is a wish, and no test of its own. */
static const Value *as_mask_on(Values *values, const Value *mask, const Value *word) {
    return mask->count == 1 && mask->origin && value_is_flags(word)
               ? value_change(values, mask, take_for_data, NULL)
               : mask;
}

static uint64_t packed(const Computation *computation) {
    return (uint64_t)computation->stride << 32 | computation->opcode << 24 |
           computation->bits << 16 | computation->result_bits << 8 |
           (unsigned)computation->is_signed << 1 | computation->is_address;
}

static Computation unpacked(uint64_t word) {
    return (Computation){(uint8_t)(word >> 24), (uint8_t)(word >> 16),  (uint8_t)(word >> 8),
                         word >> 1 & 1,         (uint32_t)(word >> 32), word & 1};
}

static const void *compute(Values *values, const ValueQuery *question) {
    const Computation whole = unpacked(question->operation), *computation = &whole;
    const Value *left = question->left, *right = question->right;
    /* A caller's flags are masked, and only its lengths are divided. */
    if (computation->opcode == SSA_REMAINDER && left->origin) {
        left = value_change(values, left, take_for_data, NULL);
    }
    if (left->count == 1 && right->count == 1) {
        return compute_sets(values, computation, left->items->set, right->items->set, false)
            ->everywhere;
    }
    if (computation->opcode == SSA_AND) {
        left = as_mask_on(values, left, right);
        right = as_mask_on(values, right, left);
    }
    Mix mix;
    mix_open(&mix, values);
    EACH (first, *left) {
        EACH (second, *right) {
            if (first->worlds & second->worlds) {
                mix_add_set(&mix, first->worlds & second->worlds,
                            compute_sets(values, computation, first->set, second->set, true));
            }
        }
    }
    return mix_finish(&mix);
}

const Value *value_compute(Values *values, const Computation *computation, const Value *left,
                           const Value *right) {
    return values_recall(values, (ValueQuery){left, right, packed(computation)}, compute);
}

const Value *value_apply(Values *values, SsaOpcode opcode, unsigned bits, const Value *left,
                         const Value *right) {
    return value_compute(values, &(Computation){opcode, bits, is_comparison(opcode) ? 1 : bits},
                         left, right);
}

static bool cut(Atom *atom, const void *mask) {
    atom->ones &= *(const uint64_t *)mask;
    atom->unknown &= *(const uint64_t *)mask;
    return true;
}

const Value *value_truncate(Values *values, const Value *value, unsigned bits) {
    uint64_t mask = mask_of(bits), used = 0;
    EACH_ATOM(part, atom, value) {
        used |= atom->ones | atom->unknown;
    }
    return used & ~mask ? value_change(values, value, cut, &mask) : value;
}

bool keeps_pointers(const Computation *computation, const Value *right) {
    SsaOpcode opcode = computation->opcode;
    uint64_t mask = 0;
    return opcode == SSA_ADD || opcode == SSA_SUBTRACT || is_comparison(opcode) ||
           (opcode == SSA_CONVERT && computation->result_bits >= computation->bits) ||
           (opcode == SSA_AND && value_is_number(right, &mask) &&
            (mask <= UINT16_MAX || mask >> (computation->bits - 1) & 1));
}

Cond value_truth(const Values *values, const Value *value, unsigned bits, bool is_set) {
    Computation computation = {SSA_UNEQUAL, bits, 1};
    Cond truth = NEVER;
    EACH (part, *value) {
        Outcomes outcomes = compare_sets(&computation, part->set, values->zero->items->set);
        if (outcomes.grade[is_set] >= 0) {
            Cond more =
                cond_graded(part->worlds, (Grade)outcomes.grade[is_set], outcomes.why[is_set]);
            truth = value->count == 1 ? more : cond_or(&truth, &more);
        }
    }
    return truth;
}

static bool overlaps(const Atom *result, const Set *allowed) {
    for (const Atom *atom = allowed->items; atom < allowed->items + allowed->count; atom++) {
        if (atom->is_pointer && result->is_pointer
                ? atom->object == result->object &&
                      (atom->stride || result->stride || atom->offset == result->offset)
            : atom->is_pointer || result->is_pointer
                ? (atom->is_pointer ? result : atom)->unknown
                : !((atom->ones ^ result->ones) & ~(atom->unknown | result->unknown))) {
            return true;
        }
    }
    return false;
}

typedef struct {
    const Computation *computation;
    const Set *other, *result;
    bool narrows_right;
} Narrowing;

static bool can_give(const Narrowing *narrowing, const Atom *atom) {
    for (size_t index = 0; index < narrowing->other->count; index++) {
        const Atom *other = &narrowing->other->items[index];
        Atom result = narrowing->narrows_right ? atom_compute(narrowing->computation, other, atom)
                                               : atom_compute(narrowing->computation, atom, other);
        if (overlaps(&result, narrowing->result)) {
            return true;
        }
    }
    return false;
}

static Atom with_bits(Atom atom, uint64_t mask, uint64_t bits) {
    mask &= atom.unknown;
    atom.unknown &= ~mask;
    atom.ones |= bits & mask;
    return atom;
}

/* The bits of an operand that a single result shows. */
static Atom with_shown_bits(const Narrowing *narrowing, Atom atom) {
    const Computation *computation = narrowing->computation;
    const Atom *other = narrowing->other->items, *result = narrowing->result->items;
    if (narrowing->result->count != 1 || result->is_pointer || narrowing->other->count != 1 ||
        !atom_is_number(other)) {
        return atom;
    }
    uint64_t shown = ~result->unknown & mask_of(computation->result_bits);
    switch (computation->opcode) {
    case SSA_EQUAL:
    case SSA_UNEQUAL:
        return shown && result->ones == (computation->opcode == SSA_EQUAL)
                   ? with_bits(atom, mask_of(computation->bits), other->ones)
                   : atom;
    case SSA_AND:
        return with_bits(atom, shown & other->ones, result->ones);
    case SSA_XOR:
        return with_bits(atom, shown, result->ones ^ other->ones);
    case SSA_CONVERT:
        return with_bits(atom, shown & mask_of(computation->bits), result->ones);
    case SSA_SHIFT_RIGHT:
        return narrowing->narrows_right || other->ones >= 64
                   ? atom
                   : with_bits(atom, shown << other->ones, result->ones << other->ones);
    default:
        return atom;
    }
}

/* An unknown that is at most a small number is negative, or one of a few. */
static bool add_small_members(Values *values, const Narrowing *narrowing, const Atom *atom) {
    const Computation *computation = narrowing->computation;
    uint64_t sign = computation->is_signed ? (uint64_t)1 << ((computation->bits - 1) & 63) : 0;
    uint64_t large = atom->unknown & ~(uint64_t)(SMALL_BOUND - 1) & ~sign;
    if (computation->opcode != SSA_LESS && computation->opcode != SSA_AT_MOST) {
        return false;
    }
    for (uint64_t rest = large; rest; rest &= rest - 1) {
        Atom beyond = with_bits(*atom, (rest & -rest) | sign, rest & -rest);
        if (can_give(narrowing, &beyond)) {
            return false;
        }
    }
    Atom negative = with_bits(*atom, sign, sign), members[MOST_LISTED];
    Atom small = with_bits(*atom, large | sign, 0);
    if (sign & atom->unknown && can_give(narrowing, &negative)) {
        bag_add(values, negative);
    }
    small.origin = ORIGIN_DATA;
    for (size_t index = list_members(&small, MOST_LISTED_BITS, members); index-- > 0;) {
        if (can_give(narrowing, &members[index])) {
            bag_add(values, members[index]);
        }
    }
    return true;
}

static void add_narrowed(Values *values, const Narrowing *narrowing, const Atom *atom,
                         bool is_answer) {
    if (!can_give(narrowing, atom)) {
        return;
    }
    Atom members[MOST_LISTED], shown = atom->is_pointer ? *atom : with_shown_bits(narrowing, *atom);
    if (is_answer && shown.unknown && add_small_members(values, narrowing, &shown)) {
        return;
    }
    size_t count = list_members(&shown, FEW_BITS, members), kept = 0;
    for (size_t index = 0; index < count; index++) {
        members[kept] = members[index];
        kept += can_give(narrowing, &members[index]);
    }
    for (size_t index = 0; index < kept && kept < count; index++) {
        /* The path already bears the doubt of this guess. */
        members[index].grade = shown.grade;
        members[index].why = shown.why;
        bag_add(values, members[index]);
    }
    if (kept == count) {
        bag_add(values, shown);
    }
}

const Value *value_narrow(Values *values, const Computation *computation, const Value *left,
                          const Value *right, bool narrows_right, const Value *result) {
    const Value *own = narrows_right ? right : left, *other = narrows_right ? left : right;
    Mix mix;
    mix_open(&mix, values);
    EACH (part, *own) {
        for (size_t index = 0; index < other->count * result->count; index++) {
            const Part *given = &other->items[index / result->count];
            const Part *wanted = &result->items[index % result->count];
            Worlds worlds = part->worlds & given->worlds & wanted->worlds;
            Narrowing narrowing = {computation, given->set, wanted->set, narrows_right};
            for (size_t each = 0; worlds && each < part->set->count; each++) {
                add_narrowed(values, &narrowing, &part->set->items[each],
                             value_tells_of_cpu(other));
            }
            mix_add_set(&mix, worlds, bag_finish(values));
        }
    }
    return mix_finish(&mix);
}
