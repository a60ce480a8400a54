/* Follows the pragmas that leave state behind, which a precompiled header loses or never saw. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_PRAGMAS_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_PRAGMAS_H

#include "sema/parse/precompile/macro_reach.h"
#include "support/map.h"

/* Start from {arena}. */
typedef struct {
    Arena *arena;
    Map depths;        /* of each stack: visibility, pack, one macro's definitions... */
    unsigned pushed;   /* on all of them */
    int warning_depth; /* of the stack of diagnostic pragmas */
    bool sets_warnings;
    bool is_lasting;    /* something was set for good, or we cannot tell */
    bool is_unbalanced; /* the diagnostic stack was popped while empty */
} PragmaState;

/* `text` follows the word `pragma`. */
void pragmas_add_directive(PragmaState *state, Lexer text);
void pragmas_add_expansion(PragmaState *state, const MacroReach *reach);

/* Whether a pragma bears on the code that comes next, other than on its warnings. */
bool pragmas_are_in_force(const PragmaState *state);
/* Whether a precompiled header that ends here keeps all that the pragmas did. */
bool pragmas_are_carried(const PragmaState *state);

#endif
