/* Whether the types and constants that a fix relies on are the same in every build of the code.
 * Each is traced through its declarations, typedefs and macros to the compiler's own header. */
#ifndef NEONCHECK_SEMA_AST_MEANING_H
#define NEONCHECK_SEMA_AST_MEANING_H

#include "sema/ast/reading.h"

/* The types of the node and of its operands. */
bool has_fixed_types(Reading *reading, Node *node);
/* The type to which the code around the node converts it. */
bool has_fixed_destination(Reading *reading, Node *node);
/* Whether a word at `site` is no macro, or one that stands for the same in every build. */
bool has_fixed_meaning(Reading *reading, Place site, Token word);

#endif
