/* What `check` prints, and the helpers that its formats share. */
#ifndef NEONCHECK_DRIVER_REPORTS_REPORT_H
#define NEONCHECK_DRIVER_REPORTS_REPORT_H

#include "driver/engine/run.h"
#include "driver/findings/verdict.h"

/* NEON code that #if skipped in every unit. */
typedef struct {
    const char *file;
    unsigned line, end_line;
} Uncompiled;

typedef struct {
    const Settings *settings;
    Sources *sources;
    Verdict verdict;
    UncheckedList unchecked;
    LeftOutList left_out;
    StringList context;          /* libraries that were read for their CPU tests */
    LIST(Uncompiled) uncompiled; /* only with --list-uncompiled */
    size_t units, calls, instructions, errors, warnings;
    size_t checked_files; /* the distinct main files of the units that did not fail */
    bool has_arm_unit;
} Report;

Report report_make(Arena *arena, const Settings *settings, const Run *run, Sources *sources,
                   Verdict verdict);

const char *severity_name(Severity severity);
/* Why a run that checked no call may have done so. NULL if it checked some, or could not check. */
const char *report_no_calls_hint(const Report *report);
/* The top of the Git work tree that holds the project, or else the project's root. */
const char *report_repository(Arena *arena, const Report *report);
/* The message, then the help and the targets of --for, a line each. */
const char *report_full_message(Arena *arena, const Report *report, const Finding *finding);
/* The reason, then the remedy on a line of its own. */
const char *report_unread_message(Arena *arena, const Unread *unread);
/* The span with its columns counted in UTF-16 code units. */
Span report_utf16_span(const Report *report, Span span);

#endif
