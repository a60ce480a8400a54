/* The driver reports this rule, once it knows what every unit and target found. */
#include "sema/rules/rule.h"

const Rule rule_unused_suppression = {
    .name = "unused-suppression",
    .severity = SEVERITY_WARNING,
    .summary = "A suppression comment is malformed or hides nothing",
    .explanation = "A comment that has outlived its finding would hide the next real fault on that "
                   "line, and a misspelt one hides nothing. A comment is left alone when the run "
                   "cannot tell: when #if skipped it, or when its rule is off or needs a baseline "
                   "or a compiler that was not given.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "int last(int32x4_t v) {\n"
           "    return vgetq_lane_s32(v, 3); // neoncheck: ignore(immediate-range)\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "int last(int32x4_t v) {\n"
            "    return vgetq_lane_s32(v, 3);\n"
            "}\n",
};
