/* A unit that is parsed after a library sees all its headers from the first line on. This proves
 * that it made no use of that: it took nothing from a header before it would have included it, and
 * did nothing beforehand that the header could have noticed. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_VISIBILITY_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_VISIBILITY_H

#include "sema/parse/precompile/library.h"

#include <limits.h>

/* An epoch ends at each #include that reveals some of the library. */
#define NEVER UINT_MAX

/* Start from {arena, library, base, flags}. */
typedef struct Visibility {
    Arena *arena;
    const Library *library;
    const struct Visibility *base; /* where a prefix left off, or NULL */
    StringList flags;              /* the -D and -U that the unit adds to what is precompiled */
    unsigned *epochs;              /* in which each of the library's files is revealed, or NEVER */
    LIST(bool) is_of_cpp;          /* by epoch: whether a header of C++ began it */
    Map stretches;                 /* of the unit's own files */
    bool *is_tainted;              /* by file: the unit has defined or undefined one of its words */
    unsigned *reread_in;           /* by file: the latest epoch that would have read it */
    Map touched;                   /* the names that it has defined or undefined */
    Map reflagged; /* those that its flags, or a prefix's, set otherwise than the library's */
    MacroBodies macros;
} Visibility;

/* Follows the preprocessor. False if the unit must be parsed without the library. */
bool visibility_read(Visibility *visibility, const Trace *trace);
/* A base for the units that go on from a prefix. It outlives the prefix's parse. */
const Visibility *visibility_keep(Arena *arena, const Visibility *visibility, const Trace *trace);

unsigned last_epoch(const Visibility *visibility);
/* For a place in the unit's own files. In a file that is read twice, that of the first time. */
unsigned epoch_at(const Visibility *visibility, CXFile file, unsigned offset);
/* When the first of those files is revealed. */
unsigned first_epoch_of(const Visibility *visibility, FileNumbers files);
/* Whether the library, the prefix or the unit defines or undefines it anywhere. */
bool is_set_by_text(const Visibility *visibility, Token name);
/* Whether it is a macro of headers that the unit never includes. Takes a Visibility. */
bool is_hidden_macro(const void *visibility, const char *name);

#endif
