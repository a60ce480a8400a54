/* Tests of MIDR_EL1, which names the core. Any CPU may be another core than the one that is asked
 * for, and one that is that core has its features. */
#include "builtins/arch/arm/runtime_tests.h"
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

/* The worlds in which the field can be as it is known to be, and those in which a chip is known. */
typedef struct {
    Worlds possible, certain;
} ModelWorlds;

/* `known` and `ones` are bits of the register. A part of them may fit cores that are not listed. */
static ModelWorlds worlds_of_bits(const System *system, uint64_t known, uint64_t ones) {
    ModelWorlds worlds = {ALL_WORLDS};
    for (const CoreModel *model = core_models; model < core_models + core_model_count; model++) {
        uint64_t bits = (uint64_t)model->implementer << IMPLEMENTER_SHIFT | model->part
                                                                                << PART_SHIFT;
        if ((bits ^ ones) & known & MODEL_BITS) {
            continue;
        }
        Worlds possible = ~worlds_denying(system, model->features);
        FeatureSet lacks = features_listed(system->arch->features, model->lacks);
        worlds.possible = MODEL_BITS & ~known ? ALL_WORLDS : possible;
        worlds.certain |= possible & worlds_without(system->worlds, lacks);
    }
    return worlds;
}

static ModelWorlds worlds_of_model(Frame *frame, KnownField field) {
    KnownField word = word_of(frame, field);
    ModelWorlds all = {0};
    EACH_ATOM(part, atom, value_of(frame, word.value)) {
        ModelWorlds own = {is_of_model(frame, atom) ? ALL_WORLDS : 0};
        if (kind_of(frame, atom) == CAUSE_MODEL) {
            own = worlds_of_bits(&frame->solver->system, word.known | ~atom->unknown,
                                 (word.ones & word.known) | (atom->ones & ~word.known));
        }
        all = (ModelWorlds){all.possible | own.possible, all.certain | own.certain};
    }
    return all.possible ? all : (ModelWorlds){ALL_WORLDS};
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
    ModelWorlds worlds =
        worlds_of_model(frame, (KnownField){operand, mask_of(comparison->bits), number});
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
        Cond matches = cond_graded(may_match ? worlds.possible : 0, GRADE_DOUBTED, atom->cause);
        Cond certain = cond_sure(may_match ? worlds.certain : 0);
        matches = cond_or(&matches, &certain);
        matches = cond_and(&matches, &differs);
        mix_add_when(&mix, &differs, value_number(values, !is_equality));
        mix_add_when(&mix, &matches, value_number(values, is_equality));
    }
    return mix_finish(&mix);
}
