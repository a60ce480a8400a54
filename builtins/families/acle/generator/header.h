/* Reads the functions and macros of arm_acle.h, with the #if conditions around them. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_ACLE_GENERATOR_HEADER_H
#define NEONCHECK_BUILTINS_FAMILIES_ACLE_GENERATOR_HEADER_H

#include "support/files.h"

typedef struct {
    const char *name;
    const char *result; /* NULL for a macro */
    StringList parameters;
    const char *condition, *features;
    StringList callees; /* the reserved names in its body */
} AcleDefinition;

typedef LIST(AcleDefinition) AcleDefinitionList;

AcleDefinitionList definitions_read(Arena *arena, const Buffer *file);

#endif
