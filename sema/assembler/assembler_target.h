/* What the assembler is told about the target, and what that lets it accept. */
#ifndef NEONCHECK_SEMA_ASSEMBLER_ASSEMBLER_TARGET_H
#define NEONCHECK_SEMA_ASSEMBLER_ASSEMBLER_TARGET_H

#include "builtins/arch/target.h"
#include "sema/decode/llvm_target.h"

typedef enum { FORMAT_ELF, FORMAT_MACH_O, FORMAT_COFF } ObjectFormat;

typedef struct {
    InstructionSet set; /* at the start of the text */
    ObjectFormat format;
    bool is_big_endian;
    const char *system;         /* the triple without its architecture: "-linux-gnu" */
    const char *cpu, *features; /* as LLVM names them */
    FeatureSet available;
    const char *implicit_it; /* the value of -mimplicit-it */
    /* GNU as will assemble it, which takes some text that LLVM does not. */
    bool is_for_gnu;
    bool is_inline; /* in compiled code */
} AssemblerTarget;

/* `flags` are a unit's assembler flags. Thumb is chosen for compiled code, and not for a file. */
AssemblerTarget assembler_target(Arena *arena, const Target *target, StringList flags,
                                 bool is_for_gnu, bool is_inline);
/* The target inside a function with a target attribute or pragma. */
AssemblerTarget assembler_target_in(Arena *arena, AssemblerTarget unit, const Target *target,
                                    FunctionTarget function, StringList pragmas);
/* Adds what a text such as "armv8.2-a+sha3" or "crypto-neon-fp-armv8" may ask for. */
void assembler_target_add(Arena *arena, AssemblerTarget *target, const char *words);
/* The same target with every feature. */
AssemblerTarget assembler_target_widened(Arena *arena, AssemblerTarget target);

/* Whether the platform or the flags keep x18 for themselves. */
bool machine_reserves_x18(const char *triple, StringList flags);

/* The directives that ask for features: ".arch armv8.2-a+dotprod". */
const char *directive_adding(Arena *arena, const Target *target, FeatureSet features);
const char *assembler_triple(Arena *arena, const AssemblerTarget *target);

#endif
