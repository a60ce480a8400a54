#include "sema/judge/vector_code.h"
#include "sema/loops/ranges.h"
#include "sema/rules/rule.h"

#include <string.h>

/* NEON's sum across the lanes has a form that widens. */
static void offer_widening(Judge *judge, Finding *finding, const LoopCode *code, SsaValue sum) {
    const char *rest = after_prefix(code->values[sum].name, "vaddv");
    if (rest && judge->pass->target->arch->id == ARCH_AARCH64) {
        const char *name = format(judge->arena, "vaddlv%s", rest);
        finding->help = format(judge->arena, "sum with %s, which widens first", name);
        offer_intrinsic(judge, finding, code, sum, name);
    }
}

static void report_overflow(Judge *judge, const LoopCode *code, const Overflow *overflow) {
    Arena *arena = judge->arena;
    const LaneRange *range = &overflow->range;
    long long values = 1LL << overflow->bits;
    long long highest = overflow->is_signed ? values / 2 - 1 : values - 1;
    bool is_above = range->high > (double)highest;
    Finding *finding = report_value(
        judge, &rule_lane_overflow, code, range->sum,
        "%.0f terms can add up to %.0f in %s, but %s %u-bit lane holds %s %lld", range->terms,
        is_above ? range->high : range->low, shown_name(judge, code, range->sum),
        overflow->is_signed ? "a signed" : "an unsigned", overflow->bits,
        is_above ? "at most" : "at least", is_above ? highest : highest + 1 - values);
    if (range->turns) {
        note_value(judge, finding, code, loop_test(code, range->loop),
                   format(arena, "this loop repeats %u times", range->turns));
    }
    if (code_at(code, overflow->reader)->line != code_at(code, range->sum)->line) {
        note_value(judge, finding, code, overflow->reader, "the sum is needed whole here");
    }
    finding->help = "add in wider lanes, or widen the sums in between";
    if (code_at(code, overflow->reader)->opcode == SSA_CONVERT &&
        code_at(code, overflow->reader)->a == range->sum) {
        offer_widening(judge, finding, code, range->sum);
    }
}

static void check(Judge *judge) {
    CodeList functions = vector_functions(judge);
    EACH (code, functions) {
        OverflowList overflows = overflows_in(*code);
        EACH (overflow, overflows) {
            report_overflow(judge, *code, overflow);
        }
    }
}

const Rule rule_lane_overflow = {
    .name = "lane-overflow",
    .severity = SEVERITY_WARNING,
    .summary = "Types and constant trip counts let a lane wrap before it is widened",
    .explanation =
        "A sum that is widened, shifted right or converted was meant to be whole. The rule works "
        "out what a lane can reach from bytes in memory, masks, shifts and loops of constant "
        "length. Wider data and arguments may be bounded by a contract, as 10-bit pixels are, so "
        "they give no finding. Neither does -128 times -128, which quantised kernels rule out.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "unsigned brightness(const uint8_t *pixels) {\n"
           "    return vaddvq_u8(vld1q_u8(pixels));\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "unsigned brightness(const uint8_t *pixels) {\n"
            "    return vaddlvq_u8(vld1q_u8(pixels));\n"
            "}\n",
    .check = check,
    .compilers = AS_CLANG,
};
