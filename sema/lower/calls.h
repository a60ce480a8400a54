/* Calls of functions, of the families' intrinsics and of LLVM's. */
#ifndef NEONCHECK_SEMA_LOWER_CALLS_H
#define NEONCHECK_SEMA_LOWER_CALLS_H

#include "sema/lower/body.h"

/* Returns the SSA_CALL, or 0 if it became something else. */
SsaValue lower_call_site(Lowering *lowering, LLVMValueRef call);

#endif
