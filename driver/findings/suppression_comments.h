/* Finds the suppression comments in C and C++ text. */
#ifndef NEONCHECK_DRIVER_FINDINGS_SUPPRESSION_COMMENTS_H
#define NEONCHECK_DRIVER_FINDINGS_SUPPRESSION_COMMENTS_H

#include "driver/text/source_text.h"

#define DIRECTIVE_MARK "neoncheck"

enum { WHOLE_FILE = 0 };

/* One for each rule that a comment names, or one for a malformed comment. */
typedef struct {
    const Rule *rule;    /* NULL if it is malformed */
    const char *problem; /* why it is */
    Span span;
    unsigned line; /* the one that it covers, or WHOLE_FILE */
} SuppressionComment;

typedef LIST(SuppressionComment) DirectiveList;

DirectiveList directives_parse(Arena *arena, const SourceText *source);
/* By line number: whether the line starts inside a comment or a literal. */
const bool *lines_continuing(Arena *arena, const SourceText *source);

#endif
