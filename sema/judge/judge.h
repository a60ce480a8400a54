/* What a rule is handed: the facts of one pass, and the findings so far. */
#ifndef NEONCHECK_SEMA_JUDGE_JUDGE_H
#define NEONCHECK_SEMA_JUDGE_JUDGE_H

#include "sema/ast/details.h"
#include "sema/facts/assembly.h"
#include "sema/source/macros.h"

typedef struct Judge {
    Arena *arena;
    const Pass *pass;
    const Facts *facts;
    /* These two are NULL for a file of assembly. */
    Macros *macros;
    Reading *reading; /* for report.c */

    /* Shared by the passes over one unit. */
    FindingList *findings;
    Map *reported;

    AssemblyFacts assembly;
    /* For lowered_summaries. NULL where the unit is not lowered, as in a pass as GCC. */
    struct LoweredUnit *lowered;
    struct VectorCode *vector_code; /* see vector_code.h */

    bool is_settled;     /* a rule has found a fault that all others would only echo */
    const char *failure; /* set by the rule that finds the unit unfit to be judged */
} Judge;

#endif
