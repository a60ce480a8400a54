#include "driver/lsp/hover.h"

#include "builtins/families/family.h"
#include "driver/commands/explain/explain.h"
#include "driver/lsp/documents.h"
#include "driver/lsp/findings.h"
#include "sema/rules/rule.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Registry *registry;
    const Document *document;
    const char *name;
    size_t start;
    unsigned line;
} Subject;

static bool covers(const Subject *subject, Span span) {
    size_t start = 0;
    size_t end = 0;
    span_offsets(&subject->document->source, span, &start, &end);
    return equal(span.file, subject->document->path) && start <= subject->start &&
           subject->start < end;
}

/* Reads the unit's own findings, so that a suppressed one still counts. */
static const Finding *refusal_of(const Subject *subject, const Result *result) {
    EACH (finding, result->findings) {
        if ((equal(finding->rule->name, "missing-feature") ||
             equal(finding->rule->name, "streaming-mode") ||
             equal(finding->rule->name, "unavailable-intrinsic")) &&
            equal(finding->intrinsic, subject->name) && covers(subject, finding->span)) {
            return finding;
        }
    }
    return NULL;
}

/* NULL where the flags alone decide. */
static const Retargeted *function_around(const Subject *subject, const Result *result) {
    const Retargeted *innermost = NULL;
    EACH (function, result->retargeted) {
        innermost = covers(subject, function->extent) ? function : innermost;
    }
    return innermost;
}

static bool is_skipped(const Subject *subject, const Result *result) {
    EACH (file, result->files) {
        EACH (lines, file->skipped) {
            if (lines->first <= subject->line && subject->line <= lines->last &&
                equal(file->path, subject->document->path)) {
                return true;
            }
        }
    }
    return false;
}

/* What the nearest of the name's forms lacks. False if the architecture has none. */
static bool find_missing(const Subject *subject, const Arch *arch, FeatureSet accepted,
                         FeatureSet *missing) {
    const Family *family = family_of_name_for(&(Target){arch, .features = accepted}, subject->name);
    Callee callee =
        family ? callee_named(subject->arena, family, subject->registry, arch, subject->name)
               : (Callee){0};
    if (!callee.intrinsic && !callee.builtin &&
        !(family && family_header_of(family, subject->name))) {
        return false;
    }
    if (family->is_absent && family->is_absent(&callee, arch)) {
        return false;
    }
    *missing = family->needs(subject->arena, &callee, arch, accepted) & ~accepted;
    while (callee.intrinsic && callee.intrinsic->is_overloaded &&
           (callee.intrinsic = catalog_next_definition(callee.intrinsic))) {
        FeatureSet other = family->needs(subject->arena, &callee, arch, accepted) & ~accepted;
        *missing = features_count(other) < features_count(*missing) ? other : *missing;
    }
    return true;
}

static const char *availability(const Subject *subject, const Result *result) {
    Arena *arena = subject->arena;
    const Finding *refusal = refusal_of(subject, result);
    if (refusal) {
        return format(arena, "Not available here: %s.", refusal->message);
    }
    const Retargeted *function = function_around(subject, result);
    const char *target =
        function ? format(arena, "the target of %s", function->name) : result->target_name;
    FeatureSet accepted = function ? function->accepted : result->accepted;
    FeatureSet missing = 0;
    if (!find_missing(subject, result->arch, accepted, &missing)) {
        return format(arena, "Not available on %s.", result->triple);
    }
    if (!missing) {
        return format(arena, "Available with %s.", target);
    }
    return format(arena, "Not available with %s, which lacks %s.%s", target,
                  features_phrase(arena, result->arch->features, missing),
                  is_skipped(subject, result) ? " This line is compiled out." : "");
}

static json_t *hover_contents(const Server *server, const Subject *subject, const char *reference) {
    StringList lines = {0};
    ResultList results = subject->document->check.results;
    EACH (result, results) {
        if (!subject->document->is_stale && result->triple && result->target_name) {
            strings_add_once(subject->arena, &lines, availability(subject, result));
        }
    }
    Text text = {.arena = subject->arena};
    /* A fence keeps the columns, and keeps a name such as __x__ from being read as Markdown. */
    text_add(&text, server->takes_markdown ? "```text\n" : "");
    EACH (line, lines) {
        text_printf(&text, "%s\n%s", printable(subject->arena, *line),
                    line == &LAST(lines) ? "\n" : "");
    }
    text_printf(&text, "%s%s", reference, server->takes_markdown ? "```" : "");
    return json_pack("{ss, so}", "kind", server->takes_markdown ? "markdown" : "plaintext", "value",
                     json_text(text.bytes));
}

/* As much of it as chooses between NEON's page and Helium's, for a name that both have. */
static Target first_target(const Document *document) {
    EACH (result, document->check.results) {
        if (result->arch) {
            return (Target){result->arch, .features = result->accepted};
        }
    }
    return (Target){&arch_aarch64};
}

json_t *answer_hover(const Server *server, const Document *document, json_t *params) {
    const SourceText *source = &document->source;
    size_t start = 0;
    if (!position_to_offset(source, server->encoding, json_at(params, "position"), &start)) {
        return NULL;
    }
    size_t end = start;
    while (start > 0 && is_word_byte(source->text.bytes[start - 1])) {
        start--;
    }
    while (is_word_byte(source->text.bytes[end])) {
        end++;
    }
    Arena arena = {0};
    const Workspace *workspace = document->workspace;
    Subject subject = {
        .arena = &arena,
        .registry = workspace && !workspace->error ? workspace->settings.checks.registry
                                                   : registry_embedded(),
        .document = document,
        .name = copy_bytes(&arena, source->text.bytes + start, end - start),
        .start = start,
        .line = source_span(source, start, start).line,
    };
    Target target = first_target(document);
    const char *reference = explain_intrinsic_text(&arena, subject.registry, &target, subject.name);
    json_t *hover = json_null();
    if (reference) {
        hover =
            json_pack("{so, s{so, so}}", "contents", hover_contents(server, &subject, reference),
                      "range", "start", position_from_offset(source, server->encoding, start),
                      "end", position_from_offset(source, server->encoding, end));
    }
    arena_close(&arena);
    return hover;
}
