/* SARIF 2.1.0, as GitHub's code scanning reads it. */
#include "build_info.h"
#include "driver/findings/known_findings.h"
#include "driver/reports/format.h"
#include "driver/text/output.h"
#include "sema/rules/rule.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    Arena *arena; /* for one result */
    const Report *report;
    const char *repository;
} SarifWriter;

static json_t *message_json(const char *text) {
    return json_pack("{so}", "text", json_text(text));
}

/* In a result's text, square brackets would make a link, and braces a placeholder (3.11.5). */
static json_t *plain_message_json(Arena *arena, const char *text) {
    Text plain = {.arena = arena};
    bool has_link = strstr(text, "](") != NULL;
    for (; *text; text++) {
        text_add(&plain, has_link && strchr("[]\\", *text) ? "\\" : "");
        text_add_bytes(&plain, text, 1);
        text_add_bytes(&plain, text, *text == '{' || *text == '}');
    }
    return message_json(text_string(&plain));
}

static const char *percent_encoded(Arena *arena, const char *path) {
    Text uri = {.arena = arena};
    for (; *path; path++) {
        if (is_word_byte(*path) || strchr("/-.~", *path)) {
            text_add_bytes(&uri, path, 1);
        } else {
            text_printf(&uri, "%%%02X", (unsigned char)*path);
        }
    }
    return text_string(&uri);
}

static json_t *artifact_json(const SarifWriter *writer, const char *path) {
    path = path[0] == '/' ? path : path_canonical(writer->arena, ".", path);
    const char *relative = path_below(writer->repository, path);
    if (relative) {
        return json_pack("{ss ss}", "uri", percent_encoded(writer->arena, relative), "uriBaseId",
                         "%SRCROOT%");
    }
    return json_pack("{ss+}", "uri", "file://", percent_encoded(writer->arena, path));
}

static json_t *region_json(const SarifWriter *writer, Span span) {
    span = report_utf16_span(writer->report, span);
    return json_pack("{si si si si}", "startLine", span.line, "startColumn", span.column, "endLine",
                     span.end_line, "endColumn", span.end_column);
}

static json_t *location_json(const SarifWriter *writer, Span span) {
    if (!span.file) {
        return json_object();
    }
    return json_pack("{s{so so*}}", "physicalLocation", "artifactLocation",
                     artifact_json(writer, span.file), "region",
                     span.line ? region_json(writer, span) : NULL);
}

static json_t *fix_json(const SarifWriter *writer, const Fix *fix) {
    json_t *changes = json_array();
    json_t *replacements = NULL;
    EACH (edit, fix->edits) {
        if (edit == fix->edits.items || !equal(edit[-1].span.file, edit->span.file)) {
            replacements = json_array();
            json_array_append_new(changes, json_pack("{so so}", "artifactLocation",
                                                     artifact_json(writer, edit->span.file),
                                                     "replacements", replacements));
        }
        json_array_append_new(replacements,
                              json_pack("{so so}", "deletedRegion", region_json(writer, edit->span),
                                        "insertedContent", message_json(edit->text)));
    }
    return json_pack("{so so s{sb}}", "description", plain_message_json(writer->arena, fix->title),
                     "artifactChanges", changes, "properties", "safe", fix->is_safe);
}

static int rule_index(const Rule *rule) {
    int index = 0;
    while (rules[index] != rule) {
        index++;
    }
    return index;
}

static json_t *result_json(const SarifWriter *writer, const Finding *finding,
                           const char *fingerprint) {
    Arena *arena = writer->arena;
    json_t *related = json_array();
    EACH (note, finding->notes) {
        json_t *location = location_json(writer, note->span);
        json_object_set_new(location, "id", json_integer(note - finding->notes.items + 1));
        json_object_set_new(location, "message", plain_message_json(arena, note->message));
        json_array_append_new(related, location);
    }
    json_t *fixes = json_array();
    EACH (fix, finding->fixes) {
        json_array_append_new(fixes, fix_json(writer, fix));
    }
    return json_pack(
        "{ss si ss so s[o] so so s{ss} s{so so}}", "ruleId", finding->rule->name, "ruleIndex",
        rule_index(finding->rule), "level", severity_name(finding->severity), "message",
        plain_message_json(arena, report_full_message(arena, writer->report, finding)), "locations",
        location_json(writer, finding->span), "relatedLocations", related, "fixes", fixes,
        "partialFingerprints", "neoncheck/v1", fingerprint, "properties", "features",
        json_texts(finding_feature_names(arena, finding)), "targets", json_texts(finding->targets));
}

/* Names such as __ARM_NEON__ would otherwise be set in bold. Code in backquotes stays as it is. */
static const char *as_markdown(Arena *arena, const char *prose) {
    Text markdown = {.arena = arena};
    bool is_code = false;
    for (; *prose; prose++) {
        is_code ^= *prose == '`';
        text_add(&markdown, !is_code && strchr("\\_*<[~", *prose) ? "\\" : "");
        text_add_bytes(&markdown, prose, 1);
    }
    return text_string(&markdown);
}

static json_t *rule_json(Arena *arena, const Rule *rule) {
    const char *text = format(arena, "%s\n\nReported:\n\n%s\nAccepted:\n\n%s", rule->explanation,
                              rule->bad, rule->good);
    const char *markdown =
        format(arena, "%s\n\nReported:\n\n```c\n%s```\n\nAccepted:\n\n```c\n%s```\n",
               as_markdown(arena, rule->explanation), rule->bad, rule->good);
    return json_pack("{ss so so s{ss ss} s{ss sb}}", "id", rule->name, "shortDescription",
                     message_json(rule->summary), "fullDescription",
                     message_json(rule->explanation), "help", "text", text, "markdown", markdown,
                     "defaultConfiguration", "level", severity_name(rule->severity), "enabled",
                     !rule->is_off_by_default);
}

static json_t *tool_json(Arena *arena) {
    json_t *descriptors = json_array();
    for (size_t index = 0; index < rule_count; index++) {
        json_array_append_new(descriptors, rule_json(arena, rules[index]));
    }
    return json_pack("{s{ss ss so}}", "driver", "name", "neoncheck", "semanticVersion",
                     NEONCHECK_VERSION, "rules", descriptors);
}

static json_t *invocations_json(const SarifWriter *writer) {
    json_t *notifications = json_array();
    EACH (entry, writer->report->unchecked) {
        const char *text = format(writer->arena, "This file was not checked: %s",
                                  printable(writer->arena, entry->reason));
        json_array_append_new(notifications,
                              json_pack("{ss so s[o]}", "level", "error", "message",
                                        plain_message_json(writer->arena, text), "locations",
                                        location_json(writer, (Span){.file = entry->file})));
    }
    EACH (unread, writer->report->verdict.unread) {
        const char *text = report_unread_message(writer->arena, unread);
        json_array_append_new(notifications,
                              json_pack("{ss so s[o]}", "level", "warning", "message",
                                        plain_message_json(writer->arena, text), "locations",
                                        location_json(writer, unread->span)));
    }
    return json_pack("[{sb so}]", "executionSuccessful", writer->report->unchecked.count == 0,
                     "toolExecutionNotifications", notifications);
}

static void print_results(Arena *arena, const Report *report, const char *repository) {
    Map repeats = {0};
    EACH (finding, report->verdict.findings) {
        Arena scratch = {0};
        const char *identity = finding_identity(&scratch, repository, report->sources, finding);
        uint64_t hash = XXH3_64bits(identity, strlen(identity));
        unsigned *count = map_get_bytes(&repeats, &hash, sizeof hash);
        if (!count) {
            count = NEW(arena, unsigned);
            map_put_bytes(arena, &repeats, &hash, sizeof hash, count);
        }
        const char *fingerprint = format(&scratch, "%016" PRIx64 ":%u", hash, ++*count);
        json_print_after(
            finding == report->verdict.findings.items ? "\n      " : ",\n      ",
            result_json(&(SarifWriter){&scratch, report, repository}, finding, fingerprint));
        arena_close(&scratch);
    }
}

void report_sarif(Arena *arena, const Report *report) {
    SarifWriter writer = {arena, report, report_repository(arena, report)};
    const char *root = percent_encoded(arena, path_join(arena, writer.repository, ""));
    fputs("{\n  \"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\",\n"
          "  \"version\": \"2.1.0\",\n  \"runs\": [{\n    \"columnKind\": \"utf16CodeUnits\"",
          stdout);
    json_print_after(",\n    \"tool\": ", tool_json(arena));
    json_print_after(",\n    \"originalUriBaseIds\": ",
                     json_pack("{s{ss+}}", "%SRCROOT%", "uri", "file://", root));
    json_print_after(",\n    \"invocations\": ", invocations_json(&writer));
    fputs(",\n    \"results\": [", stdout);
    print_results(arena, report, writer.repository);
    puts("\n    ]\n  }]\n}");
}
