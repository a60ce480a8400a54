#include "sema/ast/suspects.h"
#include "sema/judge/vector_code.h"
#include "sema/loops/lanes.h"
#include "sema/rules/rule.h"

enum { DEEPEST_TWIN = 3 };

static bool has_effect(const LoopCode *code, SsaValue value) {
    const SsaInstruction *instruction = code_at(code, value);
    /* A number may be left for a check that this build leaves out. */
    return instruction->opcode == SSA_INTRINSIC
               ? instruction->flags & SSA_WRITES || !is_data_vector(instruction->type)
               : may_write_memory(instruction->opcode) || instruction->opcode >= SSA_JUMP;
}

static const bool *find_live(const LoopCode *code) {
    size_t count = code->body->instructions.count;
    bool *is_live = NEW_ARRAY(code->arena, bool, count);
    ValueList pending = {0};
    for (SsaValue value = 1; value < count; value++) {
        if (has_effect(code, value)) {
            is_live[value] = true;
            PUSH(code->arena, pending, value);
        }
    }
    while (pending.count) {
        const SsaInstruction *instruction = code_at(code, pending.items[--pending.count]);
        for (size_t index = 0; index < ssa_operand_count(instruction); index++) {
            SsaValue operand = ssa_operand(code->body, instruction, index);
            if (!is_live[operand]) {
                is_live[operand] = true;
                PUSH(code->arena, pending, operand);
            }
        }
    }
    return is_live;
}

/* Shuffles and constants are made in sets, of which a caller takes what it needs. */
static bool does_work(const LoopCode *code, SsaValue value) {
    Action action = action_at(code, value);
    return code->values[value].meaning && (action < DOES_SPLAT || action > DOES_SHUFFLE);
}

/* The last piece of work among the dead values that this one leads to. All of them are marked. */
static SsaValue last_work(const LoopCode *code, SsaValue value, bool *is_seen, SsaValue *carried) {
    ValueList pending = {0};
    PUSH(code->arena, pending, value);
    SsaValue last = value;
    bool is_new = true;
    for (size_t next = 0; next < pending.count; next++) {
        SsaValue at = pending.items[next];
        last = at > last && does_work(code, at) ? at : last;
        *carried = is_loop_phi(code, at) && is_accumulator(code, at) ? at : *carried;
        EACH (user, code->values[at].users) {
            bool is_own = false;
            for (size_t index = 0; is_seen[*user] && index < pending.count; index++) {
                is_own |= pending.items[index] == *user;
            }
            is_new &= is_own || !is_seen[*user];
            if (!is_seen[*user]) {
                is_seen[*user] = true;
                PUSH(code->arena, pending, *user);
            }
        }
    }
    return is_new ? last : 0;
}

static void report_dead(Judge *judge, const LoopCode *code, SsaValue value, SsaValue carried) {
    const char *name = shown_name(judge, code, value);
    const char *variable = carried ? variable_name(judge, code, carried) : NULL;
    Finding *finding =
        carried ? report_value(judge, &rule_unused_vector, code, value,
                               "what %s gathers%s%s feeds only itself, and never reaches a result",
                               name, variable ? " in " : "", variable ? variable : "")
                : report_value(judge, &rule_unused_vector, code, value,
                               "the vector that %s %s never reaches a result", name,
                               action_at(code, value) == DOES_LOAD ? "loads" : "computes");
    finding->help = carried ? "merge it with the others after the loop, or remove it"
                            : "see whether another vector is used in its place, or remove it";
}

static void check_dead(Judge *judge, const LoopCode *code) {
    const bool *is_live = find_live(code);
    bool *is_seen = NEW_ARRAY(code->arena, bool, code->body->instructions.count);
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        if (is_live[value] || is_seen[value] || !does_work(code, value)) {
            continue;
        }
        is_seen[value] = true;
        SsaValue carried = 0;
        SsaValue last = last_work(code, value, is_seen, &carried);
        /* A macro may give more than this use of it needs. */
        if (last && name_excerpt(judge, code, last).source &&
            !may_be_used_elsewhere(judge->reading, value_place(judge, code, last))) {
            report_dead(judge, code, last, carried);
        }
    }
}

/* The same value, or the same operation on such values. */
static bool are_twins(const LoopCode *code, SsaValue left, SsaValue right, int depth) {
    if (left == right || !code->values[left].meaning || depth == DEEPEST_TWIN ||
        !equal(code->values[left].name, code->values[right].name) || pointer_operand(code, left) ||
        code->graph.block_of[left] != code->graph.block_of[right]) {
        return left == right;
    }
    SsaList first = operands_at(code, left);
    SsaList second = operands_at(code, right);
    for (size_t index = 0; index < first.count && index < second.count; index++) {
        if (!are_twins(code, first.items[index], second.items[index], depth + 1)) {
            return false;
        }
    }
    return true;
}

/* The work that is done on the half which the value takes of a vector, or 0. */
static SsaValue work_on_half(const LoopCode *code, SsaValue taker) {
    Action action = action_at(code, taker);
    ValueList users = code->values[taker].users;
    if (action == DOES_TAKE_LOW_HALF || action == DOES_TAKE_HIGH_HALF) {
        return users.count == 1 ? *users.items : 0;
    }
    return code->values[taker].meaning && code->values[taker].meaning->takes_half ? taker : 0;
}

static void check_halves(Judge *judge, const LoopCode *code, SsaValue vector) {
    ValueList users = code->values[vector].users;
    SsaValue first = users.count == 2 ? work_on_half(code, users.items[0]) : 0;
    SsaValue second = users.count == 2 ? work_on_half(code, users.items[1]) : 0;
    if (!first || !second || first == second || !are_twins(code, first, second, 0) ||
        !is_data_vector(code_at(code, vector)->type) || action_at(code, vector) == DOES_SPLAT ||
        (first == users.items[0] &&
         code_at(code, vector)->type.bits >= code_at(code, first)->type.bits) ||
        !name_excerpt(judge, code, users.items[1]).source) {
        return;
    }
    bool is_low = action_at(code, users.items[0]) == DOES_TAKE_LOW_HALF;
    const char *name = shown_name(judge, code, first);
    Finding *finding =
        first == users.items[0]
            ? report_value(judge, &rule_unused_vector, code, second,
                           "%s takes one half of this vector twice, and the other is never used",
                           name)
            : report_value(
                  judge, &rule_unused_vector, code, users.items[1],
                  "the %s half of this vector goes into %s twice, and the %s half is never used",
                  is_low ? "low" : "high", name, is_low ? "high" : "low");
    note_value(judge, finding, code, users.items[0], "it is taken here too");
    finding->help = "take the other half in one of the two";
}

/* The sum across the lanes that alone reads the value after its loop, or 0 if there is none or
 * the loop reads it too. */
static SsaValue sum_after(const LoopCode *code, SsaValue value, uint32_t head) {
    SsaValue sum = 0;
    EACH (user, code->values[value].users) {
        bool is_carried = is_loop_phi(code, *user) && code->graph.block_of[*user] == head &&
                          code_at(code, value)->opcode != SSA_PHI;
        sum = is_carried                            ? sum_after(code, *user, head)
              : loop_holds_value(code, head, *user) ? 0
              : action_at(code, *user) == DOES_SUM  ? *user
                                                    : 0;
        if (!sum) {
            break;
        }
    }
    return sum;
}

/* As with vmul for vmla. A search that ends early may mean to keep its last turn only. */
static void check_overwritten(Judge *judge, const LoopCode *code, SsaValue value) {
    if (!does_work(code, value) || !code->values[value].varies ||
        !is_data_vector(code_at(code, value)->type)) {
        return;
    }
    uint32_t block = code->graph.block_of[value];
    uint32_t head = code->graph.nodes[block].loop;
    SsaValue sum = head == NO_BLOCK ? 0 : sum_after(code, value, head);
    if (sum && runs_in_each_turn(code, head, block) && loop_exits(code, head).count == 1 &&
        is_counted_loop(code, head) && name_excerpt(judge, code, value).source) {
        Finding *finding = report_value(
            judge, &rule_unused_vector, code, value,
            "each turn overwrites what %s gave in the one before, so only the last reaches the sum",
            shown_name(judge, code, value));
        note_value(judge, finding, code, sum, "it is summed here");
        finding->help = "add each turn's result to the earlier ones";
    }
}

static void check(Judge *judge) {
    CodeList functions = vector_functions(judge);
    EACH (code, functions) {
        check_dead(judge, *code);
        for (SsaValue value = 1; value < (*code)->body->instructions.count; value++) {
            check_halves(judge, *code, value);
            check_overwritten(judge, *code, value);
        }
    }
}

const Rule rule_unused_vector = {
    .name = "unused-vector",
    .severity = SEVERITY_WARNING,
    .summary = "A vector is loaded or computed, and never reaches a result",
    .explanation =
        "One half is narrowed twice and the other is dropped, or one of several accumulators is "
        "left out of the final sum, or a turn overwrites a sum that it should add to. Compilers "
        "stay silent, because the variable is read: by the next step of work that also leads "
        "nowhere. The rule is quiet on what a macro computes, on shuffles, and on a variable that "
        "code outside this build or instantiation may read.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "float total(const float *cells, int blocks) {\n"
           "    float32x4_t even = vdupq_n_f32(0), odd = even;\n"
           "    for (; blocks > 0; blocks--, cells += 8) {\n"
           "        even = vaddq_f32(even, vld1q_f32(cells));\n"
           "        odd = vaddq_f32(odd, vld1q_f32(cells + 4));\n"
           "    }\n"
           "    return vaddvq_f32(vaddq_f32(even, even));\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "float total(const float *cells, int blocks) {\n"
            "    float32x4_t even = vdupq_n_f32(0), odd = even;\n"
            "    for (; blocks > 0; blocks--, cells += 8) {\n"
            "        even = vaddq_f32(even, vld1q_f32(cells));\n"
            "        odd = vaddq_f32(odd, vld1q_f32(cells + 4));\n"
            "    }\n"
            "    return vaddvq_f32(vaddq_f32(even, odd));\n"
            "}\n",
    .check = check,
    .compilers = AS_CLANG,
};
