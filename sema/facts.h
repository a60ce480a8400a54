/* What the AST of one unit says, in plain data. Rules read this and never call libclang. */
#ifndef NEONCHECK_SEMA_FACTS_H
#define NEONCHECK_SEMA_FACTS_H

#include "sema/finding.h"

typedef struct Call {
    const char *name;
    Span span;
    FeatureSet needs;
    bool is_emitted; /* false in a dead branch, in sizeof and the like */
} Call;

#endif
