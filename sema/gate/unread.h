/* Code that was met or expected, and not judged. Every report counts and lists it. */
#ifndef NEONCHECK_SEMA_GATE_UNREAD_H
#define NEONCHECK_SEMA_GATE_UNREAD_H

#include "sema/gate/summary.h"
#include "support/text.h"

/* The span always has a file; its line is 0 for the whole of one. The reason is a clause without
 * the place, as in "its jump table could not be read". Equal reasons are reported together. */
#define UNREAD_FIELDS(FIELD)                                                                       \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, String, reason)                                                                     \
    FIELD(ONE, MaybeString, remedy)                                                                \
    FIELD(ONE, bool, may_hide_feature)    /* under a policy it is then unverified-code */          \
    FIELD(ONE, MaybeString, subject)      /* the function, if the place does not tell which */     \
    FIELD(ONE, bool, has_entry)           /* under a baseline, the solver tells of it */           \
    FIELD(ONE, bool, is_about_convention) /* only the rule calling-convention misses it */         \
    FIELD(UNSTORED, bool, is_hidden_call) /* see sema/rules/hidden_calls.h */
STORED_STRUCT(Unread, UNREAD_FIELDS)

STORED_LIST(UnreadList, Unread)

/* Adds what the summaries of the unit `file` say could not be read. A function is left out if the
 * list already has a more exact place for its reason. */
void unread_add_functions(Arena *arena, const char *file, SummaryList functions, UnreadList *all);
/* With the subject before it. */
const char *unread_reason(Arena *arena, const Unread *unread);

#endif
