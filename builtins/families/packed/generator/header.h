/* Splits a header of aliases, such as arm_sve.h, into its intrinsics and the text around them. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_PACKED_GENERATOR_HEADER_H
#define NEONCHECK_BUILTINS_FAMILIES_PACKED_GENERATOR_HEADER_H

#include "support/files.h"

typedef struct {
    const char *name, *result, *builtin;
    const char *condition; /* of the #if around it, or "" */
    StringList parameters;
    bool is_overloaded;
} Declaration;

typedef struct {
    const char *prologue, *epilogue;
    LIST(Declaration) declarations;
} HeaderText;

bool header_read(Arena *arena, const Buffer *file, HeaderText *header, const char **error);

#endif
