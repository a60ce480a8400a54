/* Which calls are worth what. No choice here can make a proof wrong: what is not followed is
 * unknown. */
#ifndef NEONCHECK_SEMA_SOLVER_INLINING_H
#define NEONCHECK_SEMA_SOLVER_INLINING_H

#include "sema/solver/frame.h"

typedef enum { CALL_IN_PLACE, CALL_BY_ACTIVATION, CALL_UNREAD } CallMode;

/* What the arguments that a callee reads hold. */
typedef struct {
    bool is_notable, has_notable_pointer, has_private, is_tested;
} Given;

static inline bool symbol_reads(const Symbol *callee, size_t argument) {
    return argument >= 32 || callee->parameters >> argument & 1;
}

/* To a test or a kernel, so that it is worth more work. */
bool is_close(const Solver *solver, const Symbol *symbol);
/* A long function of a built file with loops. A test in it is a small part, inlined among work on
 * data, and is read well enough without unrolling or narrowing all the rest. */
bool is_bulk(const Symbol *symbol);
/* A small function that may return what a test said. */
bool is_query(const Symbol *symbol);
/* A small function near one that asks the system. */
bool is_detection(const Solver *solver, const Symbol *symbol);

/* Whether only CPUs that passed a test in this function, or in one that runs it in place to change
 * an object, get here. */
bool is_under_test(const Frame *frame);
Given weigh_arguments(Frame *frame, const Symbol *callee, Arguments arguments);
CallMode call_mode(Frame *frame, const Symbol *callee, Invocation call, Given given);
/* Whether it gets an activation for each choice of constant arguments. */
bool wants_constants(const Frame *frame, const Symbol *callee, Arguments arguments);

#endif
