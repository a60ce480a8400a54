/* LLVM's assembler, run on a text in memory. */
#ifndef NEONCHECK_SEMA_ASSEMBLER_ASSEMBLER_H
#define NEONCHECK_SEMA_ASSEMBLER_ASSEMBLER_H

#include "sema/assembler/assembler_target.h"

typedef struct {
    const char *message;
    /* The faulty line with its macro arguments filled in, then each macro call that led to it. It
     * is empty for a fault that has no place. */
    StringList lines;
} Complaint;

typedef struct {
    char *bytes; /* terminated; statements that were refused are left out */
    size_t size;
    LIST(Complaint) complaints;
} AssemblerOutput;

typedef enum {
    OUTPUT_OBJECT,
    OUTPUT_TEXT /* plain assembly, with macros and conditions resolved */
} OutputKind;

AssemblerOutput assembler_run(Arena *arena, const AssemblerTarget *target, const char *text,
                              OutputKind kind);

#endif
