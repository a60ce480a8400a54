/* Machine code names no members. But a library may put the CPU's answers into its caller's struct,
 * and get that back later. A word at the same offset of a struct that is not followed is then taken
 * for those answers, if the code treats it as flags. That is a guess, so it never accuses.
 * Any other use of such a word is in doubt. */
#include "sema/solver/inlining.h"

enum { DEEPEST_USE = 6 };

typedef struct {
    bool is_masked, is_computed_with;
} Treatment;

/* Steps back over constant offsets. */
static const SsaInstruction *base_of(const SsaBody *body, SsaValue address, int64_t *offset) {
    const SsaInstruction *instruction = ssa_at(body, address);
    while (instruction->opcode == SSA_ADD && ssa_at(body, instruction->b)->opcode == SSA_CONSTANT) {
        *offset += (int32_t)ssa_at(body, instruction->b)->a;
        instruction = ssa_at(body, instruction->a);
    }
    return instruction;
}

static bool is_at(const SsaBody *body, const SsaInstruction *access, const RoundTrip *word) {
    int64_t offset = 0;
    SsaOpcode base = base_of(body, access->a, &offset)->opcode;
    return offset == word->offset && access->type.bits == word->bits && base != SSA_ADDRESS &&
           base != SSA_STACK && base != SSA_ADD;
}

/* The bits that a value has by a constant of the code. */
static uint64_t bits_set_in(const SsaBody *body, SsaValue value, unsigned depth) {
    const SsaInstruction *instruction = ssa_at(body, value);
    SsaOpcode opcode = instruction->opcode;
    uint64_t bits = opcode == SSA_CONSTANT ? ssa_constant(instruction) : 0;
    if (depth &&
        (opcode == SSA_OR || opcode == SSA_CONVERT || opcode == SSA_PHI || opcode == SSA_SELECT)) {
        for (size_t index = opcode == SSA_SELECT; index < ssa_operand_count(instruction); index++) {
            bits |= bits_set_in(body, ssa_operand(body, instruction, index), depth - 1);
        }
    }
    return bits;
}

/* Those that a function which knows nothing of the CPU may set in such a word. */
static uint64_t bits_set_blindly(const Slice *slice, const RoundTrip *word) {
    uint64_t bits = 0;
    EACH (function, slice->program->functions) {
        const SsaBody *body = &(*function)->summary->body;
        EACH (store, body->instructions) {
            if (store->opcode == SSA_STORE && is_at(body, store, word) &&
                !symbol_of(slice, *function)->is_prober) {
                bits |= bits_set_in(body, store->b, DEEPEST_USE / 2);
            }
        }
    }
    return bits & mask_of(word->bits);
}

static RoundTrip *word_accessed(const Frame *frame, const SsaInstruction *access) {
    EACH (word, frame->solver->round_trips) {
        if (is_at(frame->code->body, access, word)) {
            return word;
        }
    }
    return NULL;
}

/* As a size that suits a kernel does, a flag that a test sets, or a buffer that only a
 * kernel needs. */
static bool is_chosen_by_cpu(const Frame *frame, const Value *pointer, const Value *value) {
    bool has_buffer = false;
    EACH_ATOM(part, atom, value) {
        has_buffer |= is_private(atom->object) || atom->unknown == UINT64_MAX;
    }
    uint64_t number = 0;
    bool is_flag = value_is_number(value, &number) && number && frame->symbol->is_prober;
    EACH_ATOM(part, atom, pointer) {
        is_flag &= !atom_symbol(frame, atom);
    }
    return value_tells_of_cpu(value) || ((has_buffer || is_flag) && is_under_test(frame));
}

void round_trip_store(Frame *frame, const SsaInstruction *store, const Value *value) {
    Solver *solver = frame->solver;
    const FunctionSummary *summary = frame->symbol->function->summary;
    int64_t offset = 0;
    SsaOpcode base =
        summary->is_built ? base_of(frame->code->body, store->a, &offset)->opcode : SSA_STACK;
    if (base == SSA_ADDRESS || base == SSA_STACK || base == SSA_ADD ||
        !is_chosen_by_cpu(frame, value_of(frame, store->a), value)) {
        return;
    }
    RoundTrip *word = word_accessed(frame, store);
    if (!word) {
        PUSH(solver->arena, solver->round_trips, (RoundTrip){offset, store->type.bits});
        word = &LAST(solver->round_trips);
        solver->round->is_unsure = true;
    }
    if (!summary->is_exported || base != SSA_PARAMETER || !value_is_flags(value)) {
        return;
    }
    if (!word->value) {
        Atom blind = atom_unknown(64, ORIGIN_DATA, 0);
        blind.unknown = bits_set_blindly(&solver->slice, word);
        word->value = value_of_atom(frame->values, blind);
    }
    const Value *joined = value_join(frame->values, word->value, value);
    solver->round->is_unsure |= joined != word->value;
    word->value = joined;
}

static void find_treatment(const ProjectFunction *function, SsaValue value, unsigned depth,
                           Treatment *found);

static void find_treatment_by(const ProjectFunction *caller, const SsaInstruction *call,
                              size_t argument, unsigned depth, Treatment *found) {
    const SsaInstruction *target = ssa_at(&caller->summary->body, call->a);
    if (target->opcode != SSA_ADDRESS || caller->targets[target->a]->count != 1) {
        return;
    }
    const ProjectFunction *callee = caller->targets[target->a]->items[0];
    const SsaBody *body = &callee->summary->body;
    for (SsaValue at = 0; at < body->instructions.count; at++) {
        if (ssa_at(body, at)->opcode == SSA_PARAMETER && ssa_at(body, at)->a == argument) {
            find_treatment(callee, at, depth, found);
        }
    }
}

static void find_treatment(const ProjectFunction *function, SsaValue value, unsigned depth,
                           Treatment *found) {
    const SsaBody *body = &function->summary->body;
    for (SsaValue at = 1; depth && at < body->instructions.count; at++) {
        const SsaInstruction *user = ssa_at(body, at);
        for (size_t index = 0; index < ssa_operand_count(user); index++) {
            if (ssa_operand(body, user, index) != value) {
                continue;
            }
            if (user->opcode == SSA_CONVERT || user->opcode == SSA_PHI) {
                find_treatment(function, at, depth - 1, found);
            } else if (user->opcode == SSA_CALL && index) {
                find_treatment_by(function, user, index - 1, depth - 1, found);
            } else if (user->opcode == SSA_AND && ssa_at(body, user->b)->opcode == SSA_CONSTANT) {
                found->is_masked = true;
            } else {
                found->is_computed_with |= user->opcode != SSA_STORE && user->opcode != SSA_RETURN;
            }
        }
    }
}

static bool is_followed(Atom *atom, const void *mask) {
    return atom->is_pointer || atom->unknown != *(const uint64_t *)mask || !atom->origin;
}

const Value *round_trip_load(Frame *frame, const SsaInstruction *load, const Value *value) {
    const RoundTrip *word = value->origin ? word_accessed(frame, load) : NULL;
    if (!word || !frame->symbol->function->summary->is_built) {
        return value;
    }
    Treatment treatment = {0};
    if (word->value) {
        find_treatment(frame->symbol->function, frame->at, DEEPEST_USE, &treatment);
        frame->values->work += frame->code->body->instructions.count / 8;
    }
    if (!treatment.is_masked || treatment.is_computed_with) {
        return value_doubt(frame->values, value, ORIGIN_BLURRED, ORIGIN_CALLBACK,
                           frame->values->blur);
    }
    uint64_t mask = mask_of(word->bits);
    frame->solver->has_used_round_trip = true;
    return value_join(
        frame->values, value_change(frame->values, value, is_followed, &mask),
        value_cap_grade(frame->values, word->value, GRADE_DOUBTED,
                        symbol_cause(frame->solver, CAUSE_UNFOLLOWED, frame->symbol)));
}
