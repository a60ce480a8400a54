/* Lifts a function or an asm statement to SSA. Control flow and values depend on each other, so it
 * takes another round whenever the values show where a jump goes. */
#ifndef NEONCHECK_SEMA_LIFT_LIFT_H
#define NEONCHECK_SEMA_LIFT_LIFT_H

#include "sema/lift/registers.h"

/* With a tracer, the ops tell what becomes of each register, and are not meant for the solver. The
 * tracer gives each call its effects. */
typedef struct {
    void *context;
    void (*call)(void *context, RegisterFile *file, Spot callee, bool is_jump);
} RegisterTracer;

/* What one instruction does with the stack. */
typedef struct {
    const Instruction *instruction;
    OpId before, after;  /* the stack pointer */
    OpId address, frame; /* what it accesses, and what it puts in AArch64's x29; or 0 */
} StackStep;

typedef struct {
    Ops ops;
    RegisterFile file;
    LIST(OpId) exits; /* with a tracer, each lists all variables, with 0 for one never written */
    LIST(StackStep) steps; /* with a tracer */
    bool has_guessed;
    LIST(const ImageFunction *) fragments; /* that it lifted in place of their calls */
} Lifted;

/* The plan starts from {arena, graph, listing, entry, end}. `tracer` may be NULL. */
Lifted *lift(RegionPlan *plan, const RegisterTracer *tracer);

/* How many registers a call lists before the arguments in the stack. */
unsigned argument_register_count(const ProcedureGraph *graph, const Abi *abi);

#endif
