/* A source line as a terminal shows it, and the marks that go under a span of it. */
#ifndef NEONCHECK_DRIVER_REPORTS_SNIPPET_H
#define NEONCHECK_DRIVER_REPORTS_SNIPPET_H

#include "driver/text/source_text.h"

typedef struct {
    const char *code;  /* printable, with tabs expanded, and clipped if it is very long */
    const char *marks; /* blanks, then "^~~~" */
} Snippet;

/* `start` and `end` are byte offsets in the line. Character widths follow the thread's locale. */
Snippet snippet_of(Arena *arena, TextSlice line, size_t start, size_t end);

#endif
