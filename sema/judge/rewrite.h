/* Spells GNU vector syntax as a call of an intrinsic. */
#ifndef NEONCHECK_SEMA_JUDGE_REWRITE_H
#define NEONCHECK_SEMA_JUDGE_REWRITE_H

#include "sema/facts.h"

typedef struct {
    const char *intrinsic; /* NULL if no single one does the job */
    Excerpt old;           /* without a source if the code cannot be edited */
    const char *text;
    bool is_safe;
} Rewrite;

Rewrite rewrite_extension(Facts *facts, const Extension *extension);

#endif
