/* Puts variables into SSA form, after Braun and others (2013): a phi is made where a value is asked
 * for. Blocks must be filled in the region's order. Registers go through this, and then slots. */
#ifndef NEONCHECK_SEMA_LIFT_VARIABLES_H
#define NEONCHECK_SEMA_LIFT_VARIABLES_H

#include "sema/lift/ops.h"

typedef struct {
    Ops *ops;
    size_t count;
    OpId *initial; /* by variable; without it, each starts as a parameter */
    OpId *values;  /* by block and variable; NO_OP until it is written or asked for there */
    LIST(OpId) open_phis;
} SsaVariables;

SsaVariables variables_open(Ops *ops, size_t count, OpId *initial);
/* As it is at the end of what the block holds so far. */
OpId variable_read(SsaVariables *variables, uint32_t block, size_t variable);
void variable_write(SsaVariables *variables, uint32_t block, size_t variable, OpId value);
/* Gives the phis their operands, once all blocks are filled. */
void variables_close(SsaVariables *variables);

#endif
