#include "sema/judge/report.h"
#include "sema/parse/stand_ins.h"

#include <string.h>

static Finding *report_clash(Facts *facts, Site site) {
    const Pass *pass = facts->pass;
    if (is_reported(facts, site.place)) {
        return NEW(facts->arena, Finding);
    }
    const char *owner = pass->gcc ? format(facts->arena, "GCC %d", gcc_release_major(pass->gcc))
                                  : pass->target->name;
    Finding *finding = report(facts, &rule_intrinsic_redefined, site,
                              "this definition of %s clashes with the intrinsic, which %s has",
                              site.intrinsic, owner);
    finding->help = "give it a name of its own, or define it only where the intrinsic is absent";
    return finding;
}

static const char *intrinsic_at(Facts *facts, Place place) {
    Token token = place_token(place);
    const char *word = copy_bytes(facts->arena, token.start, token.size);
    const char *name = starts_with(word, MACRO_PREFIX) ? word + strlen(MACRO_PREFIX) : word;
    return catalog_find(name, strlen(name)) ? name : NULL;
}

/* A clash is a complaint with one end in the header and the other in the user's code. */
static void check_diagnostic(Facts *facts, Diagnostic *diagnostic) {
    bool is_in_header = is_stand_in(diagnostic->place.source);
    EACH (note, diagnostic->notes) {
        bool is_other_end = starts_with(note->message, "previous de") ||
                            (is_in_header && starts_with(note->message, "macro '"));
        if (!is_other_end || !note->place.source ||
            is_stand_in(note->place.source) == is_in_header) {
            continue;
        }
        const char *name = intrinsic_at(facts, is_in_header ? diagnostic->place : note->place);
        Place own = is_in_header ? note->place : diagnostic->place;
        if (name && !starts_with(own.source->path, MADE_UP_FOLDER)) {
            report_clash(facts, (Site){own, NULL, name})->severity =
                diagnostic->is_warning ? SEVERITY_WARNING : SEVERITY_ERROR;
        }
        diagnostic->is_claimed |= name != NULL;
    }
}

/* A macro of the user's that comes before the header garbles the header's own definition. */
static void check_early_macro(Facts *facts, Diagnostic *diagnostic) {
    Place place = diagnostic->place;
    unsigned line = place_line(facts->places, place);
    Lexer lexer = place_lexer((Place){place.source, place.source->line_starts.items[line - 1]});
    for (Token token; (token = lexer_next_in_line(&lexer)).kind;) {
        const Intrinsic *intrinsic = intrinsic_named_by(token);
        Place own = intrinsic ? macro_own_definition(facts->macros, intrinsic->name) : (Place){0};
        if (own.source) {
            report_clash(facts, (Site){own, NULL, intrinsic->name});
            diagnostic->is_claimed = true;
        }
    }
}

static void check(Facts *facts) {
    EACH (site, facts->redefinitions) {
        report_clash(facts, *site);
        Excerpt head = excerpt_from(site->place);
        for (Diagnostic *each = diagnostic_within(facts->diagnostics, head, NULL); each;
             each = diagnostic_within(facts->diagnostics, head, each)) {
            each->is_claimed = true;
        }
    }
    EACH (diagnostic, facts->diagnostics) {
        check_diagnostic(facts, diagnostic);
        if (!diagnostic->is_claimed && is_stand_in(diagnostic->place.source)) {
            check_early_macro(facts, diagnostic);
        }
    }
    /* Calls of a function that could not be declared fail in turn. */
    EACH (finding, *facts->findings) {
        if (finding->rule == &rule_intrinsic_redefined && finding->severity == SEVERITY_ERROR) {
            EACH (diagnostic, facts->diagnostics) {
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
