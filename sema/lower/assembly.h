/* An asm statement's uses, and as much of its values and jumps as a CPU test may need. */
#ifndef NEONCHECK_SEMA_LOWER_ASSEMBLY_H
#define NEONCHECK_SEMA_LOWER_ASSEMBLY_H

#include "sema/lower/body.h"

/* It may go on in a new block. */
void lower_asm_statement(Lowering *lowering, LLVMValueRef call);
/* Takes any spelling of the register's name. */
SsaValue lower_system_register(Lowering *lowering, const char *name, SsaType type);
/* For __arm_rsr and its kin, whose records do not tell what the register needs. */
void use_system_register(Lowering *lowering, const char *name, bool is_written);

#endif
