/* Assembles the asm statements of a C or C++ unit. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_INLINE_H
#define NEONCHECK_SEMA_ASSEMBLY_INLINE_H

#include "sema/assembly/inline_code.h"
#include "sema/assembly/whole.h"
#include "sema/ast/reading.h"

/* Follows the walk. Gives each statement's node its InlineCode. */
void assembly_read_inline(AssemblyReading *reading, Reading *walked);
/* For a statement of a function that the walk did not meet. Its faults are not reported. */
const InlineCode *assembly_read_statement(Arena *arena, const Pass *pass, Decoder *decoder,
                                          AsmStatement *statement);

#endif
