#include "sema/judge/report.h"
#include "sema/parse/phantoms.h"

#include <string.h>

static void report_undeclared(Facts *facts, const Call *call) {
    const char *header = "arm_acle.h";
    if (call->intrinsic) {
        header = call->intrinsic->header == HEADER_NEON ? "arm_neon.h" : "arm_fp16.h";
    }
    Finding *finding =
        report_call(facts, &rule_unknown_intrinsic, call, "%s is not declared here", call->name);
    finding->help = format(facts->arena, "add #include <%s> before this code", header);
}

static void report_misspelt(Facts *facts, const Call *call) {
    Arena *arena = facts->arena;
    StringList nearest = nearest_neon_names(arena, facts->pass, call->name);
    const char *guess =
        nearest.count ? format(arena, "; did you mean %s?", strings_join(arena, nearest, " or "))
                      : "";
    Finding *finding =
        report_call(facts, &rule_unknown_intrinsic, call, "%s is not a NEON %s%s", call->name,
                    starts_with(call->name, "__builtin") ? "builtin" : "intrinsic", guess);
    Place place = call->site.place;
    Excerpt name = {place.source, place.offset, place.offset + (unsigned)strlen(call->name)};
    EACH (right, nearest) {
        if (token_is(place_token(place), call->name)) {
            offer_replacement(facts, finding, name, *right, format(arena, "write %s", *right),
                              false);
        }
    }
}

static void check(Facts *facts) {
    const Pass *pass = facts->pass;
    EACH (item, facts->calls) {
        const Call *call = *item;
        if (call->is_declared || is_reported(facts, call->site.place)) {
            continue;
        }
        if (call->intrinsic || is_crc_intrinsic(call->name)) {
            if (!pass->gcc) {
                report_undeclared(facts, call);
            }
        } else if (!pass->gcc ||
                   (call->name[0] == 'v' && !gcc_ever_has_intrinsic(pass->gcc, call->name))) {
            report_misspelt(facts, call);
        }
    }
}

const Rule rule_unknown_intrinsic = {
    .name = "unknown-intrinsic",
    .severity = SEVERITY_ERROR,
    .summary = "An undeclared name is close to an intrinsic's",
    .explanation =
        "The name is a misspelling, a lane type that the operation does not have, or an intrinsic "
        "whose header is not included. Older C compilers only warn, assume that it returns an "
        "int, and leave the failure to the linker.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "int16x8_t twice(int16x8_t v) {\n"
           "    return vaddq_i16(v, v);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "int16x8_t twice(int16x8_t v) {\n"
            "    return vaddq_s16(v, v);\n"
            "}\n",
    .check = check,
};
