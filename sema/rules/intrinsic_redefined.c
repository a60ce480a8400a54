#include "sema/judge/report.h"
#include "sema/rules/rule.h"

#include <string.h>

static Finding *report_clash(Judge *judge, Site site) {
    const Pass *pass = judge->pass;
    if (is_reported(judge, site.place)) {
        return NEW(judge->arena, Finding);
    }
    const char *owner = pass->gcc ? format(judge->arena, "GCC %d", gcc_release_major(pass->gcc))
                                  : pass->target->name;
    Finding *finding = report(judge, &rule_intrinsic_redefined, site,
                              "this definition of %s clashes with the intrinsic, which %s has",
                              site.intrinsic, owner);
    finding->help = "give it a name of its own, or define it only where the intrinsic is absent";
    return finding;
}

static const char *intrinsic_at(Judge *judge, Place place) {
    Token token = place_token(place);
    const char *word = copy_bytes(judge->arena, token.start, token.size);
    const char *name = starts_with(word, MACRO_PREFIX) ? word + strlen(MACRO_PREFIX) : word;
    return intrinsic_for(judge->pass->target, name, strlen(name)) ? name : NULL;
}

/* A clash is a complaint with one end in the header and the other in the user's code. */
static void check_diagnostic(Judge *judge, Diagnostic *diagnostic) {
    bool is_in_header = is_stand_in(diagnostic->place.source);
    EACH (note, diagnostic->notes) {
        bool is_other_end = starts_with(note->message, "previous de") ||
                            (is_in_header && starts_with(note->message, "macro '"));
        if (!is_other_end || !note->place.source ||
            is_stand_in(note->place.source) == is_in_header) {
            continue;
        }
        const char *name = intrinsic_at(judge, is_in_header ? diagnostic->place : note->place);
        Place own = is_in_header ? note->place : diagnostic->place;
        if (name && !starts_with(own.source->path, MADE_UP_FOLDER)) {
            report_clash(judge, (Site){own, NULL, name})->severity =
                diagnostic->is_warning ? SEVERITY_WARNING : SEVERITY_ERROR;
        }
        diagnostic->is_claimed |= name != NULL;
    }
}

/* A macro of the user's that comes before the header garbles the header's own definition. */
static void check_early_macro(Judge *judge, Diagnostic *diagnostic) {
    Place place = diagnostic->place;
    unsigned line = place_line(place);
    Lexer lexer = place_lexer((Place){place.source, place.source->line_starts.items[line - 1]});
    for (Token token; (token = lexer_next_in_line(&lexer)).kind;) {
        const Intrinsic *intrinsic = intrinsic_for(judge->pass->target, token.start, token.size);
        Place own = intrinsic ? macro_own_definition(judge->macros, intrinsic->name) : (Place){0};
        if (own.source) {
            report_clash(judge, (Site){own, NULL, intrinsic->name});
            diagnostic->is_claimed = true;
        }
    }
}

static void check(Judge *judge) {
    EACH (site, judge->facts->redefinitions) {
        report_clash(judge, *site);
        Excerpt head = excerpt_from(site->place);
        for (Diagnostic *each = diagnostic_within(judge->facts->diagnostics, head, NULL); each;
             each = diagnostic_within(judge->facts->diagnostics, head, each)) {
            each->is_claimed = true;
        }
    }
    EACH (diagnostic, judge->facts->diagnostics) {
        check_diagnostic(judge, diagnostic);
        if (!diagnostic->is_claimed && is_stand_in(diagnostic->place.source)) {
            check_early_macro(judge, diagnostic);
        }
    }
    /* Calls of a function that could not be declared fail in turn. */
    EACH (finding, *judge->findings) {
        if (finding->rule == &rule_intrinsic_redefined && finding->severity == SEVERITY_ERROR) {
            EACH (diagnostic, judge->facts->diagnostics) {
                diagnostic->is_claimed |= strstr(diagnostic->message, finding->intrinsic) != NULL;
            }
        }
    }
}

const Rule rule_intrinsic_redefined = {
    .name = "intrinsic-redefined",
    .severity = SEVERITY_ERROR,
    .summary = "A definition clashes with an intrinsic that this target has",
    .explanation =
        "Projects write fallbacks for intrinsics that an old compiler or 32-bit Arm lacks. Under "
        "the intrinsic's own name, the fallback stops compiling wherever the header does have it. "
        "Redefining one of the header's macros is a warning, as it is in compilers.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "static inline float vaddv_f32(float32x2_t pair) {\n"
           "    return vget_lane_f32(vpadd_f32(pair, pair), 0);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "#ifndef __aarch64__\n"
            "static inline float vaddv_f32(float32x2_t pair) {\n"
            "    return vget_lane_f32(vpadd_f32(pair, pair), 0);\n"
            "}\n"
            "#endif\n",
    .check = check,
};
