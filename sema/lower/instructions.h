/* The instructions inside a block. */
#ifndef NEONCHECK_SEMA_LOWER_INSTRUCTIONS_H
#define NEONCHECK_SEMA_LOWER_INSTRUCTIONS_H

#include "sema/lower/body.h"

/* Takes any but a phi or a terminator. It may go on in a new block. */
void lower_instruction(Lowering *lowering, LLVMValueRef instruction);

#endif
