/* What a stretch of a unit declares, and what it may name. Two stretches of which neither names
 * anything of the other's mean the same in either order. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_VOCABULARY_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_VOCABULARY_H

#include "sema/parse/precompile/visibility.h"

/* The events from `first` up to `end`, and the text that was read on their way. */
typedef struct {
    CXTranslationUnit unit;
    const Trace *trace;
    const Event *first, *end;
    const Visibility *visibility; /* at the end of the unit */
    bool is_cpp;
} Stretch;

typedef struct {
    StringList names; /* its macros, its declarations outside classes and functions, its files */
    Map words;  /* of its text and of the macros that it uses, and the files that it includes */
    Map pieces; /* those of the words that it may paste together */
    /* It bears on code that does not name it, as a pragma or an operator does, or it ends inside a
     * declaration. */
    bool is_pervasive;
    /* It must stay behind what came before: it initialises a variable, completes an earlier type
     * or reads a system header. */
    bool is_bound;
} Vocabulary;

Vocabulary vocabulary_of(Arena *arena, const Stretch *stretch);
/* Whether `later` could come before `earlier` and nothing could tell. */
bool may_overtake(Arena *arena, const Vocabulary *later, const Vocabulary *earlier);

/* Whether it is one of the words, or could be pasted from them. */
bool may_spell(Arena *arena, const Map *words, const char *name);

#endif
