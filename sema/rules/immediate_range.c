#include "sema/judge/call_queries.h"
#include "sema/judge/report.h"

static bool range_of(const Facts *facts, const Call *call, unsigned index, Range *range) {
    if (call->intrinsic) {
        return call->intrinsic->parameters[index].is_immediate &&
               intrinsic_range(facts->pass->checks->registry, call->intrinsic, index, range);
    }
    int code = call_type_code(call);
    return (code >= 0 || !call->builtin->is_overloaded) &&
           builtin_range(call->builtin, index, code, range);
}

static void check_argument(Facts *facts, const Call *call, unsigned index) {
    const Argument *argument = &call->arguments.items[index];
    Range range;
    if (argument->constancy != CONSTANT_YES || !range_of(facts, call, index, &range) ||
        (argument->value >= range.low && argument->value <= range.high)) {
        return;
    }
    Arena *arena = facts->arena;
    const char *valid = range.low == range.high
                            ? format(arena, "%d", range.low)
                            : format(arena, "from %d to %d", range.low, range.high);
    Finding *finding =
        report_call(facts, &rule_immediate_range, call, "the %s of %s is %lld, but must be %s",
                    immediate_role(arena, call, index), call->name, argument->value, valid);
    point_at_argument(facts, finding, call, index);
    finding->help = format(arena, "the valid range is %d..%d", range.low, range.high);
    if (call->intrinsic &&
        intrinsic_range_correction(facts->pass->checks->registry, call->intrinsic, index)) {
        finding->help =
            format(arena, "%s by Arm's specification, though Clang may accept more", finding->help);
    } else if (call->site.function && call->site.function->instantiation) {
        finding->help = format(arena, "%s, also in a branch that is not taken; use if constexpr",
                               finding->help);
    }
}

static void check(Facts *facts) {
    EACH (item, facts->calls) {
        const Call *call = *item;
        /* GCC looks only at the calls that it generates code for. */
        if (call->is_judged && (call->is_emitted || !facts->pass->gcc)) {
            for (unsigned index = 0; index < call->arguments.count; index++) {
                check_argument(facts, call, index);
            }
        }
    }
}

const Rule rule_immediate_range = {
    .name = "immediate-range",
    .severity = SEVERITY_ERROR,
    .summary = "A lane, shift or other immediate is out of range",
    .explanation =
        "Immediates are encoded in the instruction, so each has a fixed range. Clang's own ranges "
        "are too wide for some intrinsics, such as vshll_n and vfma*_lane, where it silently "
        "generates something else; there Arm's specification decides. Each instantiation of a "
        "template is checked, also in branches that are not taken, as Clang does.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "float32x4_t scale(float32x4_t sum, float32x4_t row, float32x2_t weights) {\n"
           "    return vfmaq_lane_f32(sum, row, weights, 2);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "float32x4_t scale(float32x4_t sum, float32x4_t row, float32x4_t weights) {\n"
            "    return vfmaq_laneq_f32(sum, row, weights, 2);\n"
            "}\n",
    .check = check,
};
