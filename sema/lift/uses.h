/* The features that an instruction needs where it runs. */
#ifndef NEONCHECK_SEMA_LIFT_USES_H
#define NEONCHECK_SEMA_LIFT_USES_H

#include "sema/disassembly/instructions.h"
#include "sema/lift/machine_code.h"

typedef enum { STREAMING_UNKNOWN, STREAMING_OFF, STREAMING_ON } StreamingMode;

/* SVE's instructions need SME in streaming mode and SVE outside it, and most of NEON's need more
 * there. */
Need need_in_mode(const Decoded *decoded, StreamingMode mode);
/* `given` helps to choose among the alternatives. */
FeatureUse instruction_use(const MachineCode *code, const Image *image,
                           const Instruction *instruction, const Need *need, FeatureSet given);

#endif
