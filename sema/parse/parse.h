/* Parses a unit against our stand-in headers, as often as it takes to get a faithful AST. */
#ifndef NEONCHECK_SEMA_PARSE_PARSE_H
#define NEONCHECK_SEMA_PARSE_PARSE_H

#include "sema/facts.h"
#include "sema/parse/scan.h"

/* Start from {index}. */
typedef struct {
    CXIndex index;
    Scanner scanner;
} Parser;

/* Starts from facts with an arena and a pass, and fills their places, files and diagnostics.
 * False if libclang could not run. */
bool parse_unit(Parser *parser, Facts *facts);
void parse_close(Facts *facts);

#endif
