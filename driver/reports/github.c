/* Workflow commands that GitHub Actions shows as annotations. */
#include "driver/reports/format.h"
#include "driver/text/output.h"
#include "sema/rules/rule.h"

#include <string.h>

static const char in_message[] = "%\r\n";
static const char in_property[] = "%\r\n:,";

static const char *escaped(Arena *arena, const char *text, const char *special) {
    Text result = {.arena = arena};
    for (; *text; text++) {
        if (strchr(special, *text)) {
            text_printf(&result, "%%%02X", (unsigned)*text);
        } else {
            text_add_bytes(&result, text, 1);
        }
    }
    return inert(arena, text_string(&result));
}

static const char *repository_path(Arena *arena, const char *repository, const char *path) {
    const char *relative = path_below(repository, path);
    return printable(arena, relative ? relative : path);
}

/* `place` is empty, or further properties that each start with a comma. */
static void annotate(Arena *arena, const char *level, const char *file, const char *place,
                     const char *title, const char *message) {
    printf("::%s file=%s%s,title=neoncheck %s::%s\n", level, escaped(arena, file, in_property),
           place, title, escaped(arena, message, in_message));
}

static void annotate_finding(Arena *arena, const Report *report, const char *repository,
                             const Finding *finding) {
    Text message = {.arena = arena};
    text_add(&message, report_full_message(arena, report, finding));
    EACH (note, finding->notes) {
        text_add(&message, "\n");
        if (note->span.file) {
            text_printf(&message, "%s:%u: ", repository_path(arena, repository, note->span.file),
                        note->span.line);
        }
        text_printf(&message, "note: %s", printable(arena, note->message));
    }
    /* Past ten annotations of a severity, only the message is shown, and only in the log. */
    text_printf(&message, "\nat %s:%u:%u [%s]",
                repository_path(arena, repository, finding->span.file), finding->span.line,
                finding->span.column, finding->rule->name);
    /* GitHub takes columns only within one line. */
    Span span = report_utf16_span(report, finding->span);
    const char *place = span.end_line > span.line
                            ? format(arena, ",line=%u,endLine=%u", span.line, span.end_line)
                            : format(arena, ",line=%u,col=%u,endColumn=%u", span.line, span.column,
                                     span.end_column);
    annotate(arena, severity_name(finding->severity), repository_path(arena, repository, span.file),
             place, finding->rule->name, text_string(&message));
}

void report_github(Arena *arena, const Report *report) {
    const char *repository = report_repository(arena, report);
    EACH (finding, report->verdict.findings) {
        Arena scratch = {0};
        annotate_finding(&scratch, report, repository, finding);
        arena_close(&scratch);
    }
    EACH (entry, report->unchecked) {
        const char *file = repository_path(arena, repository, entry->file);
        annotate(arena, "error", file, "", "unchecked",
                 format(arena, "This file was not checked: %s\nat %s",
                        printable(arena, entry->reason), file));
    }
    EACH (unread, report->verdict.unread) {
        const char *file = repository_path(arena, repository, unread->span.file);
        unsigned line = unread->span.line;
        annotate(arena, "notice", file, line ? format(arena, ",line=%u", line) : "", "unread",
                 format(arena, "%s\nat %s%s", report_unread_message(arena, unread), file,
                        line ? format(arena, ":%u", line) : ""));
    }
    EACH (code, report->uncompiled) {
        const char *file = repository_path(arena, repository, code->file);
        annotate(arena, "notice", file,
                 format(arena, ",line=%u,endLine=%u", code->line, code->end_line), "uncompiled",
                 format(arena, "No target compiled this NEON code.\nat %s:%u", file, code->line));
    }
}
