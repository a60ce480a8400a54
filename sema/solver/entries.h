/* The verdict on each place that leads to code above the baseline. */
#ifndef NEONCHECK_SEMA_SOLVER_ENTRIES_H
#define NEONCHECK_SEMA_SOLVER_ENTRIES_H

#include "sema/solver/leads.h"

/* The verdict on one way to an entry. */
typedef struct {
    EntryVerdict verdict;
    const CallNode *node;
    const Link *link; /* NULL for a use */
    const FeatureUse *use;
    Cond reached;
    Harm harm;
    CauseId cause; /* if it is unverified, or proved on an assumption */
} Outcome;

typedef LIST(DispatchEntry) EntryList;

typedef struct {
    EntryList entries;
    Leads leads; /* in the graph's arena */
} Verdicts;

Verdicts entries_judge(CallGraph *graph, Arena *arena);

#endif
