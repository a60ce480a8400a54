#include "sema/judge/report.h"

#include "sema/judge/gcc_view.h"
#include "sema/source/expansion.h"

#include <string.h>

static Span span_at(const Judge *judge, Place place) {
    return place.source ? token_span(place) : (Span){judge->pass->unit->file, 1, 1, 1, 1};
}

static const char *span_key(Arena *arena, Span span) {
    return format(arena, "%s:%u:%u", span.file, span.line, span.column);
}

static const Rule *reporter_of(const Judge *judge, Place place) {
    return map_get(judge->reported, span_key(judge->arena, span_at(judge, place)));
}

bool is_reported(const Judge *judge, Place place) {
    return reporter_of(judge, place) != NULL;
}

bool is_reported_by(const Judge *judge, Place place, const Rule *rule) {
    return reporter_of(judge, place) == rule;
}

void add_note(Judge *judge, Finding *finding, Place place, const char *message) {
    if (place.source && !is_made_up(place.source)) {
        PUSH(judge->arena, finding->notes, (Note){span_at(judge, place), message});
    }
}

void add_clang_notes(Judge *judge, Finding *finding, const Diagnostic *diagnostic) {
    EACH (note, diagnostic->notes) {
        if (starts_with(note->message, "in instantiation of")) {
            add_note(judge, finding, note->place, plain_message(judge->arena, note->message));
        }
    }
}

static Finding *add_finding(Judge *judge, const Rule *rule, Site site, const char *message) {
    Arena *arena = judge->arena;
    Finding finding = {.rule = rule,
                       .severity = rule->severity,
                       .span = span_at(judge, site.place),
                       .message = message,
                       .function = site.function ? site.function->name : NULL,
                       .intrinsic = site.intrinsic,
                       .arch = judge->pass->target->arch};
    const char *place_key = span_key(arena, finding.span);
    const char *key = format(arena, "%s %s %s", place_key, rule->name, message);
    if (map_get(judge->reported, key)) {
        return arena_copy(arena, &finding, sizeof finding);
    }
    map_put(arena, judge->reported, key, rule);
    if (finding.severity == SEVERITY_ERROR) {
        map_put(arena, judge->reported, place_key, rule);
    }
    if (site.route) {
        EACH (step, *site.route) {
            PUSH(arena, finding.notes, *step);
        }
    } else if (judge->macros) {
        macro_add_notes(judge->macros, site.place, site.intrinsic, site.occurrence, &finding.notes);
    }
    RemarkList trail =
        judge->reading ? instantiation_trail(judge->reading, site.function) : (RemarkList){0};
    EACH (step, trail) {
        add_note(judge, &finding, step->place, step->message);
    }
    PUSH(arena, *judge->findings, finding);
    return &LAST(*judge->findings);
}

Finding *report(Judge *judge, const Rule *rule, Site site, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *message = format_list(judge->arena, pattern, arguments);
    va_end(arguments);
    return add_finding(judge, rule, site, message);
}

Finding *report_call(Judge *judge, const Rule *rule, const Call *call, const char *pattern, ...) {
    Excerpt excerpt =
        judge->facts->diagnostics.count ? excerpt_from(call->site.place) : (Excerpt){0};
    for (Diagnostic *each = diagnostic_within(judge->facts->diagnostics, excerpt, NULL); each;
         each = diagnostic_within(judge->facts->diagnostics, excerpt, each)) {
        each->is_claimed |= is_call_error(each);
    }
    va_list arguments;
    va_start(arguments, pattern);
    const char *message = format_list(judge->arena, pattern, arguments);
    va_end(arguments);
    return add_finding(judge, rule, call->site, message);
}

Site site_at(Judge *judge, Place place, const char *intrinsic) {
    return (Site){place, function_around(judge->reading, place), intrinsic};
}

Wrappable argument_to_edit(Judge *judge, const Call *call, size_t index) {
    return wrappable_argument(judge->reading, call, index);
}

void point_at_argument(Judge *judge, Finding *finding, const Call *call, size_t index) {
    Excerpt argument = argument_excerpt(judge->reading, call, index);
    Excerpt whole = excerpt_from(call->site.place);
    if (token_is(place_token(call->site.place), call->name) && argument.start > whole.start &&
        excerpt_holds(whole, (Place){argument.source, argument.end})) {
        Span span = excerpt_span(argument);
        finding->span = span.line == finding->span.line ? span : finding->span;
    }
}

void add_guard_note(Judge *judge, Finding *finding, Site site, const char *needed) {
    const Branch *branch = branch_around(judge->facts->files, site.place);
    for (; branch; branch = branch->parent) {
        Lexer lexer = branch->condition;
        for (Token token; (token = lexer_next(&lexer)).kind;) {
            const char *word = copy_bytes(judge->arena, token.start, token.size);
            if (starts_with(word, "__ARM_") && macro_is_defined(judge->macros, word)) {
                add_note(judge, finding,
                         (Place){branch->source, (unsigned)(token.start - branch->source->bytes)},
                         format(judge->arena, "this guard tests %s, which does not imply %s", word,
                                needed));
                return;
            }
        }
    }
}

static bool suits_gcc(Judge *judge, const Edits *edits) {
    EACH (edit, edits->list) {
        Lexer lexer = {edit->text, strchr(edit->text, '\0')};
        for (Token token; (token = lexer_next(&lexer)).kind;) {
            if (token.kind == TOKEN_WORD && intrinsic_named(token.start, token.size) &&
                !every_gcc_takes(
                    judge, function_around(judge->reading, (Place){edits->source, edit->start}),
                    copy_bytes(judge->arena, token.start, token.size))) {
                return false;
            }
        }
    }
    return true;
}

void offer_edits(Judge *judge, Finding *finding, const Edits *edits, const char *title,
                 bool is_safe) {
    Fix fix = edits_fix(edits, title, is_safe && suits_gcc(judge, edits));
    if (fix.edits.count) {
        PUSH(judge->arena, finding->fixes, fix);
    }
}

void offer_replacement(Judge *judge, Finding *finding, Excerpt token, const char *text,
                       const char *title, bool is_safe) {
    if (token.source) {
        Edits edits = {token.source};
        edits_replace(&edits, token.start, token.end, text);
        offer_edits(judge, finding, &edits, title, is_safe);
    }
}

void offer_wrapping(Judge *judge, Finding *finding, Site site, Wrappable value,
                    const char *intrinsic) {
    if (value.text.source && may_call(judge->reading, site, intrinsic)) {
        Edits edits = {value.text.source};
        edits_wrap(&edits, value.text, intrinsic);
        offer_edits(judge, finding, &edits, format(judge->arena, "insert %s", intrinsic),
                    value.is_safe);
    }
}
