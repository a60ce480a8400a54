#include "sema/ast/suspects.h"
#include "sema/judge/vector_code.h"
#include "sema/loops/lanes.h"
#include "sema/rules/rule.h"

static bool has_effect(const LoopCode *code, SsaValue value) {
    const SsaInstruction *instruction = code_at(code, value);
    switch (instruction->opcode) {
    case SSA_STORE:
    case SSA_COPY:
    case SSA_FILL:
    case SSA_CLOBBER:
    case SSA_CALL:
        return true;
    case SSA_INTRINSIC:
        /* A number may be left for a check that this build leaves out. */
        return instruction->flags & SSA_WRITES || !is_data_vector(instruction->type);
    default:
        return instruction->opcode >= SSA_JUMP;
    }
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

static SsaValue whole_of(const LoopCode *code, SsaValue value) {
    Action action = action_at(code, value);
    return action == DOES_TAKE_LOW_HALF || action == DOES_TAKE_HIGH_HALF
               ? data_operand(code, value, 0)
               : value;
}

/* The same operation on the same operands, or on halves of them. */
static bool are_twins(const LoopCode *code, SsaValue left, SsaValue right) {
    SsaList first = operands_at(code, left);
    SsaList second = operands_at(code, right);
    if (left == right || !code->values[left].meaning ||
        !equal(code->values[left].name, code->values[right].name) ||
        code->graph.block_of[left] != code->graph.block_of[right]) {
        return false;
    }
    for (size_t index = 0; index < first.count && index < second.count; index++) {
        if (whole_of(code, first.items[index]) != whole_of(code, second.items[index])) {
            return false;
        }
    }
    return true;
}

static void check_halves(Judge *judge, const LoopCode *code, SsaValue vector) {
    ValueList users = code->values[vector].users;
    if (users.count != 2 || whole_of(code, users.items[0]) != vector ||
        action_at(code, users.items[0]) != action_at(code, users.items[1])) {
        return;
    }
    ValueList first = code->values[users.items[0]].users;
    ValueList second = code->values[users.items[1]].users;
    if (first.count == 1 && second.count == 1 && are_twins(code, *first.items, *second.items) &&
        name_excerpt(judge, code, users.items[1]).source) {
        bool is_low = action_at(code, users.items[0]) == DOES_TAKE_LOW_HALF;
        Finding *finding = report_value(
            judge, &rule_unused_vector, code, users.items[1],
            "the %s half of this vector goes into %s twice, and the %s half is never used",
            is_low ? "low" : "high", shown_name(judge, code, *first.items),
            is_low ? "high" : "low");
        note_value(judge, finding, code, users.items[0], "it is taken here too");
        finding->help = "take the other half in one of the two";
    }
}

static void check(Judge *judge) {
    CodeList functions = vector_functions(judge);
    EACH (code, functions) {
        check_dead(judge, *code);
        for (SsaValue value = 1; value < (*code)->body->instructions.count; value++) {
            check_halves(judge, *code, value);
        }
    }
}

const Rule rule_unused_vector = {
    .name = "unused-vector",
    .severity = SEVERITY_WARNING,
    .summary = "A vector is loaded or computed, and never reaches a result",
    .explanation =
        "One half is narrowed twice and the other is dropped, or one of several accumulators is "
        "left out of the final sum. Compilers stay silent, because the variable is read: by the "
        "next step of work that also leads nowhere. The rule is quiet on what a macro computes, on "
        "shuffles, and on a variable that code outside this build or instantiation may read.",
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
