/* Code that was met or expected, and not judged. Every report counts and lists it. */
#ifndef NEONCHECK_SEMA_GATE_UNREAD_H
#define NEONCHECK_SEMA_GATE_UNREAD_H

#include "sema/finding.h"

/* The span always has a file; its line is 0 for the whole of one. The reason is a clause without
 * the place, as in "its jump table could not be read". Equal reasons are reported together. */
#define UNREAD_FIELDS(FIELD)                                                                       \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, String, reason)                                                                     \
    FIELD(ONE, MaybeString, remedy)                                                                \
    FIELD(ONE, bool, may_hide_feature) /* under a policy it is then unverified-code */
STORED_STRUCT(Unread, UNREAD_FIELDS)

STORED_LIST(UnreadList, Unread)

#endif
