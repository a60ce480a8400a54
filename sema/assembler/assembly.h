/* Assembles a script, and tells which statement each fault and each instruction comes from. */
#ifndef NEONCHECK_SEMA_ASSEMBLER_ASSEMBLY_H
#define NEONCHECK_SEMA_ASSEMBLER_ASSEMBLY_H

#include "sema/assembler/marks.h"
#include "sema/disassembly/instructions.h"

/* Something that the assembler refuses. */
typedef struct {
    StatementOrigin origin;
    const char *message, *text;
    /* Set if a feature is all that it lacks. With a need that `available` meets, a directive took
     * the feature away. */
    const Need *need;
    FeatureSet available;
} Rejection;

typedef struct {
    Image image; /* of all that some target could assemble */
    MarkList marks;
    LIST(Rejection) refusals;
    /* What LLVM refuses and the real assembler may well take. The image lacks it. */
    LIST(Rejection) doubts;
    bool is_foreign; /* most of its statements mean nothing in this instruction set */
} Assembly;

/* The assembly points into the script. */
Assembly assemble(Arena *arena, Decoder *decoder, const Script *written);

#endif
