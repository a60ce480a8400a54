/* GNU as still takes the spellings of 32-bit instructions from before Arm unified its syntax. */
#ifndef NEONCHECK_SEMA_ASSEMBLER_DIVIDED_H
#define NEONCHECK_SEMA_ASSEMBLER_DIVIDED_H

#include "sema/assembler/statements.h"

/* The statement's text as LLVM takes it: `ldrneb` is `ldrbne`, and `ldrd r2, [r0]` names r3 too. */
const char *in_unified_syntax(Arena *arena, const Statement *statement);

#endif
