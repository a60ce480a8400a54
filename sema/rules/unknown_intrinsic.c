#include "builtins/families/guesses.h"
#include "sema/judge/report.h"
#include "sema/rules/rule.h"

#include <string.h>

static void report_undeclared(Judge *judge, const Call *call) {
    const char *header = call->callee->intrinsic
                             ? call->callee->intrinsic->header->name
                             : family_header_of(call->callee->family, call->name);
    Finding *finding =
        report_call(judge, &rule_unknown_intrinsic, call, "%s is not declared here", call->name);
    const Intrinsic *intrinsic = call->callee->intrinsic;
    const char *guard = call->callee->family->header_guard;
    bool is_left_out =
        intrinsic && *intrinsic->condition && guard && macro_is_defined(judge->macros, guard);
    finding->help = is_left_out
                        ? format(judge->arena, "<%s> declares it only under #if %s", header,
                                 intrinsic->condition)
                        : format(judge->arena, "add #include <%s> before this code", header);
}

static void report_misspelt(Judge *judge, const Call *call) {
    Arena *arena = judge->arena;
    const Family *family = call->callee->family;
    StringList nearest = family_guesses(arena, family, judge->pass->checks->registry,
                                        judge->pass->target->arch, call->name);
    const char *guess =
        nearest.count ? format(arena, "; did you mean %s?", strings_join(arena, nearest, " or "))
                      : "";
    Finding *finding =
        report_call(judge, &rule_unknown_intrinsic, call, "%s is not %s %s %s%s", call->name,
                    family->article ? family->article : "a", family->title,
                    starts_with(call->name, "__builtin") ? "builtin" : "intrinsic", guess);
    Place place = call->site.place;
    Excerpt name = {place.source, place.offset, place.offset + (unsigned)strlen(call->name)};
    EACH (right, nearest) {
        if (token_is(place_token(place), call->name)) {
            offer_replacement(judge, finding, name, *right, format(arena, "write %s", *right),
                              false);
        }
    }
}

static void check(Judge *judge) {
    const Pass *pass = judge->pass;
    EACH (item, judge->facts->calls) {
        const Call *call = *item;
        if (call->is_declared || is_reported(judge, call->site.place)) {
            continue;
        }
        const Family *family = call->callee->family;
        if (call->callee->intrinsic || family_header_of(family, call->name)) {
            if (!pass->gcc) {
                report_undeclared(judge, call);
            }
        } else if (!pass->gcc ||
                   (family->is_in_gcc_model && starts_with(call->name, family->name_start) &&
                    !gcc_ever_has_intrinsic(pass->gcc, call->name))) {
            report_misspelt(judge, call);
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
