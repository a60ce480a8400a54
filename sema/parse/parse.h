/* Parses a unit against our stand-in headers, as often as it takes to get a faithful AST. */
#ifndef NEONCHECK_SEMA_PARSE_PARSE_H
#define NEONCHECK_SEMA_PARSE_PARSE_H

#include "sema/parse/precompile/hoisting.h"
#include "sema/parse/precompile/plan.h"
#include "sema/parse/stand_ins/vendored.h"

/* Start from {index}. */
typedef struct {
    CXIndex index;
    Outlook outlook;
    Scanner scanner;
    Tracer tracer;
    VendoredCopies copies;
    HeaderPlan plan;
    Hoists hoists;
    Arena arena;
    Map whole_stand_ins;
} Parser;

void parser_close(Parser *parser);

void parser_expect(Parser *parser, Outlook outlook);
/* The precompiled library for the pass, or NULL. */
const Prefix *parser_library(Parser *parser, Arena *arena, const Pass *pass);

/* False if libclang could not run, or if it has complaints and the pass has or is a prefix. */
bool parse_unit(Parser *parser, Parsed *parsed);
void parse_close(Parsed *parsed);

#endif
