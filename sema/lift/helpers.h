/* Hand-written helpers may have conventions of their own. This is a quick look at how one departs
 * from the platform's, which needs no lifting. */
#ifndef NEONCHECK_SEMA_LIFT_HELPERS_H
#define NEONCHECK_SEMA_LIFT_HELPERS_H

#include "sema/lift/call_graph.h"

typedef struct {
    WrittenCells written;
    WrittenCells stored; /* through the stack pointer */
    bool stores_on_stack;
} RegisterSaves;

/* The instructions are skimmed ones. */
RegisterSaves register_saves_in(Decoder *decoder, const Abi *abi, InstructionList instructions);

/* The callee-saved general registers that a call of it may change. */
uint32_t helper_changes(ProcedureGraph *graph, Procedure *callee);
/* Whether it may write to the frame of that caller, without being given its address. */
bool helper_shares_frame(ProcedureGraph *graph, Procedure *callee, const Procedure *caller);

#endif
