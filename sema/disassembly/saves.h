/* Whether a function of AArch64's saves the registers that it must keep, from its words alone. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_SAVES_H
#define NEONCHECK_SEMA_DISASSEMBLY_SAVES_H

#include "sema/formats/image.h"

/* True if it stores each callee-saved register that it may write on its stack, as compiled code
 * does, and either has an unwinding entry or leaves the stack pointer alone. */
bool saves_as_compiled(const Image *image, const ImageFunction *function);

#endif
