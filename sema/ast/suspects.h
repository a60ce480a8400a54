/* What the rules on loops and lanes ask of the AST: whether they need the IR at all, and where its
 * lines and columns lie. */
#ifndef NEONCHECK_SEMA_AST_SUSPECTS_H
#define NEONCHECK_SEMA_AST_SUSPECTS_H

#include "sema/facts/facts.h"

typedef struct Reading Reading;

/* Whether some call is one that such a rule could report: an access in a loop, a predicate, a sum
 * of narrow lanes, or work whose result is not handed straight on. */
bool has_suspect_calls(Reading *reading);

bool is_users_file(Reading *reading, const char *path);
/* Without a source if the file has no such place, as after #line. */
Place place_in_file(Reading *reading, const char *path, unsigned line, unsigned column);
/* Whether the result of the call at that place is dropped on purpose, or goes to a variable that is
 * named in text which this build does not compile. */
bool may_be_used_elsewhere(Reading *reading, Place place);

#endif
