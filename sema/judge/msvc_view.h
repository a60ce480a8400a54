/* What MSVC makes of a unit. */
#ifndef NEONCHECK_SEMA_JUDGE_MSVC_VIEW_H
#define NEONCHECK_SEMA_JUDGE_MSVC_VIEW_H

#include "sema/judge/judge.h"

#define DISTINCT_TYPES_MACRO "_ARM64_DISTINCT_NEON_TYPES"

/* Whether each NEON type is a struct of its own, and not the one union of its width. */
bool msvc_has_distinct_types(Judge *judge);
/* Adds the NEON code that the pass did not judge. `has_lost_calls` if it saw no call where Clang's
 * pass saw some. */
void msvc_add_unread(Judge *judge, bool has_lost_calls, UnreadList *unread);

#endif
