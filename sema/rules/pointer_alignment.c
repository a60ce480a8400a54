#include "sema/judge/report.h"
#include "sema/rules/rule.h"
#include "support/words.h"

#include <string.h>

/* Whether Clang may pick an instruction that faults unless the address suits the lane's type. The
 * others get no alignment hint. tests/cli/test_pointer_alignment.py runs each form. */
static bool demands_alignment(const char *name, unsigned lane_size) {
    if (!is_among(name, "vld* vst*") || strstr(name, "_x")) {
        return false;
    }
    bool is_one_lane = name[3] == '1' && (strstr(name, "_lane_") || strstr(name, "_dup_"));
    if (is_one_lane || (starts_with(name, "vld1_") && lane_size >= 4)) {
        return true;
    }
    return lane_size == 8 && !is_among(name, "vld1q_* vld3_dup_*");
}

static void check_call(Judge *judge, const Call *call) {
    const Argument *pointer = &call->arguments.items[0];
    Promise promise = pointer->promise;
    if (!promise.claimed || !demands_alignment(call->name, promise.claimed)) {
        return;
    }
    Finding *finding =
        report(judge, &rule_pointer_alignment, call->site,
               "%s may demand %u-byte alignment of a pointer that was cast from one to %s, which "
               "has %u",
               call->name, promise.claimed, promise.source, promise.known);
    point_at_argument(judge, finding, call, 0);
    finding->help =
        strstr(call->name, "_lane_") || strstr(call->name, "_dup_")
            ? "copy the lane with memcpy, and move it with vset_lane, vget_lane or vdup_n"
            : "use the intrinsic for the data's own type, and vreinterpret";
}

static void check(Judge *judge) {
    EACH (item, judge->facts->calls) {
        const Call *call = *item;
        if (call->is_judged && call->is_emitted && call->arguments.count &&
            call->callee->family == &family_neon) {
            check_call(judge, call);
        }
    }
}

const Rule rule_pointer_alignment = {
    .name = "pointer-alignment",
    .severity = SEVERITY_WARNING,
    .is_off_by_default = true,
    .summary = "On 32-bit Arm, a cast raises the alignment that Clang demands of a load or store",
    .explanation =
        "Clang trusts a pointer's type, and on 32-bit Arm it turns that trust into an alignment "
        "hint or a vldr, which die with SIGBUS at any other address. AArch64 forgives the same "
        "code. The rule follows a pointer back through casts, offsets and local variables. It is "
        "quiet for a pointer that comes from void *, and for storage that is declared with an "
        "alignment. It is off by default, because the data is often aligned by design.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "void put_four(uint8_t *out, uint8x8_t pixels) {\n"
           "    vst1_lane_u32((uint32_t *)out, vreinterpret_u32_u8(pixels), 1);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "#include <string.h>\n"
            "\n"
            "void put_four(uint8_t *out, uint8x8_t pixels) {\n"
            "    uint32_t four = vget_lane_u32(vreinterpret_u32_u8(pixels), 1);\n"
            "    memcpy(out, &four, sizeof four);\n"
            "}\n",
    .example_options = "--for=armv7-a",
    .example_config = "{\"rules\": {\"pointer-alignment\": \"warning\"}}\n",
    .check = check,
    .compilers = AS_CLANG,
};
