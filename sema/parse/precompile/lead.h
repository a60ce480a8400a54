/* Files that open with different headers often come to the same ones before they say anything: a.h
 * and b.h each guard themselves and include core.h. A prefix of core.h then serves both, and its
 * own guard keeps it from being read again. This proves that nothing could tell it came sooner.
 * The last header may even come after declarations, if neither names anything of the other's. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_LEAD_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_LEAD_H

#include "sema/parse/precompile/vocabulary.h"

/* The headers that units are led to, in order. assert.h counts as one. */
typedef struct {
    StringList lines;
    StringList names;  /* of what each line found, as Clang has them */
    Map guarded;       /* by name: how many of the lines it takes to bring in a file with a guard */
    Map words;         /* of all that was read, and of what the flags define macros as */
    bool heeds_search; /* it matters where on the include path the headers were found */
    bool is_last_enough;    /* the last header itself leads to all the others */
    const Vocabulary *last; /* of the last header, if it may overtake other text; or NULL */
} Destination;

/* The name that Clang would give a header that it found beside the includer, or NULL for <>. */
const char *name_beside(Arena *arena, const char *includer, const char *include);
/* The line that finds a header from MADE_UP_HOME in the same way. `beside` is NULL for a search. */
const char *destination_line(Arena *arena, const char *include, const char *beside);

/* These take a whole parse, and set the stretch's bounds themselves. The first is NULL if the
 * headers could notice what leads to them. */
const Destination *destination_read(Arena *arena, Stretch prefix, StringList lines,
                                    StringList flags);
/* The unit was parsed after that prefix. */
bool is_led_to(Arena *arena, Stretch unit, const Destination *destination, StringList flags);

#endif
