#include "sema/judge/report.h"
#include "sema/rules/rule.h"

#include <string.h>

enum { MOST_REPORTED = 5 };

/* GCC before 14, and Clang in C89, take a call of an undeclared function with a warning. */
static bool is_tolerated(const Judge *judge, const Diagnostic *diagnostic) {
    const Unit *unit = judge->pass->unit;
    return diagnostic->is_warning &&
           (!starts_with(diagnostic->message, "call to undeclared") || unit->is_built_by_gcc ||
            strings_contain(unit->flags, "-Wno-implicit-function-declaration"));
}

static int compare_order(const void *left, const void *right) {
    const Diagnostic *first = left;
    const Diagnostic *second = right;
    return (first->order > second->order) - (first->order < second->order);
}

static void report_error(Judge *judge, const Diagnostic *diagnostic) {
    const char *message = plain_message(judge->arena, diagnostic->message);
    Place place = diagnostic->place;
    if (is_stand_in(place.source)) {

        message = format(judge->arena, "in %s: %s", path_base_name(place.source->path), message);
        place = inclusion_of(judge->facts->inclusions, place.source->stand_in->header);
    }
    Finding *finding = report(judge, &rule_compile_error, (Site){place}, "%s", message);
    add_clang_notes(judge, finding, diagnostic);
    VectorType type;
    const Family *owner = diagnostic->undeclared ? family_of_type_for(judge->pass->target,
                                                                      diagnostic->undeclared, &type)
                                                 : NULL;
    if (diagnostic->is_fatal && ends_with(message, "file not found")) {
        finding->help =
            "give its folder with -- -I DIR, or the project's compile database with -p; "
            "a generated header must be built first";
    } else if (owner && owner->catalog && type.lanes) {
        finding->help = format(judge->arena, "add #include <%s> before this code",
                               owner->catalog->headers->name);
    } else if (diagnostic->undeclared && macro_is_defined(judge->macros, diagnostic->undeclared) &&
               intrinsic_for(judge->pass->target, diagnostic->undeclared,
                             strlen(diagnostic->undeclared))) {
        finding->help = "it is a macro in Clang, so it has no address; wrap the call in a function";
    }
    judge->failure = judge->failure ? judge->failure : message;
}

static bool is_qualified(const Call *call) {
    Place place = call->site.place;
    return token_is(place_token(place), call->name) && place.offset >= 2 &&
           starts_with(place.source->bytes + place.offset - 2, "::");
}

/* The real macros are statement expressions, which our stand-ins for them are not. GCC has
 * functions in their place. */
static void check_macro_use(Judge *judge, const Call *call) {
    if (!call->is_declared || !call->callee->intrinsic || !call->callee->intrinsic->is_macro) {
        return;
    }
    if (judge->pass->unit->is_built_by_gcc || judge->pass->compiler == AS_GCC) {
        return;
    }
    bool has_body = !call->is_outside_body;
    if (has_body && !is_qualified(call)) {
        return;
    }
    Finding *finding =
        report(judge, &rule_compile_error, call->site, "%s is a macro in Clang, which cannot %s",
               call->name, has_body ? "follow ::" : "be used outside a function's body");
    finding->help = has_body ? "remove the ::" : "move the call into a function or a lambda";
    judge->failure = judge->failure ? judge->failure : finding->message;
}

static void check(Judge *judge) {
    DiagnosticList errors = {0};
    EACH (diagnostic, judge->facts->diagnostics) {
        if (diagnostic->is_fatal) {
            report_error(judge, diagnostic);
            return;
        }
        if (!diagnostic->is_claimed && !is_tolerated(judge, diagnostic)) {
            PUSH(judge->arena, errors, *diagnostic);
        }
    }
    SORT(errors, compare_order);
    for (size_t index = 0; index < errors.count && index < MOST_REPORTED; index++) {
        report_error(judge, &errors.items[index]);
    }
    EACH (call, judge->facts->calls) {
        check_macro_use(judge, *call);
    }
}

const Rule rule_compile_error = {
    .name = "compile-error",
    .severity = SEVERITY_ERROR,
    .summary = "The file could not be parsed",
    .explanation =
        "Clang rejects the file for a reason that no other rule explains, most often a missing "
        "include folder or macro. Faults may hide in what it could not read, so the file counts "
        "as unchecked and the exit status is 2. The first five errors are shown.",
    .bad = "#include \"no_such_header.h\"\n",
    .good = "#include <stdint.h>\n",
    .check = check,
    .compilers = AS_CLANG,
};
