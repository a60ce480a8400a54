/* What a precompiled set of standard headers is made of: which of its files bring in which, and
 * which words each has. visibility.h uses it to prove that a unit could not tell the difference. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_LIBRARY_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_LIBRARY_H

#include "sema/parse/precompile/macro_reach.h"
#include "sema/parse/precompile/trace.h"

/* The folder of a made-up source that must find nothing beside itself. */
#define MADE_UP_HOME "/neoncheck-made-up"

typedef LIST(unsigned) FileNumbers;

typedef struct {
    unsigned number;
    FileNumbers includes;
    unsigned readings; /* more than one if it has no guard, and so may give more each time */
} LibraryFile;

typedef struct {
    FileNumbers mentions;
    FileNumbers definitions; /* as a macro */
    Lexer definition;
    bool has_rival_definitions, is_undefined_somewhere;
    FileNumbers into_std, out_of_std; /* by `using ::word` and `using std::word` */
} LibraryWord;

typedef struct {
    LIST(LibraryFile *) files; /* the first stands for the command line */
    Map files_by_name;
    Map words;
    MacroBodies macros;
    const Map *numbers;          /* from macro_remember */
    bool leaves_warnings_pushed; /* as libstdc++ 12 does before C++11 */
} Library;

/* Whether the header, as an #include spells it, is one that may be included in any order. */
bool is_standard_header(const char *name);
/* `trace` is of a parse of #include lines alone. NULL if a flag cannot be read. */
Library *library_read(Arena *arena, const Trace *trace, StringList flags, const Map *numbers);

#endif
