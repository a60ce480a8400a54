/* The text of an expression, for carets and for edits. */
#ifndef NEONCHECK_SEMA_SOURCE_EXCERPT_H
#define NEONCHECK_SEMA_SOURCE_EXCERPT_H

#include "sema/facts.h"

Excerpt excerpt_of(Facts *facts, Node *node);
/* Whether an edit there changes one piece of code only: not a macro's, nor a template's. */
bool is_editable_at(Facts *facts, const Function *function, Place place);
/* Without a source unless both ends are editable. */
Excerpt editable_excerpt(Facts *facts, const Function *function, Node *node);
/* From a call's name to its closing parenthesis, or the use of the macro that holds it. */
Excerpt excerpt_from(Place name);
bool excerpt_holds(Excerpt excerpt, Place place);
const char *excerpt_text(Facts *facts, Excerpt excerpt);
Span excerpt_span(Facts *facts, Excerpt excerpt);

#endif
