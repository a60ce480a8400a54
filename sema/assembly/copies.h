/* What goes wrong once the compiler deletes, moves or copies an asm statement. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_COPIES_H
#define NEONCHECK_SEMA_ASSEMBLY_COPIES_H

#include "sema/assembly/callers.h"
#include "sema/assembly/inline_code.h"

void find_lack_of_volatile(Reading *reading, const InlineCode *code, AssemblyFacts *facts);
/* Whether it has a named label at all, so that its function's callers matter. */
bool find_copied_labels(Callers *callers, const InlineCode *code, AssemblyFacts *facts);

#endif
