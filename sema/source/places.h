/* Turns libclang's locations into spans in the user's files. */
#ifndef NEONCHECK_SEMA_SOURCE_PLACES_H
#define NEONCHECK_SEMA_SOURCE_PLACES_H

#include "sema/finding.h"
#include "sema/source/lexer.h"
#include "support/files.h"
#include "support/map.h"

#include <clang-c/Index.h>

/* A file as Clang read it. */
typedef struct {
    CXFile handle;
    const char *path;
    const char *bytes;
    size_t size;
    LIST(unsigned) line_starts; /* filled on first use */
} Source;

/* A byte of a file. Code from a macro's body is where the macro was used. */
typedef struct {
    Source *source; /* NULL for what no file holds */
    unsigned offset;
} Place;

typedef struct {
    Source *source; /* NULL if the text cannot be told */
    unsigned start, end;
} Excerpt;

/* Start from {arena, unit, directory}. */
typedef struct Places {
    Arena *arena;
    CXTranslationUnit unit;
    const char *directory;
    BufferList known; /* contents that libclang would be slow to find in a precompiled header */
    Map paths, sources;
} Places;

/* The canonical path of a file as Clang names it. */
const char *places_path(Places *places, const char *name);
Source *places_source(Places *places, CXFile file);
Place place_at(Places *places, CXSourceLocation location);
Lexer place_lexer(Place place);
/* Empty if the place is in no file. */
Token place_token(Place place);
unsigned place_line(Places *places, Place place);

Span span_between(Places *places, Source *source, size_t start, size_t end);
Span span_of_token(Places *places, Place place);
/* The token at the cursor's location: a declaration's name, or the start of an expression. */
Span place_of_name(Places *places, CXCursor cursor);

#endif
