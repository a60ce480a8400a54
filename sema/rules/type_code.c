#include "sema/call_queries.h"
#include "sema/report.h"

static void check(Facts *facts) {
    Arena *arena = facts->arena;
    EACH (item, facts->calls) {
        const Call *call = *item;
        if (!call->is_judged || !call->builtin || !call->builtin->is_overloaded ||
            LAST(call->arguments).constancy != CONSTANT_YES || call_type_code(call) >= 0) {
            continue;
        }
        long long code = LAST(call->arguments).value;
        NeonType type;
        bool has_type = code >= 0 && code < 64 && type_code_decode((unsigned)code, &type);
        Finding *finding = report_call(
            facts, &rule_type_code, call, "%s does not take type code %lld%s", call->name, code,
            has_type ? format(arena, " (%s)", neon_type_name(arena, type)) : "");
        point_at_argument(facts, finding, call, call->arguments.count - 1);
        StringList allowed = {0};
        for (unsigned each = 0; each < 64; each++) {
            if ((call->builtin->mask >> each & 1) && type_code_decode(each, &type)) {
                PUSH(arena, allowed, format(arena, "%s (%u)", neon_type_name(arena, type), each));
            }
        }
        finding->help = format(arena, "it takes %s", strings_join(arena, allowed, ", "));
    }
}

const Rule rule_type_code = {
    .name = "type-code",
    .severity = SEVERITY_ERROR,
    .summary = "A builtin's type code is not in its overload mask",
    .explanation =
        "An overloaded __builtin_neon_* function takes the vector type as its last argument: the "
        "element type, plus 16 if it is unsigned, plus 32 for 128 bits. Its record's mask says "
        "which codes exist. The numbering is private to Clang, so prefer the public intrinsic.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "int8x8_t magnitude(int8x8_t v) {\n"
           "    return __builtin_neon_vabs_v(v, 16);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "int8x8_t magnitude(int8x8_t v) {\n"
            "    return __builtin_neon_vabs_v(v, 0);\n"
            "}\n",
    .check = check,
};
