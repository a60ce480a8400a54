/* The report for people, in the form that compilers use and editors can follow. */
#include "driver/findings/unread.h"
#include "driver/reports/format.h"
#include "driver/reports/snippet.h"
#include "driver/text/output.h"
#include "sema/rules/rule.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_NAMED_FILES = 10,
    MOST_NOTES_OF_CAUSE = 8,
    MOST_UNREAD_CAUSES = 20,
    MOST_UNREAD_PLACES = 25
};

typedef struct {
    const char *bold, *error, *warning, *note, *marks, *plain;
} Palette;

static const Palette colors = {"\033[1m",    "\033[1;31m", "\033[1;35m",
                               "\033[1;36m", "\033[1;32m", "\033[0m"};
static const Palette no_colors = {"", "", "", "", "", ""};

typedef struct {
    Arena *arena;
    const Report *report;
    const Palette *palette;
} Printer;

static bool uses_color(ColorChoice choice) {
    const char *refusal = getenv("NO_COLOR");
    return choice == COLOR_ALWAYS || (choice == COLOR_AUTO && isatty(STDOUT_FILENO) &&
                                      !(refusal && *refusal) && !equal(getenv("TERM"), "dumb"));
}

static void print_heading(const Printer *printer, Span span, const char *color, const char *kind,
                          const char *message) {
    const Palette *palette = printer->palette;
    if (span.file) {
        printf("%s%s:%u:%u: ", palette->bold, shown_path(printer->arena, span.file), span.line,
               span.column);
    }
    printf("%s%s:%s %s", color, kind, palette->plain, printable(printer->arena, message));
}

static void print_excerpt(const Printer *printer, Span span) {
    if (!span.file) {
        return;
    }
    TextSlice line = source_line(sources_get(printer->report->sources, span.file), span.line);
    if (line.size == 0) {
        return;
    }
    size_t end = span.end_line > span.line ? line.size : span.end_column - 1;
    Snippet excerpt = snippet_of(printer->arena, line, span.column - 1, end);
    int gutter = printf("%5u", span.line);
    printf(" | %s\n%*s | %s%s%s\n", excerpt.code, gutter, "", printer->palette->marks,
           excerpt.marks, printer->palette->plain);
}

static void print_detail(const Printer *printer, const char *label, const char *text) {
    printf("   %s%s:%s %s\n", printer->palette->note, label, printer->palette->plain,
           printable(printer->arena, text));
}

static void print_finding(const Printer *printer, const Finding *finding) {
    const Palette *palette = printer->palette;
    print_heading(printer, finding->span,
                  finding->severity == SEVERITY_ERROR ? palette->error : palette->warning,
                  severity_name(finding->severity), finding->message);
    printf(" [%s]\n", finding->rule->name);
    print_excerpt(printer, finding->span);
    if (settings_show_targets(printer->report->settings) && finding->targets.count > 0) {
        print_detail(printer, "targets", strings_join(printer->arena, finding->targets, ", "));
    }
    if (finding->help) {
        print_detail(printer, "help", finding->help);
    }
    EACH (fix, finding->fixes) {
        print_detail(printer, fix->is_safe ? "fix" : "unsafe fix", fix->title);
    }
    EACH (note, finding->notes) {
        size_t shown = (size_t)(note - finding->notes.items);
        if (finding->cause && shown == MOST_NOTES_OF_CAUSE && finding->notes.count > shown + 1) {
            print_heading(printer, (Span){0}, palette->note, "note",
                          format(printer->arena, "and %zu more, which --format=json lists",
                                 finding->notes.count - shown));
            putchar('\n');
            break;
        }
        print_heading(printer, note->span, palette->note, "note", note->message);
        putchar('\n');
        print_excerpt(printer, note->span);
    }
}

static void print_uncompiled(const Printer *printer) {
    EACH (code, printer->report->uncompiled) {
        print_heading(printer, (Span){code->file, code->line, 1}, printer->palette->note, "note",
                      format(printer->arena, "no target compiled the NEON code on lines %u to %u",
                             code->line, code->end_line));
        putchar('\n');
    }
    if (printer->report->settings->lists_uncompiled && printer->report->uncompiled.count == 0) {
        puts("#if skipped no NEON code in the files that were read.");
    }
}

static void print_unread_cause(const Printer *printer, UnreadList cause) {
    Arena *arena = printer->arena;
    Span span = cause.items->span;
    print_heading(printer, span.line ? span : (Span){span.file, 1, 1}, printer->palette->note,
                  "note", unread_reason(arena, cause.items));
    puts(" [unread]");
    StringList others = {0};
    for (size_t index = 1; index < cause.count && index < MOST_UNREAD_PLACES; index++) {
        const Unread *unread = &cause.items[index];
        const char *place = unread_place(arena, unread);
        PUSH(arena, others,
             unread->subject ? format(arena, "%s (%s)", unread->subject, place) : place);
    }
    size_t rest = cause.count - 1 - others.count;
    if (others.count) {
        print_detail(
            printer, "likewise",
            format(arena, "%s%s", strings_join(arena, others, ", "),
                   rest ? format(arena, " and %zu more, which --format=json lists", rest) : ""));
    }
    if (cause.items->remedy) {
        print_detail(printer, "help", cause.items->remedy);
    }
}

static void print_unread(const Printer *printer) {
    UnreadList all = printer->report->verdict.unread;
    size_t next = 0;
    for (size_t shown = 0; next < all.count && shown < MOST_UNREAD_CAUSES; shown++) {
        UnreadList cause = unread_cause_at(all, &all.items[next]);
        print_unread_cause(printer, cause);
        next += cause.count;
    }
    if (next < all.count) {
        printf("--format=json lists the other %s.\n",
               counted(printer->arena, all.count - next, "unread place"));
    }
}

static void print_unchecked(Arena *arena, UncheckedList unchecked) {
    StringList names = {0};
    size_t count = 0;
    EACH (entry, unchecked) {
        if ((entry == unchecked.items || !equal(entry[-1].file, entry->file)) &&
            ++count <= MOST_NAMED_FILES) {
            PUSH(arena, names, shown_path(arena, entry->file));
        }
    }
    if (count > 0) {
        printf("%s could not be checked: %s%s\n", counted(arena, count, "file"),
               strings_join(arena, names, ", "), count > names.count ? ", ..." : "");
    }
}

static size_t count_fixable(FindingList findings) {
    size_t count = 0;
    EACH (finding, findings) {
        bool is_fixable = false;
        EACH (fix, finding->fixes) {
            is_fixable |= fix->is_safe;
        }
        count += is_fixable;
    }
    return count;
}

static const char *dispatch_sentence(Arena *arena, const Report *report) {
    const DispatchMap *dispatch = &report->verdict.dispatch;
    if (!report->settings->policy.baseline) {
        return "";
    }
    EntryCounts counts = dispatch_count(dispatch->entries);
    const char *warning = dispatch->kernels.count && !dispatch->entries.count
                              ? format(arena, " No entry was found to %s above the baseline.",
                                       counted(arena, dispatch->kernels.count, "kernel"))
                              : "";
    return format(arena, " Dispatch: %zu proved, %zu unguarded, %zu unverified.%s",
                  counts.of[ENTRY_PROVED], counts.of[ENTRY_UNGUARDED], counts.of[ENTRY_UNVERIFIED],
                  warning);
}

static void print_summary(Arena *arena, const Report *report) {
    const Verdict *verdict = &report->verdict;
    StringList parts = {0};
    if (report->errors > 0) {
        PUSH(arena, parts, counted(arena, report->errors, "error"));
    }
    if (report->warnings > 0) {
        PUSH(arena, parts, counted(arena, report->warnings, "warning"));
    }
    if (parts.count == 0) {
        PUSH(arena, parts, report->unchecked.count ? "incomplete" : "no findings");
    }
    if (verdict->unread.count > 0) {
        PUSH(arena, parts, format(arena, "%zu unread", verdict->unread.count));
    }
    if (verdict->suppressed > 0) {
        PUSH(arena, parts, format(arena, "%zu suppressed", verdict->suppressed));
    }
    if (verdict->known > 0) {
        PUSH(arena, parts, format(arena, "%zu known", verdict->known));
    }
    StringList checked = {0};
    if (report->calls > 0 || report->instructions == 0) {
        PUSH(arena, checked, counted(arena, report->calls, "call"));
    }
    if (report->instructions > 0) {
        PUSH(arena, checked, counted(arena, report->instructions, "instruction"));
    }
    if (report_no_calls_hint(report) && verdict->unread.count) {
        puts("No NEON call was checked.");
    }
    printf("Checked %s in %s: %s.%s\n", strings_join(arena, checked, " and "),
           counted(arena, report->checked_files, "file"), strings_join(arena, parts, ", "),
           dispatch_sentence(arena, report));
    size_t fixable = count_fixable(verdict->findings);
    if (fixable > 0 && !report->settings->applies_fixes) {
        printf("--fix can mend %s.\n", counted(arena, fixable, "finding"));
    }
    print_unchecked(arena, report->unchecked);
    if (report_no_calls_hint(report) && !verdict->unread.count) {
        puts(report_no_calls_hint(report));
    }
}

void report_text(Arena *arena, const Report *report) {
    const Palette *palette = uses_color(report->settings->color) ? &colors : &no_colors;
    /* The report is UTF-8 whatever the user's locale, and wcwidth must know that. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    EACH (finding, report->verdict.findings) {
        Arena scratch = {0};
        print_finding(&(Printer){&scratch, report, palette}, finding);
        arena_close(&scratch);
    }
    uselocale(previous);
    if (utf8) {
        freelocale(utf8);
    }
    print_uncompiled(&(Printer){arena, report, palette});
    print_unread(&(Printer){arena, report, palette});
    print_summary(arena, report);
}
