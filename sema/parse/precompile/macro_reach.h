/* What an expansion may come to, judged from the bodies of the macros that it can reach. It errs
 * on the side of too much: every definition so far counts, and ## may join any of the tokens. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_MACRO_REACH_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_MACRO_REACH_H

#include "sema/source/lexer.h"
#include "support/list.h"

typedef LIST(Token) TokenList;

/* Start from {arena}, or {arena, base}. The texts must outlive it. */
typedef struct MacroBodies {
    Arena *arena;
    const struct MacroBodies *base; /* those of a precompiled header */
    struct NameNode *names;
    unsigned era, walks;
} MacroBodies;

typedef struct {
    /* Unless it pastes or has a pragma, those that an earlier Reach had may be left out. */
    TokenList tokens;
    bool pastes, has_pragma;
} MacroReach;

/* `definition` starts at the macro's name. */
void macro_bodies_add(MacroBodies *bodies, Lexer definition);
/* Adds the definitions of -D. False if one is written so that we may misread it. */
bool macro_bodies_add_flags(MacroBodies *bodies, StringList flags);
/* The tokens last until the next call with the same `reach`, which starts all zero. */
void macro_reach(MacroBodies *bodies, Lexer use, MacroReach *reach);

#endif
