/* Which features a project may use, and where. */
#ifndef NEONCHECK_SEMA_POLICY_H
#define NEONCHECK_SEMA_POLICY_H

#include "sema/finding.h"

/* Code that the project dispatches at run time. With both kinds of pattern, both must match. */
typedef struct {
    StringList paths; /* relative to the policy's root */
    StringList functions;
    FeatureSet features;
    const char *reason;
    Span span; /* in the configuration file */
} Allowance;

typedef struct {
    const char *root;
    const char *baseline; /* NULL for none */
    FeatureSet denied;
    LIST(Allowance) allowances;
} Policy;

#endif
