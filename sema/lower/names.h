/* Keeps the user's names for values, which the rules on loops put in their messages. */
#ifndef NEONCHECK_SEMA_LOWER_NAMES_H
#define NEONCHECK_SEMA_LOWER_NAMES_H

#include "sema/lower/body.h"

/* Follows the lowering of the blocks. It does nothing to a function without vectors. */
void name_values(Lowering *lowering, LLVMValueRef function);

#endif
