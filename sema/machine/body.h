/* Writes the uses, references and steps of one routine's summary. */
#ifndef NEONCHECK_SEMA_MACHINE_BODY_H
#define NEONCHECK_SEMA_MACHINE_BODY_H

#include "sema/gate/machine_arguments.h"
#include "sema/machine/deeds.h"
#include "sema/machine/machine_code.h"

/* What is known of each routine, by its number. */
typedef struct {
    const char *symbol, *name;
    bool is_wanted;    /* it gets a summary */
    bool is_demanding; /* it may need more than the floor of its callers */
    FeatureSet reach;  /* what it needs, itself or through others */
} Standing;

/* Start from {code, standings, summary}. */
typedef struct {
    const MachineCode *code;
    const Standing *standings;
    FunctionSummary *summary;
} Body;

/* Whether the edge can lead to something that needs more than the floor. */
bool edge_matters(const MachineCode *code, const Standing *standings, const Edge *edge);

/* `scratch` may be the one that holds the deeds. */
void body_write(Body *body, Arena *scratch, const Routine *routine, const Deeds *deeds);
/* Only the first instruction with each need. In the toolchain's code, a test precedes it. */
void body_write_uses(Body *body, const Routine *routine);
/* A call of the routine, under a condition that cannot be read and that `doubt` describes. */
void body_write_doubted_call(Body *body, const Routine *routine, const char *doubt);

#endif
