#include "sema/judge/vector_code.h"
#include "sema/loops/lanes.h"
#include "sema/rules/rule.h"

#include <string.h>

enum { DEEPEST_VIEW = 4 };

static void note_predicate(Judge *judge, Finding *finding, const LoopCode *code,
                           const InactiveRead *read) {
    const char *name = shown_name(judge, code, read->maker);
    int64_t lane_bytes = code_at(code, read->origin)->type.bits / 8;
    const char *witness = witness_phrase(judge, code, &read->count, read->n,
                                         code->is_scalable ? read->vector_bytes : 0);
    const char *example =
        read->active < 0 || !*witness
            ? ""
            : format(judge->arena, ": %s%lld of %lld", witness,
                     (long long)((read->vector_bytes - read->active) / lane_bytes),
                     (long long)(read->vector_bytes / lane_bytes));
    note_value(judge, finding, code, read->maker,
               format(judge->arena, "%s may leave some off%s", name, example));
}

/* SVE's _m form keeps the lanes of its first vector. */
static void offer_merging(Judge *judge, Finding *finding, const LoopCode *code, SsaValue origin,
                          SsaValue kept) {
    const char *name = shown_name(judge, code, origin);
    if (code_at(code, origin)->type.is_scalable && data_operand(code, origin, 1) &&
        data_operand(code, origin, 0) == kept && (ends_with(name, "_x") || ends_with(name, "_z"))) {
        offer_intrinsic(judge, finding, code, origin,
                        format(judge->arena, "%.*sm", (int)strlen(name) - 1, name));
    }
}

static void report_undefined(Judge *judge, const LoopCode *code, const InactiveRead *read) {
    Arena *arena = judge->arena;
    const char *name = shown_name(judge, code, read->origin);
    Finding *finding = report_value(judge, &rule_inactive_lanes, code, read->reader,
                                    "%s reads lanes that %s left undefined",
                                    shown_name(judge, code, read->reader), name);
    note_value(judge, finding, code, read->origin,
               format(arena, "%s defines only the lanes that its predicate has on", name));
    note_predicate(judge, finding, code, read);
    int stem = (int)strlen(name) - 1;
    finding->help =
        ends_with(name, "_x")
            ? format(arena,
                     "keep those lanes with %.*sm, clear them with %.*sz, or read under the same "
                     "predicate",
                     stem, name, stem, name)
            : "keep those lanes with the _m form, or read under the same predicate";
    if (is_accumulator(code, data_operand(code, read->origin, 0))) {
        offer_merging(judge, finding, code, read->origin, data_operand(code, read->origin, 0));
    }
}

static void report_lost(Judge *judge, const LoopCode *code, const InactiveRead *read) {
    Arena *arena = judge->arena;
    const char *name = shown_name(judge, code, read->origin);
    const char *variable = variable_name(judge, code, read->accumulator);
    variable = variable ? variable : "the accumulator";
    Finding *finding = report_value(judge, &rule_inactive_lanes, code, read->reader,
                                    "%s reads lanes in which %s has dropped what %s held",
                                    shown_name(judge, code, read->reader), name, variable);
    note_value(judge, finding, code, read->origin,
               format(arena, "%s %s the lanes that its predicate has off", name,
                      code->values[read->origin].meaning->form == 'z'
                          ? "clears"
                          : "takes from its first vector"));
    note_predicate(judge, finding, code, read);
    finding->help = format(arena, "use an _m form whose first vector is %s", variable);
    offer_merging(judge, finding, code, read->origin, read->accumulator);
}

static void report_skipped(Judge *judge, const LoopCode *code, const InactiveRead *read) {
    Finding *finding = report_value(
        judge, &rule_inactive_lanes, code, read->reader,
        "%s has the predicate of the loop's last turn, and skips what earlier turns gathered",
        shown_name(judge, code, read->reader));
    note_value(judge, finding, code, read->origin, "it is gathered here");
    note_predicate(judge, finding, code, read);
    finding->help = "reduce under a predicate that has all lanes on";
}

/* Such lanes may be a view of wider ones, of which only the first part is wanted. */
static bool is_view(const LoopCode *code, SsaValue value, int depth) {
    Action action = action_at(code, value);
    if (action == DOES_REINTERPRET || action == DOES_SHUFFLE) {
        return true;
    }
    SsaList operands = depth < DEEPEST_VIEW ? operands_at(code, value) : (SsaList){0};
    EACH (operand, operands) {
        if (is_data_vector(code_at(code, *operand)->type) && is_view(code, *operand, depth + 1)) {
            return true;
        }
    }
    return false;
}

static bool is_viewed(const LoopCode *code, SsaValue value) {
    EACH (user, code->values[value].users) {
        if (action_at(code, *user) == DOES_REINTERPRET || action_at(code, *user) == DOES_SHUFFLE) {
            return true;
        }
    }
    return false;
}

/* The call that makes a scalable predicate, if all that may do so are for one width. */
static SsaValue maker_of(const LoopCode *code, SsaValue predicate, int depth) {
    Action action = action_at(code, predicate);
    if (action == DOES_SET_ALL || action == DOES_SET_WHILE || action == DOES_SET_THROUGH) {
        return predicate;
    }
    bool is_phi = code_at(code, predicate)->opcode == SSA_PHI && depth < DEEPEST_VIEW;
    SsaList operands = is_phi ? operands_at(code, predicate) : (SsaList){0};
    SsaValue maker = 0;
    EACH (operand, operands) {
        SsaValue own = maker_of(code, *operand, depth + 1);
        if (!own || (maker && code->values[own].meaning->lane_bits !=
                                  code->values[maker].meaning->lane_bits)) {
            return 0;
        }
        maker = own;
    }
    return maker;
}

/* Merging under a wider predicate is a way to change every other lane, as of complex numbers. */
static bool needs_every_lane(const LoopCode *code, SsaValue value, SsaValue maker) {
    const Meaning *meaning = code->values[value].meaning;
    return is_access(code, value) || meaning->action == DOES_SUM ||
           meaning->action == DOES_REDUCE || (meaning->form == 'x' && meaning->action) ||
           ((meaning->form || meaning->action == DOES_COMPARE) && meaning->action &&
            action_at(code, maker) != DOES_SET_ALL);
}

/* Whether all that the predicate governs has lanes of that width. */
static bool is_only_for(const LoopCode *code, SsaValue predicate, unsigned bits, int depth) {
    EACH (user, code->values[predicate].users) {
        const Meaning *meaning = code->values[*user].meaning;
        bool agrees = meaning ? !meaning->lane_bits || meaning->lane_bits == bits
                              : code_at(code, *user)->opcode == SSA_PHI && depth < DEEPEST_VIEW &&
                                    is_only_for(code, *user, bits, depth + 1);
        if (!agrees) {
            return false;
        }
    }
    return true;
}

static void check_width(Judge *judge, const LoopCode *code, SsaValue value) {
    const Meaning *meaning = code->values[value].meaning;
    SsaValue maker = meaning ? maker_of(code, predicate_operand(code, value), 0) : 0;
    unsigned made_for = maker ? code->values[maker].meaning->lane_bits : 0;
    if (!maker || !meaning->lane_bits || made_for <= meaning->lane_bits ||
        !needs_every_lane(code, value, maker) || is_view(code, value, 0) ||
        is_viewed(code, value)) {
        return;
    }
    Arena *arena = judge->arena;
    const char *name = shown_name(judge, code, maker);
    Finding *finding = report_value(judge, &rule_inactive_lanes, code, maker,
                                    "%s has only one in %u of the %u-bit lanes on that %s works on",
                                    name, made_for / meaning->lane_bits, meaning->lane_bits,
                                    shown_name(judge, code, value));
    note_value(judge, finding, code, value, "it is used here");
    const char *right = maker_for_lanes(judge, code, maker, meaning->lane_bits);
    finding->help = format(arena, "make the predicate with %s", right);
    if (is_only_for(code, maker, meaning->lane_bits, 0)) {
        offer_intrinsic(judge, finding, code, maker, right);
    }
}

static void check(Judge *judge) {
    CodeList functions = vector_functions(judge);
    EACH (code, functions) {
        InactiveReadList reads = inactive_reads(*code);
        EACH (read, reads) {
            (read->is_skipped    ? report_skipped
             : read->accumulator ? report_lost
                                 : report_undefined)(judge, *code, read);
        }
        for (SsaValue value = 1; value < (*code)->body->instructions.count; value++) {
            check_width(judge, *code, value);
        }
    }
}

const Rule rule_inactive_lanes = {
    .name = "inactive-lanes",
    .severity = SEVERITY_WARNING,
    .summary = "Lanes that a predicate has off are read, lost or skipped",
    .explanation =
        "The _x form of an SVE or Helium intrinsic lets the compiler put anything in the lanes "
        "that the predicate has off. Often they happen to keep their values, so an accumulator "
        "that is updated with _x in a loop's last, partial turn passes its tests until another "
        "compiler or optimisation level picks another instruction. The rule follows such lanes "
        "through arithmetic to a store or a reduction that includes them. It also reports a _z "
        "form, or an _m form with another first vector, that drops an accumulator's sums there, "
        "a reduction under the predicate of the last turn, and a predicate that was made for wider "
        "lanes than it governs.",
    .bad = "#include <arm_sve.h>\n"
           "\n"
           "int count_up(svint32_t total, int left) {\n"
           "    total = svadd_x(svwhilelt_b32(0, left), total, 1);\n"
           "    return (int)svaddv(svptrue_b32(), total);\n"
           "}\n",
    .good = "#include <arm_sve.h>\n"
            "\n"
            "int count_up(svint32_t total, int left) {\n"
            "    total = svadd_m(svwhilelt_b32(0, left), total, 1);\n"
            "    return (int)svaddv(svptrue_b32(), total);\n"
            "}\n",
    .example_options = "-- -march=armv8.2-a+sve",
    .check = check,
    .compilers = AS_CLANG,
};
