/* Reads the directives that a file opens with. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_OPENING_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_OPENING_H

#include "sema/gate/unit.h"

/* Its lines are #define, #include, and an #ifdef of a -D flag around some of those. */
typedef struct {
    StringList lines;
    LIST(size_t) ends; /* where the text after each line starts */
} Opening;

/* False if its flags put other text before its own. */
bool takes_prefix(const Unit *unit);
Opening opening_of(Arena *arena, Buffer text, StringList flags);
/* Whether a prefix may end with that many of the lines: after an #include, outside any #ifdef. */
bool may_end_prefix(StringList lines, size_t length);
/* How many lines the two share, up to the last that may end a prefix. A limit of 0 is none. */
size_t shared_length(StringList left, StringList right, size_t limit);
/* The header's name with its opening quote or bracket. NULL if the line is no #include. */
const char *included_by(Arena *arena, const char *line);

typedef struct {
    const char *include; /* as included_by gives it */
    unsigned offset;
    StringList tests;      /* the #if lines since the include before */
    const char *condition; /* the one that it is under, "" if there are several, or NULL */
} LeadInclude;

/* The guard and the #include lines that a file starts with. An #if may stand around some of them,
 * or around MSVC's #pragma warning. */
typedef struct {
    const char *guard; /* its macro, "" for #pragma once, or NULL */
    unsigned start;    /* of what follows the guard */
    LIST(LeadInclude) includes;
} Lead;

Lead lead_of(Arena *arena, Buffer text);
/* Whether it is an #if that one of the -D flags seems to make true. */
bool is_flag_test(const char *line, StringList flags);
bool is_assert_include(const char *include);
bool is_standard_include(const char *include);

#endif
