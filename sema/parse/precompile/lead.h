/* Files that open with different headers often come to the same ones before they say anything: a.h
 * and b.h each guard themselves and include core.h. A prefix of core.h then serves both, and its
 * own guard keeps it from being read again. This proves that nothing could tell it came sooner. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_LEAD_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_LEAD_H

#include "sema/parse/precompile/library.h"

/* The headers that units are led to, in order. assert.h counts as one. */
typedef struct {
    StringList lines;
    StringList names; /* of what each line found, as Clang has them */
    Map guarded;      /* by name: how many of the lines it takes to bring in a file with a guard */
    Map words;        /* of all that was read, and of what the flags define macros as */
} Destination;

/* The name that Clang would give a header that it found beside the includer, or NULL for <>. */
const char *name_beside(Arena *arena, const char *includer, const char *include);
/* The line that finds a header from MADE_UP_HOME in the same way. `beside` is NULL for a search. */
const char *destination_line(Arena *arena, const char *include, const char *beside);

/* Whether it is one of the words, or could be pasted from them. */
bool may_spell(Arena *arena, const Map *words, const char *name);

/* `trace` is of the prefix. NULL if the headers could notice what leads to them. */
const Destination *destination_read(Arena *arena, const Trace *trace, StringList lines,
                                    StringList flags, const Library *library);
/* `trace` is of a unit that was parsed after that prefix. */
bool is_led_to(Arena *arena, const Trace *trace, const Destination *destination,
               const Library *library);

#endif
