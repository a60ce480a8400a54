/* The values of one run of a function, and how each instruction changes them. The run knows a few
 * inputs and the vector's length. All other numbers are linear forms, and data is opaque. */
#ifndef NEONCHECK_SEMA_LOOPS_STATE_H
#define NEONCHECK_SEMA_LOOPS_STATE_H

#include "sema/loops/code.h"
#include "sema/loops/linear.h"

enum { SEGMENT_BYTES = 16, PATTERN_ALL = 31 };

typedef enum {
    PREDICATE_UNKNOWN,
    PREDICATE_PREFIX, /* the lanes in its first bytes are on */
    PREDICATE_DATA,   /* a comparison of vectors */
} PredicateKind;

typedef struct {
    PredicateKind kind;
    SsaValue maker;
    int64_t active; /* of a prefix, the bytes; else a number that tells comparisons apart */
    bool is_inverse;
} Predicate;

typedef struct {
    Linear form;
    SsaValue root;   /* of a pointer: the value that it was first derived from */
    SsaValue object; /* likewise the innermost variable or member, or 0 */
    bool is_data;    /* it depends on what a loop reads */
    bool is_truth;   /* it is 0 or 1 */
    Predicate predicate;
    const void *mark; /* an observer's, which copies of the value keep */
} Cell;

typedef struct {
    uint64_t symbol;
    Linear form;
} Binding;

typedef LIST(Binding) BindingList;

typedef struct {
    SsaValue value, root, object;
    Linear address;
    int64_t size;    /* 0 if it is not known what is done there, as in a call */
    int64_t element; /* in bytes */
    bool is_store;
    SsaValue counter; /* the maker of its predicate, if that counts; else 0 */
    unsigned turn;    /* of the loop that the run is about, from 1; 0 after that loop */
} MemoryAccess;

typedef struct {
    Linear address, form;
    bool is_whole; /* a call may have changed anything with these terms */
} Stored;

typedef struct {
    Arena *arena; /* for all that follows */
    const LoopCode *code;
    int64_t vector_bytes;
    Cell *cells; /* by value */
    BindingList bindings;
    LIST(Stored) memory;
    uint64_t unknowns;
    bool records;
    unsigned turn;
    bool has_partial_turn; /* a predicate that counts had lanes off in one */
    LIST(MemoryAccess) accesses;
} LoopState;

LoopState state_open(Arena *arena, const LoopCode *code);
void state_reset(LoopState *state, BindingList bindings, int64_t vector_bytes);
/* For any instruction but a phi or a terminator. */
void state_evaluate(LoopState *state, SsaValue value);
/* The form, or a number if it is a symbol that is bound, or such a symbol's opposite. */
Linear state_resolved(const LoopState *state, Linear form);
/* From now on, the undecided truth value has that outcome. */
void state_assume(LoopState *state, Linear truth, bool outcome);

/* Whether it has a lane on for each element that is left. */
static inline bool is_counting(const LoopCode *code, Predicate predicate) {
    Action maker = action_at(code, predicate.maker);
    return maker == DOES_SET_WHILE || maker == DOES_SET_THROUGH || maker == DOES_SET_FIRST;
}

static inline bool is_full(const LoopState *state, Predicate predicate) {
    return predicate.kind == PREDICATE_PREFIX && !predicate.is_inverse &&
           predicate.active == state->vector_bytes;
}

#endif
