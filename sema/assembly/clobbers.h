/* Compares what an asm statement changes with what it declares. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_CLOBBERS_H
#define NEONCHECK_SEMA_ASSEMBLY_CLOBBERS_H

#include "sema/assembly/inline_code.h"
#include "sema/lift/stretch.h"

void clobbers_find(Arena *arena, const InlineCode *code, const StretchChanges *changes,
                   const Pass *pass, AssemblyFacts *facts);

#endif
