#include "sema/loops/use.h"

#include <string.h>

enum { DEEPEST_HELPER = 3, LARGEST_HELPER = 200 };

static bool all_bear(const LoopCode *code, uint32_t head, ValueList derived, int depth);

static bool takes_both_halves(const LoopCode *code, SsaValue vector) {
    bool has_low = false;
    bool has_high = false;
    EACH (user, code->values[vector].users) {
        const Meaning *meaning = code->values[*user].meaning;
        has_low |= action_at(code, *user) == DOES_TAKE_LOW_HALF;
        has_high |= meaning && meaning->takes_half;
    }
    return has_low && has_high;
}

static bool helper_may_drop(const LoopCode *code, SsaValue call, int depth) {
    const FunctionSummary *callee =
        definition_at(code, code->function, code_at(code, code_at(code, call)->a));
    if (!callee || !callee->body.blocks.count || depth == DEEPEST_HELPER ||
        callee->body.instructions.count > LARGEST_HELPER) {
        return true;
    }
    LoopCode helper = code_open(code->arena, callee, code->unit, code->meanings);
    ValueList vectors = {0};
    for (SsaValue value = 1; value < callee->body.instructions.count; value++) {
        if (code_at(&helper, value)->opcode == SSA_PARAMETER &&
            is_data_vector(code_at(&helper, value)->type)) {
            PUSH(code->arena, vectors, value);
        }
    }
    return !all_bear(&helper, NO_BLOCK, vectors, depth + 1);
}

/* A selection treats all lanes alike if its mask is a splat, or comes from the data itself. What
 * goes to a variable is lost from sight, unless it is a sum. */
static bool may_drop(const LoopCode *code, SsaValue value, const bool *is_derived, int depth) {
    const SsaInstruction *own = code_at(code, value);
    Action action = action_at(code, value);
    if (action == DOES_SELECT) {
        SsaValue mask = predicate_operand(code, value);
        mask = mask ? mask : data_operand(code, value, 0);
        return !is_derived[mask] && action_at(code, mask) != DOES_SPLAT;
    }
    if (action == DOES_TAKE_LOW_HALF || action == DOES_TAKE_HIGH_HALF) {
        return !takes_both_halves(code, data_operand(code, value, 0));
    }
    if (own->opcode == SSA_CALL) {
        return helper_may_drop(code, value, depth);
    }
    if (own->opcode == SSA_STORE) {
        Action stored = action_at(code, own->b);
        return stored < DOES_ADD || stored > DOES_ADD_SHIFTED;
    }
    return action == DOES_SHUFFLE || action == DOES_TAKE_LOW_BITS || own->opcode == SSA_CLOBBER ||
           own->opcode == SSA_UNKNOWN ||
           (code->values[value].meaning && action != DOES_LOAD &&
            strstr(code->values[value].name, "_lane"));
}

/* Follows the vectors through the loop, or with NO_BLOCK through the function. */
static bool all_bear(const LoopCode *code, uint32_t head, ValueList derived, int depth) {
    bool *is_derived = NEW_ARRAY(code->arena, bool, code->body->instructions.count);
    for (size_t next = 0; next < derived.count; next++) {
        is_derived[derived.items[next]] = true;
        EACH (user, code->values[derived.items[next]].users) {
            if (!is_derived[*user] && (head == NO_BLOCK || loop_holds_value(code, head, *user))) {
                is_derived[*user] = true;
                PUSH(code->arena, derived, *user);
            }
        }
    }
    EACH (value, derived) {
        if (may_drop(code, *value, is_derived, depth)) {
            return false;
        }
    }
    return true;
}

bool uses_all_lanes(const LoopCode *code, uint32_t head, SsaValue load) {
    SsaValue root = pointer_root(code, pointer_operand(code, load));
    ValueList loads = {0};
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        if (action_at(code, value) == DOES_LOAD && loop_holds_value(code, head, value) &&
            pointer_root(code, pointer_operand(code, value)) == root) {
            PUSH(code->arena, loads, value);
        }
    }
    return all_bear(code, head, loads, 0);
}
