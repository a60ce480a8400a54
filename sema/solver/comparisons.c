/* Arithmetic in a frame, and what a mask or a comparison says of the CPU where an operand is not
 * followed. */
#include "sema/solver/frame.h"
#include "sema/solver/levels.h"

static bool trust_any_order(Atom *atom, const void *causes) {
    if (atom->grade == GRADE_DOUBTED && cause_at(causes, atom->why)->kind == CAUSE_OVERWRITTEN) {
        atom->grade = GRADE_SURE;
    }
    return true;
}

/* Whoever masks the answers with a setting does not count on that setting having been tested. */
static const Value *as_setting_on(Frame *frame, const Value *mask, const Value *word) {
    bool has_sure_bits = false;
    EACH_ATOM(part, atom, value_is_flags(word) ? word : frame->values->nothing) {
        has_sure_bits |= atom->grade == GRADE_SURE && (atom->ones | atom->unknown) > 1;
    }
    return has_sure_bits
               ? value_change(frame->values, mask, trust_any_order, &frame->solver->causes)
               : mask;
}

/* Whether the value is some bits of the answers, and it was lost which. */
static bool is_unknown_test(Frame *frame, SsaValue value) {
    const SsaInstruction *masking = ssa_at(frame->code->body, value);
    if (masking->opcode != SSA_AND) {
        return false;
    }
    const Value *left = value_of(frame, masking->a), *right = value_of(frame, masking->b);
    const Value *mask = value_tells_of_cpu(left) ? right : left;
    return mask->origin == ORIGIN_BLURRED && !value_tells_of_cpu(mask) &&
           value_is_flags(mask == left ? right : left);
}

/* An unknown function's result is compared with a number that no test in the run gives, as when a
 * virtual function's size is checked. A small one may be a level from outside the run. */
static bool is_check_of_size(Frame *frame, const Value *result, uint64_t number) {
    enum { LEAST_SIZE = 8, LARGEST_SIZE = 63 };
    return frame->solver->slice.effort != EFFORT_NEAR &&
           !frame->symbol->function->summary->is_machine_code &&
           cause_kind_of(frame, result) == CAUSE_POINTER_RESULT && number >= LEAST_SIZE &&
           number <= LARGEST_SIZE && !is_level(frame->solver, LEVEL_BY_POINTER, number);
}

/* A level that left the run, or went where it is not followed, may come back. Small bounds are
 * mostly those of counts. */
static bool may_be_level(Frame *frame, const Value *value, uint64_t number, bool is_equality) {
    Solver *solver = frame->solver;
    bool is_unfollowed =
        value->origin == ORIGIN_OUTSIDE || value->origin == ORIGIN_CALLBACK ||
        (value->origin == ORIGIN_BLURRED && frame->symbol->function->summary->is_machine_code);
    if (!is_unfollowed || frame->symbol->kernel_distance > 1 || frame->is_dispatcher ||
        frame->reads_answers) {
        return false;
    }
    return is_equality ? is_level(solver, LEVEL_LOOSE, number)
                       : (number > 1 && is_level(solver, LEVEL_LOOSE, number)) ||
                             (number && is_level(solver, LEVEL_LOOSE, number + 1));
}

const Value *compared_with(Frame *frame, SsaValue operand, const Value *value, const Value *other,
                           bool is_equality) {
    uint64_t number = 0;
    value = file_compared(frame, value, other);
    if (!value->origin || !value_is_number(other, &number)) {
        return value;
    }
    if (is_equality && ssa_at(frame->code->body, operand)->opcode == SSA_CALL &&
        is_check_of_size(frame, value, number)) {
        return value_truncate(frame->values, frame->values->data, width_of(frame, operand));
    }
    return may_be_level(frame, value, number, is_equality)
               ? value_doubt(frame->values, value, ORIGIN_BLURRED, ORIGIN_CALLBACK,
                             solver_cause(frame->solver, CAUSE_LEVEL, "", (Span){0}))
               : value;
}

static const FunctionSummary *linked_data_at(const Frame *frame, const Value *value) {
    const Symbol *symbol = value->has_pointer ? atom_symbol(frame, value->items->set->items) : NULL;
    return symbol && symbol->function && symbol->function->summary->address
               ? symbol->function->summary
               : NULL;
}

/* In a linked file, the end of a table is also the start of what follows it. */
static const Value *as_end_of(Frame *frame, const Value *end, const Value *pointer) {
    enum { LONGEST_TABLE = 1 << 20 };
    const FunctionSummary *next = value_atom(end) ? linked_data_at(frame, end) : NULL;
    const FunctionSummary *table = next ? linked_data_at(frame, pointer) : NULL;
    if (!table || next->address <= table->address ||
        next->address - table->address > LONGEST_TABLE ||
        !equal(next->span.file, table->span.file)) {
        return end;
    }
    Atom moved = *value_atom(end);
    EACH_ATOM(part, atom, pointer) {
        if (atom->object != pointer->items->set->items->object) {
            return end;
        }
        moved.object = atom->object;
    }
    moved.offset += (int32_t)(next->address - table->address);
    return value_of_atom(frame->values, moved);
}

/* Two comparisons of the same data agree. */
static const Value *as_its_twin(Frame *frame, const Value *result) {
    const Value *agreed = twin_fact(frame, frame->at);
    if (!agreed) {
        return result;
    }
    const Value *both = value_narrow(frame->values, &(Computation){SSA_CONVERT, 1, 1}, result,
                                     frame->values->zero, false, agreed);
    return cond_worlds(&frame->flow.path) & ~value_worlds(both) ? result : both;
}

static const Value *compare(Frame *frame, const SsaInstruction *instruction,
                            const Computation *computation, const Value *left, const Value *right) {
    bool is_equality = instruction->opcode == SSA_EQUAL || instruction->opcode == SSA_UNEQUAL;
    left = compared_with(frame, instruction->a, left, right, is_equality);
    right = compared_with(frame, instruction->b, right, left, is_equality);
    bool is_turned = ssa_at(frame->code->body, instruction->a)->opcode == SSA_CONSTANT;
    const Value *result = is_equality ? model_compared(frame, computation,
                                                       is_turned ? instruction->b : instruction->a,
                                                       is_turned ? left : right)
                                      : NULL;
    result = result ? result : value_compute(frame->values, computation, left, right);
    return is_equality && left->origin && is_unknown_test(frame, instruction->a)
               ? value_doubt(frame->values, result, ORIGIN_DATA, ORIGIN_CALLBACK,
                             frame->values->blur)
               : result;
}

static bool may_be_function(const Frame *frame, const Value *value) {
    EACH_ATOM(part, atom, value) {
        const Symbol *symbol = atom_symbol(frame, atom);
        if (symbol && symbol_is(symbol, SUMMARY_FUNCTION)) {
            return true;
        }
    }
    return false;
}

const Value *compute_scalar(Frame *frame, const SsaInstruction *instruction) {
    if (!is_scalar(frame, instruction)) {
        return compute_unknown(frame, instruction);
    }
    SsaOpcode opcode = instruction->opcode;
    Computation computation = computation_of(frame, instruction);
    const Value *left = value_of(frame, instruction->a);
    const Value *right =
        opcode <= SSA_AT_MOST ? value_of(frame, instruction->b) : frame->values->zero;
    bool is_distance = opcode == SSA_SUBTRACT && right->has_pointer && may_be_function(frame, left);
    if (is_distance ||
        ((left->has_pointer || right->has_pointer) && !keeps_pointers(&computation, right))) {
        lose_track(frame, left);
        lose_track(frame, right);
    }
    if (opcode == SSA_AND && value_tells_of_cpu(left) && value_tells_of_cpu(right)) {
        const Value *given = left;
        left = as_setting_on(frame, left, right);
        right = left == given ? as_setting_on(frame, right, left) : right;
    }
    if (is_comparison(opcode) || opcode == SSA_SUBTRACT) {
        right = as_end_of(frame, right, left);
        left = as_end_of(frame, left, right);
    }
    const Value *result = is_comparison(opcode)
                              ? compare(frame, instruction, &computation, left, right)
                              : value_compute(frame->values, &computation, left, right);
    frame->symbol->mixes_answers |= result->origin == ORIGIN_COLD && value_tells_of_cpu(result) &&
                                    opcode >= SSA_AND && opcode <= SSA_XOR;
    if (result->origin == ORIGIN_DOUBT) {
        result = opcode == SSA_CONVERT ? result : forget_auxv_field(frame, result);
        result = model_computed(frame, instruction, result);
    }
    return is_comparison(opcode) ? as_its_twin(frame, result) : result;
}
