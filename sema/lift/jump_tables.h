/* Where a computed jump goes. */
#ifndef NEONCHECK_SEMA_LIFT_JUMP_TABLES_H
#define NEONCHECK_SEMA_LIFT_JUMP_TABLES_H

#include "sema/lift/ops.h"

/* The jump goes to target n if `selector` is n * `step`. */
typedef struct {
    LIST(Spot) targets; /* none if they were not found */
    OpId selector;      /* 0 if there is just one */
    uint64_t step;
} JumpTable;

JumpTable jump_table_find(Ops *ops, const ProcedureGraph *graph, uint32_t number);

#endif
