#include "driver/lsp/findings.h"

#include "driver/findings/suppression_comments.h"
#include "driver/findings/suppressions.h"
#include "driver/lsp/documents.h"
#include "sema/rules/rule.h"

#include <stdlib.h>

static size_t clamped_offset(const SourceText *source, unsigned line, unsigned column) {
    if (line == 0 || line > source->line_starts.count) {
        return line ? source->text.size : 0;
    }
    size_t start = source->line_starts.items[line - 1];
    size_t end = start + source_line(source, line).size;
    size_t mark = start == 0 ? byte_order_mark_size(source->text.bytes, source->text.size) : 0;
    size_t offset = start + mark + (column ? column - 1 : 0);
    return offset < end ? offset : end;
}

void span_offsets(const SourceText *source, Span span, size_t *start, size_t *end) {
    *start = clamped_offset(source, span.line, span.column);
    *end = clamped_offset(source, span.end_line, span.end_column);
    *end = *end < *start ? *start : *end;
}

static json_t *range_of(const Server *server, Sources *sources, Span span) {
    const Document *document = document_at(server, span.file);
    const SourceText *source = document ? &document->source : sources_get(sources, span.file);
    size_t start = 0;
    size_t end = 0;
    span_offsets(source, span, &start, &end);
    return json_pack("{so, so}", "start", position_from_offset(source, server->encoding, start),
                     "end", position_from_offset(source, server->encoding, end));
}

/* An open document keeps the client's own spelling of its name. */
static const char *uri_of(const Server *server, Arena *arena, const char *path) {
    const Document *document = document_at(server, path);
    return document ? document->uri : uri_from_path(arena, path);
}

static json_t *array_at(json_t *object, const char *key) {
    if (!json_object_get(object, key)) {
        json_object_set_new_nocheck(object, key, json_array());
    }
    return json_object_get(object, key);
}

static json_t *diagnostic_of(const Server *server, Sources *sources, const Finding *finding) {
    Text message = {.arena = sources->arena};
    text_add(&message, finding->message);
    if (finding->targets.count) {
        text_printf(&message, " (for %s)", strings_join(sources->arena, finding->targets, ", "));
    }
    if (finding->help) {
        text_printf(&message, "\nhelp: %s", finding->help);
    }
    json_t *diagnostic =
        json_pack("{so, si, ss, ss, so}", "range", range_of(server, sources, finding->span),
                  "severity", finding->severity == SEVERITY_ERROR ? 1 : 2, "code",
                  finding->rule->name, "source", "neoncheck", "message", json_text(message.bytes));
    EACH (note, finding->notes) {
        Span span = note->span.file ? note->span : finding->span;
        json_array_append_new(array_at(diagnostic, "relatedInformation"),
                              json_pack("{s{ss, so}, so}", "location", "uri",
                                        uri_of(server, sources->arena, span.file), "range",
                                        range_of(server, sources, span), "message",
                                        json_text(note->message)));
    }
    return diagnostic;
}

json_t *diagnostics_by_path(const Server *server, Sources *sources, FindingList findings) {
    json_t *by_path = json_object();
    EACH (finding, findings) {
        json_array_append_new(array_at(by_path, finding->span.file),
                              diagnostic_of(server, sources, finding));
    }
    return by_path;
}

static const char *diagnostic_key(Arena *arena, json_t *diagnostic) {
    char *range = json_dumps(json_at(diagnostic, "range"), JSON_COMPACT);
    const char *key =
        format(arena, "%s%s", range, json_string_value(json_at(diagnostic, "message")));
    free(range);
    return key;
}

/* Two checks that read one header may both report its fault, with different notes. */
static void add_unseen(json_t *all, json_t *more) {
    Arena arena = {0};
    Map seen = {0};
    size_t index = 0;
    json_t *diagnostic = NULL;
    json_array_foreach (all, index, diagnostic) {
        map_put(&arena, &seen, diagnostic_key(&arena, diagnostic), diagnostic);
    }
    json_array_foreach (more, index, diagnostic) {
        if (!seen.entries || !map_get(&seen, diagnostic_key(&arena, diagnostic))) {
            json_array_append(all, diagnostic);
        }
    }
    arena_close(&arena);
}

/* By URI. A stale check says nothing about an open file, whose lines may have moved. */
static json_t *gather_diagnostics(const Server *server, Arena *arena) {
    json_t *by_uri = json_object();
    EACH_DOCUMENT (document, server) {
        const char *path = NULL;
        json_t *diagnostics = NULL;
        json_object_foreach (document->check.diagnostics, path, diagnostics) {
            if (!document->is_closed && !(document->is_stale && document_at(server, path))) {
                add_unseen(array_at(by_uri, uri_of(server, arena, path)), diagnostics);
            }
        }
    }
    Sources sources = {arena}; /* range_of takes open files from their documents */
    EACH_WORKSPACE (workspace, server) {
        json_t *by_path =
            diagnostics_by_path(server, &sources, workspace->background.review.findings);
        const char *path = NULL;
        json_t *diagnostics = NULL;
        json_object_foreach (by_path, path, diagnostics) {
            add_unseen(array_at(by_uri, uri_of(server, arena, path)), diagnostics);
        }
        json_decref(by_path);
    }
    return by_uri;
}

void publish_diagnostics(Server *server, const Document *checked) {
    Arena arena = {0};
    json_t *wanted = gather_diagnostics(server, &arena);
    const char *uri = NULL;
    json_t *diagnostics = NULL;
    json_object_foreach (server->published, uri, diagnostics) {
        array_at(wanted, uri);
    }
    if (checked) {
        array_at(wanted, checked->uri);
    }
    json_object_foreach (wanted, uri, diagnostics) {
        const Document *document = document_with_uri(server, uri);
        bool is_same = json_equal(diagnostics, json_object_get(server->published, uri));
        if (document ? document->is_stale || (is_same && document != checked) : is_same) {
            continue;
        }
        send_notification("textDocument/publishDiagnostics",
                          json_pack("{ss, so*, sO}", "uri", uri, "version",
                                    document ? json_integer(document->version) : NULL,
                                    "diagnostics", diagnostics));
        if (json_array_size(diagnostics)) {
            json_object_set(server->published, uri, diagnostics);
        } else {
            json_object_del(server->published, uri);
        }
    }
    json_decref(wanted);
    arena_close(&arena);
}

static json_t *action_of(const Server *server, Sources *sources, const Finding *finding,
                         const Fix *fix) {
    json_t *changes = json_object();
    EACH (edit, fix->edits) {
        json_array_append_new(array_at(changes, uri_of(server, sources->arena, edit->span.file)),
                              json_pack("{so, so}", "range", range_of(server, sources, edit->span),
                                        "newText", json_text(edit->text)));
    }
    return json_pack("{so, ss, s[o], sb, s{so}}", "title", json_text(fix->title), "kind",
                     "quickfix", "diagnostics", diagnostic_of(server, sources, finding),
                     "isPreferred", fix->is_safe && fix == finding->fixes.items, "edit", "changes",
                     changes);
}

static void add_actions(const Server *server, Sources *sources, const bool *continues,
                        const Finding *finding, json_t *actions) {
    EACH (fix, finding->fixes) {
        json_array_append_new(actions, action_of(server, sources, finding, fix));
    }
    Edit edit;
    if (suppression_edit(sources, continues, finding, &edit)) {
        Fix fix = {format(sources->arena, "suppress %s here", finding->rule->name),
                   .edits = {&edit, 1}};
        json_array_append_new(actions, action_of(server, sources, finding, &fix));
    }
}

static FindingList current_findings(const Server *server, Arena *arena) {
    FindingList all = {0};
    EACH_DOCUMENT (document, server) {
        FindingList findings = document->is_stale ? (FindingList){0} : document->check.findings;
        EACH (finding, findings) {
            PUSH(arena, all, *finding);
        }
    }
    EACH_WORKSPACE (workspace, server) {
        EACH (finding, workspace->background.review.findings) {
            PUSH(arena, all, *finding);
        }
    }
    return all;
}

/* Whole lines count, because many editors send only the cursor's place. */
json_t *answer_code_action(const Server *server, const Document *document, json_t *params) {
    const SourceText *source = &document->source;
    size_t start = 0;
    size_t end = 0;
    if (!position_to_offset(source, server->encoding, json_at(params, "range.start"), &start) ||
        !position_to_offset(source, server->encoding, json_at(params, "range.end"), &end)) {
        return NULL;
    }
    json_t *actions = json_array();
    json_t *kinds = json_at(params, "context.only");
    if (json_array_size(kinds) && !json_array_has(kinds, "quickfix")) {
        return actions;
    }
    Arena arena = {0};
    Sources sources = documents_snapshot(server, &arena);
    Span lines = source_span(source, start, end);
    const bool *continues = lines_continuing(&arena, sources_get(&sources, document->path));
    Map offered = {0};
    FindingList findings = current_findings(server, &arena);
    EACH (finding, findings) {
        Span span = finding->span;
        if (!equal(span.file, document->path) || span.line > lines.end_line ||
            span.end_line < lines.line) {
            continue;
        }
        const char *key = format(&arena, "%u:%u:%s", span.line, span.column, finding->message);
        if (!map_get(&offered, key)) {
            map_put(&arena, &offered, key, key);
            add_actions(server, &sources, continues, finding, actions);
        }
    }
    arena_close(&arena);
    return actions;
}

/* A lens whose command is empty is plain text. */
static json_t *lens_of(const Server *server, Sources *sources, const Lens *lens) {
    Span start = {lens->span.file, lens->span.line, lens->span.column};
    json_t *range = range_of(server, sources, start);
    json_t *command = json_pack("{so, ss}", "title", json_text(lens->title), "command", "");
    if (server->entries_command && lens->entries.count) {
        json_t *places = json_array();
        EACH (entry, lens->entries) {
            json_array_append_new(places, json_pack("{ss, so}", "uri",
                                                    uri_of(server, sources->arena, entry->file),
                                                    "range", range_of(server, sources, *entry)));
        }
        json_object_update_new(command,
                               json_pack("{ss, s[s, O, o]}", "command", server->entries_command,
                                         "arguments", uri_of(server, sources->arena, start.file),
                                         json_at(range, "start"), places));
    }
    return json_pack("{so, so}", "range", range, "command", command);
}

json_t *answer_code_lens(const Server *server, const Document *document, json_t *params) {
    (void)params;
    json_t *lenses = json_array();
    if (!document->workspace) {
        return lenses;
    }
    Arena arena = {0};
    Sources sources = {&arena};
    EACH (lens, document->workspace->background.review.lenses) {
        if (equal(lens->span.file, document->path)) {
            json_array_append_new(lenses, lens_of(server, &sources, lens));
        }
    }
    arena_close(&arena);
    return lenses;
}
