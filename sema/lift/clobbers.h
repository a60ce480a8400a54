/* What some code leaves in each register, read from its SSA form. Each function is summarised
 * once, and its callers use that, so that helpers may have conventions of their own. */
#ifndef NEONCHECK_SEMA_LIFT_CLOBBERS_H
#define NEONCHECK_SEMA_LIFT_CLOBBERS_H

#include "sema/lift/lift.h"

typedef enum {
    FATE_KEPT,
    FATE_COPIED,  /* it has what `source` had, plus `offset` */
    FATE_UNSURE,  /* it was saved, and may have been restored */
    FATE_FETCHED, /* it may have what a caller saved */
    FATE_CHANGED
} FateKind;

typedef struct {
    uint8_t kind, source;
    bool is_stashed; /* its first value is stored where a caller may find it */
    int32_t offset;
    const Instruction *cause; /* the first change on the way to an exit */
} RegisterFate;

typedef enum { UNFOLLOWED_NOTHING, UNFOLLOWED_MEMORY, UNFOLLOWED_JUMP } Unfollowed;

typedef struct {
    RegisterFate of[VARIABLE_COUNT];
    bool has_exit;
    bool returns_streaming; /* it turns streaming mode on, and some path leaves it so */
    Unfollowed unfollowed;
} RegisterFates;

/* Start from {graph}. */
typedef struct {
    ProcedureGraph *graph;
    Map known; /* by procedure */
    unsigned depth;
} FateFinder;

/* Sees the ops of the function before they are freed. */
typedef struct {
    void *context;
    void (*inspect)(void *context, const Lifted *lifted);
} LiftInspector;

/* The exits are its returns and its jumps to other functions. `inspector` may be NULL. */
const RegisterFates *fates_of_procedure(FateFinder *finder, Procedure *procedure,
                                        const LiftInspector *inspector);
/* For an asm statement, which runs from `start` to `end`. A jump out of it is an exit too. What
 * a function that it calls changes is not known, for that may have its own convention. */
RegisterFates fates_of_statement(ProcedureGraph *graph, const Image *image, Spot start,
                                 uint64_t end);

bool is_callee_saved(const Abi *abi, unsigned variable);

/* The instruction that leaves it changed, or NULL. */
static inline const Instruction *fate_change(const RegisterFate *fate) {
    return fate->kind == FATE_KEPT || fate->kind == FATE_UNSURE ? NULL : fate->cause;
}

#endif
