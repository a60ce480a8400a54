/* In which worlds each node of a round's graph would run what they lack. */
#ifndef NEONCHECK_SEMA_SOLVER_NEEDS_H
#define NEONCHECK_SEMA_SOLVER_NEEDS_H

#include "sema/solver/solver.h"

typedef struct {
    Cond by_use;   /* an intrinsic or an instruction needs what the world lacks */
    Cond by_flags; /* or the compiler may use it, or code that was not read may */
} Harm;

/* Why a node needs some features: a use, a link or, with neither, its flags. */
typedef struct {
    FeatureSet features;
    bool is_only_flags;
    const FeatureUse *use;
    const Link *link;
} Reason;

/* What a node's callers answer for. */
typedef struct {
    Harm harm;
    FeatureSet used, enabled; /* `enabled` includes `used` */
    FeatureSet own; /* what its own uses need, reported or not, with all that builds up to that */
    bool is_unread;
    LIST(Reason) reasons;
    FeatureSet assured; /* by its function's ceiling, and by all its callers */
} Needs;

/* Where what the round did not follow counts as data. */
typedef enum {
    TRUST_NOWHERE,
    TRUST_CHOICES, /* on the way to a pointer that a test of the CPU chooses */
    TRUST_EVERYWHERE
} Trust;

typedef struct {
    Solver *solver;
    Arena *arena;
    Trust trust;
    LIST(CallNode *) nodes;
    Needs *needs;            /* by the nodes' numbers */
    FeatureSet *ever_tested; /* by the functions' numbers: what some caller proves */
} CallGraph;

/* Also sets each function's `excess`, `reach` and `is_entered`, and each link's `is_passed_up`. */
void needs_solve(CallGraph *graph);

/* When the node is entered and `when` holds in it. */
Cond reach_within(const CallNode *node, const Cond *when);
/* What the tests within the node prove where `when` holds. */
FeatureSet proved_within(const CallGraph *graph, const CallNode *node, const Cond *when);
Harm harm_when(const Harm *harm, const Cond *when);
/* The worlds that surely get there. */
Worlds sure_worlds(const CallGraph *graph, const Cond *cond);
/* Whether its callers answer for all that it does. */
bool is_kernel(const CallNode *node);

/* A cap for the link: in doubt in the spared worlds, and never there unless they are `kept`. */
Cond doubt_of_pointer(const CallGraph *graph, const Link *link, Worlds spared, Worlds kept);

#endif
