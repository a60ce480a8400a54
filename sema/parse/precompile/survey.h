/* Estimates what an #include brings in, from the text alone and as if every #if were true. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_SURVEY_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_SURVEY_H

#include "sema/parse/stand_ins/scan.h"

typedef struct Surveyed {
    const char *path; /* NULL for a header that is not the project's */
    const char *name;
    bool is_standard, configures_libc;
    size_t tokens;
    LIST(struct Surveyed *) includes;
    unsigned reached_in;
} Surveyed;

/* Start from {scanner, arena, flags}. */
typedef struct {
    Scanner *scanner;
    Arena *arena;
    StringList flags;
    Map files, includes;
    unsigned tallies;
} IncludeSurvey;

/* What some files come to. It can be added to until the next is started. */
typedef struct {
    size_t tokens;
    LIST(Surveyed *) standard_headers;
    bool configures_libc;
} Extent;

/* NULL if there is no such file. */
Surveyed *survey_file(IncludeSurvey *survey, const char *path);
/* Along the include path alone. */
Surveyed *survey_search(IncludeSurvey *survey, const char *name);
/* `include` has its opening quote or bracket. */
Surveyed *survey_include(IncludeSurvey *survey, const char *folder, const char *include);

Extent extent_start(IncludeSurvey *survey);
void extent_add(IncludeSurvey *survey, Extent *extent, Surveyed *file);
/* Of the latest extent. */
bool extent_has(const IncludeSurvey *survey, const Surveyed *file);

#endif
