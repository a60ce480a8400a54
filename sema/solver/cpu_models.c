/* Tests of MIDR_EL1, which names the core. Any CPU may be another core than the one that is asked
 * for, and one that is that core has its features. */
#include "sema/solver/frame.h"

enum { IMPLEMENTER_SHIFT = 24, PART_SHIFT = 4, DEEPEST_FIELD = 6 };
#define MODEL_BITS ((uint64_t)0xff << IMPLEMENTER_SHIFT | (uint64_t)0xfff << PART_SHIFT)

static CauseKind kind_of(const Frame *frame, const Atom *atom) {
    return atom->is_pointer ? CAUSE_NONE : cause_at(&frame->solver->causes, atom->cause)->kind;
}

static bool is_of_model(const Frame *frame, const Atom *atom) {
    return kind_of(frame, atom) == CAUSE_MODEL || kind_of(frame, atom) == CAUSE_MODEL_FIELD;
}

static bool has_model(const Frame *frame, const Value *value) {
    EACH_ATOM(part, atom, value) {
        if (is_of_model(frame, atom)) {
            return true;
        }
    }
    return false;
}

static bool displace(Atom *atom, const void *context) {
    const Frame *frame = context;
    if (kind_of(frame, atom) == CAUSE_MODEL) {
        Cause cause = *cause_at(&frame->solver->causes, atom->cause);
        cause.kind = CAUSE_MODEL_FIELD;
        atom->cause = cause_add(&frame->solver->causes, cause);
    }
    return true;
}

const Value *model_computed(Frame *frame, const SsaInstruction *instruction, const Value *result) {
    uint64_t mask = 0;
    bool keeps_place = instruction->opcode == SSA_CONVERT
                           ? instruction->type.bits > IMPLEMENTER_SHIFT
                           : instruction->opcode == SSA_AND &&
                                 value_is_number(value_of(frame, instruction->b), &mask) &&
                                 !(MODEL_BITS & ~mask);
    return keeps_place || !has_model(frame, result)
               ? result
               : value_change(frame->values, result, displace, frame);
}

/* Some bits of a value are known to be `ones`. */
typedef struct {
    SsaValue value;
    uint64_t known, ones;
} KnownField;

/* Steps back from a field to the word that it was cut from. */
static KnownField word_of(Frame *frame, KnownField field) {
    for (unsigned depth = 0; depth < DEEPEST_FIELD; depth++) {
        const SsaInstruction *step = ssa_at(frame->code->body, field.value);
        uint64_t number = 0;
        bool has_number = (step->opcode == SSA_AND || step->opcode == SSA_SHIFT_RIGHT) &&
                          value_is_number(value_of(frame, step->b), &number);
        if (has_number && step->opcode == SSA_AND) {
            field.known &= number;
        } else if (has_number && number < 32) {
            field.known <<= number;
            field.ones <<= number;
        } else if (step->opcode != SSA_CONVERT) {
            break;
        }
        field.value = step->a;
        field.known &= mask_of(width_of(frame, field.value));
    }
    return field;
}

/* The worlds in which the field cannot be as it is known to be. */
static Worlds worlds_of_other_models(Frame *frame, KnownField field) {
    KnownField word = word_of(frame, field);
    Worlds others = ALL_WORLDS;
    bool has_register = false;
    EACH_ATOM(part, atom, value_of(frame, word.value)) {
        if (!is_of_model(frame, atom)) {
            continue;
        }
        uint64_t bits = (word.ones & word.known) | (atom->ones & ~word.known);
        const char *features =
            kind_of(frame, atom) == CAUSE_MODEL && !(MODEL_BITS & atom->unknown & ~word.known)
                ? features_of_model(bits >> IMPLEMENTER_SHIFT & 0xff, bits >> PART_SHIFT & 0xfff)
                : NULL;
        others &= features ? worlds_denying(&frame->solver->system, features) : 0;
        has_register = true;
    }
    return has_register ? others : 0;
}

const Value *model_compared(Frame *frame, const Computation *comparison, SsaValue operand,
                            const Value *constant) {
    Values *values = frame->values;
    const Value *value = value_of(frame, operand);
    uint64_t number = 0;
    if (value->origin != ORIGIN_DOUBT || !has_model(frame, value) ||
        !value_is_number(constant, &number)) {
        return NULL;
    }
    bool is_equality = comparison->opcode == SSA_EQUAL;
    Worlds others =
        worlds_of_other_models(frame, (KnownField){operand, mask_of(comparison->bits), number});
    Mix mix;
    mix_open(&mix, values);
    EACH_ATOM(part, atom, value) {
        if (!is_of_model(frame, atom)) {
            mix_add_value(
                &mix, part->worlds,
                value_compute(values, comparison, value_of_atom(values, *atom), constant));
            continue;
        }
        bool may_match = (number & ~atom->unknown) == atom->ones;
        Cond differs = cond_graded(part->worlds, atom->grade, atom->why);
        Cond matches =
            cond_graded(may_match ? part->worlds & ~others : 0, GRADE_DOUBTED, atom->cause);
        matches = cond_and(&matches, &differs);
        mix_add_when(&mix, &differs, value_number(values, !is_equality));
        mix_add_when(&mix, &matches, value_number(values, is_equality));
    }
    return mix_finish(&mix);
}
