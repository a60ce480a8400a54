#include "driver/reports/report.h"

#include "driver/text/output.h"
#include "support/pattern.h"

static void list_uncompiled(Arena *arena, Report *report) {
    const Settings *settings = report->settings;
    EACH (covered, report->verdict.coverage.files) {
        const SourceFile *file = &(*covered)->file;
        if (path_matches_any(settings->root, settings->inputs.excludes, file->path)) {
            continue;
        }
        EACH (lines, file->skipped) {
            if (lines->has_neon) {
                PUSH(arena, report->uncompiled,
                     (Uncompiled){file->path, lines->first, lines->last});
            }
        }
    }
}

Report report_make(Arena *arena, const Settings *settings, const Run *run, Sources *sources,
                   Verdict verdict) {
    Report report = {.settings = settings,
                     .sources = sources,
                     .verdict = verdict,
                     .unchecked = run->unchecked,
                     .left_out = run->plan.left_out,
                     .units = run->plan.units.count};
    const char *counted_file = NULL;
    EACH (result, run->results) {
        const char *file = run->plan.units.items[result - run->results.items].file;
        if (!result->failure && !equal(file, counted_file)) {
            counted_file = file;
            report.checked_files++;
        }
        EACH (library, result->context) {
            strings_add_once(arena, &report.context, *library);
        }
        report.calls += result->calls;
        report.instructions += result->instructions;
        report.has_arm_unit |= result->arch && arches_are_kin(result->arch, arches[ARCH_AARCH64]);
    }
    EACH (finding, verdict.findings) {
        *(finding->severity == SEVERITY_ERROR ? &report.errors : &report.warnings) += 1;
    }
    if (settings->lists_uncompiled) {
        list_uncompiled(arena, &report);
    }
    return report;
}

const char *severity_name(Severity severity) {
    return severity == SEVERITY_ERROR ? "error" : "warning";
}

const char *report_no_calls_hint(const Report *report) {
    if (report->calls > 0 || report->instructions > 0 || report->checked_files == 0 ||
        !report->has_arm_unit) {
        return NULL;
    }
    return "No NEON call was checked. Usually #if compiled the NEON code out, because the flags "
           "lack the target or a macro that the project's Arm build defines; --list-uncompiled "
           "shows such code.";
}

const char *report_repository(Arena *arena, const Report *report) {
    const char *top = folder_holding(arena, report->settings->root, ".git");
    return top ? top : report->settings->root;
}

const char *report_full_message(Arena *arena, const Report *report, const Finding *finding) {
    Text text = {.arena = arena};
    text_add(&text, printable(arena, finding->message));
    if (finding->help) {
        text_printf(&text, "\nhelp: %s", printable(arena, finding->help));
    }
    if (settings_show_targets(report->settings) && finding->targets.count > 0) {
        text_printf(&text, "\ntargets: %s",
                    printable(arena, strings_join(arena, finding->targets, ", ")));
    }
    return text_string(&text);
}

const char *report_unread_message(Arena *arena, const Unread *unread) {
    return format(arena, "This was not judged: %s%s%s",
                  printable(arena, unread_reason(arena, unread)), unread->remedy ? "\nhelp: " : "",
                  unread->remedy ? printable(arena, unread->remedy) : "");
}

static unsigned utf16_column(const SourceText *source, unsigned line, unsigned column) {
    size_t offset = 0;
    if (!source_offset(source, line, column, &offset)) {
        return column;
    }
    return 1 + (unsigned)source_utf16_size(source, offset - (column - 1), offset);
}

Span report_utf16_span(const Report *report, Span span) {
    const SourceText *source = sources_get(report->sources, span.file);
    span.column = utf16_column(source, span.line, span.column);
    span.end_column = utf16_column(source, span.end_line, span.end_column);
    return span;
}
