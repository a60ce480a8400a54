/* What the interpreter works out about a body once. */
#ifndef NEONCHECK_SEMA_SOLVER_CODE_H
#define NEONCHECK_SEMA_SOLVER_CODE_H

#include "sema/solver/slice.h"
#include "sema/ssa/graph.h"

enum {
    ROLE_LIVE_OUT = 1, /* it is read after its loop */
    ROLE_COUNTER = 2,  /* a phi that its loop only adds to */
    ROLE_INVOKED = 4,  /* a call with a handler */
    ROLE_TWIN = 8,     /* a comparison that the body makes more than once */
    ROLE_UPDATED = 16  /* the load of a bit-field's word, to store it with a new field */
};

typedef LIST(SsaValue) SsaValueList;

/* A branch or a choice that some worlds cannot take. */
typedef struct {
    SsaValue instruction;
    uint32_t successor; /* NO_BLOCK if it is no branch */
    Worlds excluded;
} Guard;

struct Code {
    const SsaBody *body;
    Graph graph;
    uint8_t *roles;
    SsaValue *twins;        /* the first instruction that computes the same, once it is asked for */
    uint32_t *anchors;      /* the last position in the order at which such a value can change */
    SsaValueList *live_out; /* by the head of a loop */
    uint32_t *members;      /* the slice's number of each of the body's */
    const Value **fixed;    /* of constants and addresses, once they are read */
    uint32_t quantities;    /* a bit for each of the first parameters that is a size or a count */
    LIST(Guard) guards;     /* that have been seen */
    LIST(Region *) cold_tested; /* likewise: what its branches depend on, and is not followed */
};

/* The symbol must have blocks. */
Code *code_of(Slice *slice, Symbol *symbol);
void code_find_twins(Arena *arena, Code *code);

#endif
