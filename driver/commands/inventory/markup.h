/* Users' text as HTML. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INVENTORY_MARKUP_H
#define NEONCHECK_DRIVER_COMMANDS_INVENTORY_MARKUP_H

#include "sema/finding.h"

/* Fit for an element or a quoted attribute, and for a CI log. */
const char *escaped(Arena *arena, const char *text);
/* "file:line", or "package: member". It is not escaped. `member` may be NULL. */
const char *place_label(Arena *arena, Span span, const char *member);

#endif
