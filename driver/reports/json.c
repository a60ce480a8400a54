/* The report for scripts. data/schemas/check.schema.json describes it. */
#include "driver/reports/format.h"
#include "driver/text/output.h"
#include "sema/rules/rule.h"

/* Adds the span's fields to the object. A note may have none. */
static json_t *with_span(Arena *arena, json_t *object, Span span) {
    if (span.file) {
        json_object_update_new(object, json_pack("{so si si si si}", "file",
                                                 json_text(display_path(arena, span.file)), "line",
                                                 span.line, "column", span.column, "end_line",
                                                 span.end_line, "end_column", span.end_column));
    }
    return object;
}

static json_t *fix_json(Arena *arena, const Fix *fix) {
    json_t *edits = json_array();
    EACH (edit, fix->edits) {
        json_t *object = with_span(arena, json_object(), edit->span);
        json_object_set_new(object, "text", json_text(edit->text));
        json_array_append_new(edits, object);
    }
    return json_pack("{so sb so}", "title", json_text(fix->title), "safe", fix->is_safe, "edits",
                     edits);
}

static json_t *finding_json(Arena *arena, const Finding *finding) {
    json_t *notes = json_array();
    EACH (note, finding->notes) {
        json_t *object = json_pack("{so}", "message", json_text(note->message));
        json_array_append_new(notes, with_span(arena, object, note->span));
    }
    json_t *fixes = json_array();
    EACH (fix, finding->fixes) {
        json_array_append_new(fixes, fix_json(arena, fix));
    }
    json_t *object = json_pack("{ss ss so so}", "rule", finding->rule->name, "severity",
                               severity_name(finding->severity), "message",
                               json_text(finding->message), "help", json_text(finding->help));
    json_object_update_new(with_span(arena, object, finding->span),
                           json_pack("{so so so so so so}", "function",
                                     json_text(finding->function), "intrinsic",
                                     json_text(finding->intrinsic), "features",
                                     json_texts(finding_feature_names(arena, finding)), "targets",
                                     json_texts(finding->targets), "notes", notes, "fixes", fixes));
    return object;
}

static json_t *unchecked_json(Arena *arena, const Report *report) {
    json_t *array = json_array();
    EACH (entry, report->unchecked) {
        json_array_append_new(array, json_pack("{so so}", "file",
                                               json_text(display_path(arena, entry->file)),
                                               "reason", json_text(entry->reason)));
    }
    return array;
}

static json_t *unread_json(Arena *arena, UnreadList all) {
    json_t *array = json_array();
    EACH (unread, all) {
        json_array_append_new(array, json_pack("{so si so so}", "file",
                                               json_text(display_path(arena, unread->span.file)),
                                               "line", unread->span.line ? unread->span.line : 1,
                                               "reason", json_text(unread_reason(arena, unread)),
                                               "help", json_text(unread->remedy)));
    }
    return array;
}

static json_t *uncompiled_json(Arena *arena, const Report *report) {
    json_t *array = json_array();
    EACH (code, report->uncompiled) {
        json_array_append_new(array, json_pack("{so si si}", "file",
                                               json_text(display_path(arena, code->file)), "line",
                                               code->line, "end_line", code->end_line));
    }
    return array;
}

static json_t *context_json(Arena *arena, const Report *report) {
    json_t *array = json_array();
    EACH (library, report->context) {
        json_array_append_new(array, json_text(display_path(arena, *library)));
    }
    return array;
}

static json_t *summary_json(const Report *report) {
    json_t *summary =
        json_pack("{sI sI sI sI sI sI sI}", "files", (json_int_t)report->units, "calls",
                  (json_int_t)report->calls, "errors", (json_int_t)report->errors, "warnings",
                  (json_int_t)report->warnings, "unchecked", (json_int_t)report->unchecked.count,
                  "suppressed", (json_int_t)report->verdict.suppressed, "known",
                  (json_int_t)report->verdict.known);
    json_object_set_new(summary, "unread", json_integer((json_int_t)report->verdict.unread.count));
    if (report->instructions > 0) {
        json_object_set_new(summary, "instructions",
                            json_integer((json_int_t)report->instructions));
    }
    if (report->settings->policy.baseline) {
        EntryCounts counts = dispatch_count(report->verdict.dispatch.entries);
        const size_t *entries = counts.of;
        json_object_set_new(summary, "dispatch",
                            json_pack("{sI sI sI}", "proved", (json_int_t)entries[ENTRY_PROVED],
                                      "unguarded", (json_int_t)entries[ENTRY_UNGUARDED],
                                      "unverified", (json_int_t)entries[ENTRY_UNVERIFIED]));
    }
    return summary;
}

static void print_entries(GateEntryList entries) {
    fputs(",\n  \"entries\": [", stdout);
    EACH (entry, entries) {
        Arena scratch = {0};
        json_print_after(entry == entries.items ? "\n    " : ",\n    ",
                         entry_json(&scratch, entry));
        arena_close(&scratch);
    }
    fputs(entries.count ? "\n  ]" : "]", stdout);
}

/* Findings are printed one by one, a line each, so that no tree of them all is ever built. */
void report_json(Arena *arena, const Report *report) {
    fputs("{\n  \"version\": 1,\n  \"diagnostics\": [", stdout);
    const char *separator = "\n    ";
    EACH (finding, report->verdict.findings) {
        Arena scratch = {0};
        json_print_after(separator, finding_json(&scratch, finding));
        arena_close(&scratch);
        separator = ",\n    ";
    }
    fputs(report->verdict.findings.count ? "\n  ]" : "]", stdout);
    print_entries(report->verdict.dispatch.entries);
    json_print_after(",\n  \"unchecked\": ", unchecked_json(arena, report));
    json_print_after(",\n  \"unread\": ", unread_json(arena, report->verdict.unread));
    json_print_after(",\n  \"left_out\": ", left_out_json(arena, report->left_out));

    if (report->context.count) {
        json_print_after(",\n  \"context\": ", context_json(arena, report));
    }
    if (report->settings->lists_uncompiled) {
        json_print_after(",\n  \"uncompiled\": ", uncompiled_json(arena, report));
    }
    json_print_after(",\n  \"summary\": ", summary_json(report));
    puts("\n}");
}
