#include "sema/judge/report.h"
#include "sema/rules/rule.h"

#include <string.h>

static Finding *report_count(Judge *judge, const Call *call, size_t expected, const char *given) {
    Finding *finding =
        report_call(judge, &rule_argument_count, call, "%s takes %zu argument%s, but is given %s",
                    call->name, expected, expected == 1 ? "" : "s", given);
    if (call->callee->intrinsic) {
        finding->help =
            format(judge->arena, "it is %s", prototype_of(judge->arena, call->callee->intrinsic));
    }
    return finding;
}

/* A macro call's arguments as the programmer meant them, with braces and brackets as groups. */
typedef struct {
    LIST(Excerpt) split; /* those that hold a comma which the preprocessor splits them at */
    size_t count;
} SplitArguments;

static SplitArguments read_arguments(Arena *arena, Excerpt call) {
    const char *bytes = call.source->bytes;
    Lexer lexer = {bytes + call.start, bytes + call.end};
    lexer_next(&lexer);
    lexer_next(&lexer);
    SplitArguments arguments = {0};
    Excerpt argument = {call.source};
    int braces = 0;
    bool is_split = false;
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (token_is(token, ")") || (token_is(token, ",") && braces <= 0)) {
            arguments.count += argument.start != 0;
            if (is_split) {
                PUSH(arena, arguments.split, argument);
            }
            argument.start = 0;
            is_split = false;
            continue;
        }
        argument.start = argument.start ? argument.start : (unsigned)(token.start - bytes);
        is_split |= token_is(token, ",");
        braces += token_is(token, "{") || token_is(token, "[") || token_is(token, "<");
        braces -= token_is(token, "}") || token_is(token, "]") || token_is(token, ">");
        if (token_is(token, "(")) {
            lexer_skip_group(&lexer);
        }
        argument.end = (unsigned)(lexer.at - bytes);
    }
    return arguments;
}

static void report_commas(Judge *judge, const Call *call, SplitArguments arguments) {
    Finding *finding =
        report_call(judge, &rule_argument_count, call,
                    "%s is a macro, so the commas in its argument split it", call->name);
    finding->help = "put parentheses around the argument";
    if (macro_covers(judge->macros, call->site.place)) {
        return;
    }
    Edits edits = {call->site.place.source};
    EACH (argument, arguments.split) {
        edits_wrap(&edits, *argument, "");
    }
    offer_edits(judge, finding, &edits, "add the parentheses", true);
}

/* The preprocessor complains at an argument or at the closing parenthesis. */
static Place name_before(Place complaint, const char *name) {
    enum { LONGEST_CALL = 2000 };
    Place place = complaint;
    for (; place.source && place.offset && complaint.offset - place.offset < LONGEST_CALL;
         place.offset--) {
        if (!is_word_byte(place.source->bytes[place.offset - 1]) &&
            token_is(place_token(place), name) && excerpt_holds(excerpt_from(place), complaint)) {
            return place;
        }
    }
    return complaint;
}

static void check_macro_call(Judge *judge, Diagnostic *complaint, const Callee *callee,
                             size_t expected) {
    Place place = name_before(complaint->place, callee->name);
    /* The arguments are dropped, and Clang may take the bare name for an undeclared one. */
    Excerpt whole = excerpt_from(place);
    for (Diagnostic *each = diagnostic_within(judge->facts->diagnostics, whole, NULL); each;
         each = diagnostic_within(judge->facts->diagnostics, whole, each)) {
        each->is_claimed = true;
    }
    complaint->is_claimed = true;
    Call call = {callee, callee->name, .site = site_at(judge, place, callee->name)};
    SplitArguments arguments = {0};
    if (token_is(place_token(place), callee->name)) {
        arguments = read_arguments(judge->arena, excerpt_from(place));
    }
    bool is_too_many = strstr(complaint->message, "too many");
    if (arguments.split.count && arguments.count == expected) {
        report_commas(judge, &call, arguments);
    } else if (!is_reported(judge, place)) {
        report_count(judge, &call, expected, is_too_many ? "more" : "fewer");
    }
}

/* Clang's note leads to the macro's definition, in a stand-in or in a header of its own. */
static void check_definition(Judge *judge, Diagnostic *complaint, Place definition) {
    const Arch *arch = judge->pass->target->arch;
    Token token = place_token(definition);
    const char *name = copy_bytes(judge->arena, token.start, token.size);
    const Family *family = family_of_name(arch, name);
    Callee callee = {
        family, name,
        .intrinsic = definition_for(intrinsic_for(judge->pass->target, name, token.size), arch)};
    if (callee.intrinsic && is_stand_in(definition.source)) {
        check_macro_call(judge, complaint, &callee, callee.intrinsic->parameter_count);
    } else if (family &&
               equal(family_header_of(family, name), path_base_name(definition.source->path))) {
        check_macro_call(judge, complaint, &callee,
                         read_arguments(judge->arena, excerpt_from(definition)).count);
    }
}

/* Clang 22 leaves a faulty argument, and those after it, out of the call. */
static bool has_faulty_argument(Judge *judge, const Call *call) {
    Excerpt whole = excerpt_from(call->site.place);
    Diagnostic *each = diagnostic_within(judge->facts->diagnostics, whole, NULL);
    while (each && (each->is_claimed || each->is_warning || is_call_error(each))) {
        each = diagnostic_within(judge->facts->diagnostics, whole, each);
    }
    return each != NULL;
}

static void check(Judge *judge) {
    EACH (item, judge->facts->calls) {
        const Call *call = *item;
        if (call->is_declared && !call->is_judged && !call->has_pack &&
            (call->callee->intrinsic || call->callee->signature) &&
            !has_faulty_argument(judge, call)) {
            report_count(judge, call,
                         call->callee->intrinsic ? call->callee->intrinsic->parameter_count
                                                 : call->callee->signature->parameters.count,
                         format(judge->arena, "%zu", call->arguments.count));
        }
    }
    EACH (diagnostic, judge->facts->diagnostics) {
        EACH (note, diagnostic->notes) {
            if (note->place.source &&
                strstr(diagnostic->message, "arguments provided to function-like macro")) {
                check_definition(judge, diagnostic, note->place);
            }
        }
    }
}

const Rule rule_argument_count = {
    .name = "argument-count",
    .severity = SEVERITY_ERROR,
    .summary = "An intrinsic is given too many or too few arguments",
    .explanation =
        "Besides plain slips, this catches a trap: many intrinsics are functions in GCC and "
        "macros in Clang, and a macro's argument is split at every comma that is not inside "
        "parentheses, such as those of a compound literal or a template argument list.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "float32x2_t point(float x, float y) {\n"
           "    return vld1_f32((float[]){x, y});\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "float32x2_t point(float x, float y) {\n"
            "    return vld1_f32(((float[]){x, y}));\n"
            "}\n",
    .check = check,
    .compilers = AS_CLANG | AS_GCC | AS_MSVC,
};
