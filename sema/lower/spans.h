/* From the line tables' places to the tokens that name things. */
#ifndef NEONCHECK_SEMA_LOWER_SPANS_H
#define NEONCHECK_SEMA_LOWER_SPANS_H

#include "sema/lower/module.h"

typedef struct {
    const char *path; /* canonical; NULL if it is not known */
    unsigned line, column;
} Location;

/* Of an instruction, or of a function, which has no column. */
Location ir_location(Module *module, LLVMValueRef value);

/* Finds names in the text. Each token is given once, so that two uses in one macro's arguments or
 * in one table have spans of their own. Start from {module, arena}. */
typedef struct {
    Module *module;
    Arena *arena;
    Map taken;
    const char *start, *resume; /* the last search, and where it ended */
} SpanFinder;

/* Each falls back on the token at the location, which must have a path. `name` is unqualified. */
Span span_of_callee(SpanFinder *finder, Location location, const char *name);
Span span_of_mention(SpanFinder *finder, Location location, const char *name);
/* The first time that the name is written from the location's line on. */
Span span_of_first(Module *module, Location location, const char *name);
/* The member that is accessed there, or NULL. `name` is that of its address in the IR of C++. */
const char *member_named_at(SpanFinder *finder, Location location, const char *name);
/* With its path in the summaries' arena. */
Span definition_span(Module *module, const Definition *definition);
/* Without reading the file. */
Span location_span(Location location);

#endif
