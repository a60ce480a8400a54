/* What the preprocessor did in one parse, in order. libclang's record has the inclusions,
 * definitions and outermost expansions. The #undef and #pragma lines come from the text. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_TRACE_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_TRACE_H

#include "sema/source/lexer.h"
#include "support/list.h"
#include "support/map.h"

#include <clang-c/Index.h>

/* One time that a file was entered. */
typedef struct Visit {
    CXFile file;
    const char *name; /* as Clang has it */
    const char *bytes;
    size_t size;
    const struct Visit *parent; /* NULL for the main file and for those of the command line */
    bool is_asked;              /* for a part only, by a __need_ macro, as stddef.h may be */
    bool is_system;             /* as of its latest event */
} Visit;

typedef enum {
    EVENT_INCLUDE,
    EVENT_RESUME, /* after each EVENT_INCLUDE, and whatever the included file did */
    EVENT_DEFINE,
    EVENT_UNDEF,
    EVENT_EXPAND, /* or a test by #ifdef or `defined`, if the macro is defined */
    EVENT_PRAGMA
} EventKind;

typedef struct {
    EventKind kind;
    const Visit *visit; /* NULL for the command line and the predefined macros */
    unsigned offset;
    Lexer text; /* from the macro's name, or after `pragma`, to the end of the line or the call */
    CXCursor cursor;      /* of a definition or an inclusion */
    const char *included; /* the name of the file that was found */
    const Visit *entered; /* NULL if a guard kept it out */
    bool is_asking;       /* see Visit */
} Event;

typedef struct {
    LIST(Event) events;
    LIST(Visit *) visits; /* the main file first */
    bool is_doubtful;     /* some text is written so that we may read it otherwise than Clang */
} Trace;

/* Remembers the directives of each text between units. An all-zero Tracer is ready for use. */
typedef struct {
    Arena arena;
    Map texts;
} Tracer;

/* It leaves out what a precompiled header holds. */
Trace trace_read(Tracer *tracer, Arena *arena, CXTranslationUnit unit);

#endif
