/* The build-time generator: reads Clang's headers into definitions, resolves each to the builtins
 * that it reaches, and writes the registry and the catalog as C. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_NEON_GENERATOR_GENERATOR_H
#define NEONCHECK_BUILTINS_FAMILIES_NEON_GENERATOR_GENERATOR_H

#include "builtins/families/neon/intrinsics.h"
#include "support/text.h"

enum { MOST_PARAMETERS = 6, MOST_BUILTIN_ARGUMENTS = 10 }; /* that any of NEON's has */

/* A BuiltinUse while it is worked out. */
typedef struct {
    const char *builtin;
    int type_code;
    signed char parameters[MOST_BUILTIN_ARGUMENTS];
} HeaderUse;

/* A call in a definition's body. */
typedef struct {
    const char *callee;
    StringList arguments;
} HeaderCall;

/* A function or macro of a header, public or not, as it stands for little-endian targets. */
typedef struct {
    Intrinsic intrinsic;
    const char *place; /* "file:line" */
    StringList parameter_names;
    Parameter parameters[MOST_PARAMETERS]; /* a type is NULL until it is known */
    LIST(HeaderCall) calls;
    LIST(HeaderUse) uses;
    StringList features;
    enum { UNRESOLVED, RESOLVING, RESOLVED } state;
} NeonDefinition;

typedef struct {
    Arena *arena;
    Registry registry;
    LIST(NeonDefinition *) definitions;
    Header headers[HEADER_COUNT];
    const char *error; /* the first one */
} Generator;

/* Returns false, for its caller to pass on. */
bool generator_fail(Generator *generator, const char *place, const char *pattern, ...)
    PRINTF_LIKE(3, 4);

bool read_header(Generator *generator, Header *header, const Buffer *file);
/* These read the first line of a definition, and a line of its body. */
bool read_definition_head(Generator *generator, NeonDefinition *definition, const char *line);
bool read_definition_statement(Generator *generator, NeonDefinition *definition, const char *line);

/* Completes each definition's `intrinsic`, and sorts them by name. */
bool resolve_definitions(Generator *generator);
bool correct_signatures(Generator *generator);

const char *tables_source(const Generator *generator);

#endif
