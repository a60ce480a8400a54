/* Assembly for Apple's and Microsoft's object formats, respelt for ELF, which is what we read. */
#ifndef NEONCHECK_SEMA_ASSEMBLER_OTHER_FORMATS_H
#define NEONCHECK_SEMA_ASSEMBLER_OTHER_FORMATS_H

#include "sema/assembler/assembler_target.h"

/* Takes one line as LLVM prints it, and adds what stands for it, which may be nothing. */
void respell_for_elf(Text *out, ObjectFormat format, const char *line);

#endif
