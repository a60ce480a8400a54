/* A rule, and what it reports. */
#ifndef NEONCHECK_SEMA_FINDING_H
#define NEONCHECK_SEMA_FINDING_H

#include "builtins/arch/arch.h"

typedef struct Judge Judge;
typedef struct Project Project;
typedef struct Rule Rule;
typedef const Rule *RuleRef;
CODER(RuleRef);

/* `file` is canonical. Lines and columns start at 1, and the end is just past the last byte.
 * Columns count bytes, without a byte-order mark. */
#define SPAN_FIELDS(FIELD)                                                                         \
    FIELD(ONE, MaybeString, file)                                                                  \
    FIELD(ONE, unsigned, line)                                                                     \
    FIELD(ONE, unsigned, column)                                                                   \
    FIELD(ONE, unsigned, end_line)                                                                 \
    FIELD(ONE, unsigned, end_column)
STORED_STRUCT(Span, SPAN_FIELDS)

#define NOTE_FIELDS(FIELD)                                                                         \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, String, message)
STORED_STRUCT(Note, NOTE_FIELDS)

/* Replaces the span, which is empty for an insertion. */
#define EDIT_FIELDS(FIELD)                                                                         \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, String, text)
STORED_STRUCT(Edit, EDIT_FIELDS)

STORED_LIST(EditList, Edit)

#define FIX_FIELDS(FIELD)                                                                          \
    FIELD(ONE, String, title)                                                                      \
    FIELD(ONE, bool, is_safe)          /* it keeps behaviour, so --fix applies it */               \
    FIELD(ONE, EditList, edits)        /* in order, in one file, and apart from each other */      \
    FIELD(UNSTORED, bool, is_disputed) /* another unit compiles that line and does not want it */
STORED_STRUCT(Fix, FIX_FIELDS)

typedef enum { SEVERITY_WARNING, SEVERITY_ERROR } Severity;
STORED_ENUM(Severity, SEVERITY_ERROR)

STORED_LIST(NoteList, Note)

#define FINDING_FIELDS(FIELD)                                                                      \
    FIELD(ONE, RuleRef, rule)                                                                      \
    FIELD(ONE, Severity, severity)                                                                 \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, String, message)                                                                    \
    FIELD(ONE, MaybeString, help)                                                                  \
    FIELD(ONE, MaybeString, function)                                                              \
    FIELD(ONE, MaybeString, intrinsic)                                                             \
    FIELD(ONE, ArchRef, arch) /* whose features these are; NULL only if there are none */          \
    FIELD(ONE, FeatureSet, features)                                                               \
    FIELD(ONE, StringList, targets)                                                                \
    FIELD(ONE, NoteList, notes)                                                                    \
    FIELD(MANY, Fix, fixes)        /* alternatives, best first */                                  \
    FIELD(ONE, MaybeString, cause) /* findings that share one are shown, and known, as one */
STORED_STRUCT(Finding, FINDING_FIELDS)

STORED_LIST(FindingList, Finding)

static inline StringList finding_feature_names(Arena *arena, const Finding *finding) {
    return finding->arch ? feature_names(arena, finding->arch->features, finding->features)
                         : (StringList){0};
}

/* One descriptor for each rule feeds the checker, `explain`, SARIF and the manual. */
struct Rule {
    const char *name;
    Severity severity; /* the usual one */
    bool is_off_by_default;
    const char *summary;
    const char *explanation;
    const char *bad, *good;      /* whole C files; the rule reports the first and not the second */
    const char *example_options; /* what follows `neoncheck FILE` for them, or NULL */
    const char *example_builds;  /* the flags of each build of the file, a line each, or NULL */
    const char *example_config;  /* their .neoncheck.json, or NULL */
    /* A rule reads one unit's facts, or all units' summaries. With neither, the driver reports it.
     */
    void (*check)(Judge *judge);
    void (*check_project)(Project *project);
    unsigned compilers; /* the passes that `check` runs in; 0 for AS_CLANG | AS_GCC */
};

#endif
