/* A function's control flow. */
#ifndef NEONCHECK_SEMA_LOWER_BLOCKS_H
#define NEONCHECK_SEMA_LOWER_BLOCKS_H

#include "sema/lower/body.h"

/* Adds the blocks that the entry leads to, with all that they hold. */
void lower_blocks(Lowering *lowering, LLVMValueRef function);

#endif
