/* What the entries that failed in a round may depend on, and it did not follow. */
#ifndef NEONCHECK_SEMA_SOLVER_LEADS_H
#define NEONCHECK_SEMA_SOLVER_LEADS_H

#include "sema/solver/needs.h"

/* A way to an entry that was not proved. */
typedef struct {
    const CallNode *node;
    const Link *link; /* NULL for a use */
    Cond harm;
    bool is_error;
} Failure;

typedef LIST(Failure) FailureList;
typedef LIST(Region *) RegionList;

typedef struct {
    RegionList causes;    /* that their conditions name */
    RegionList tested;    /* by the branches near them */
    RegionList stored_in; /* where the addresses of their kernels went */
    bool has_failures;
    bool has_doubts; /* some failure is not certain */
    bool is_hopeful; /* reading the code near some failure more closely may change its verdict */
    bool needs_data; /* some failure may turn on data, and not only on a test that was missed */
    const Worlds *failing; /* by unit: those in which a built file has an error */
} Leads;

/* They are in the graph's arena. */
Leads leads_find(const CallGraph *graph, FailureList failures);
/* Whether its file has an error for the same CPUs, and no test is near it. */
bool failure_is_secondary(const CallGraph *graph, const Leads *leads, const Failure *failure);

#endif
