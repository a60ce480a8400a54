/* LLVM's disassembler, under any set of features. */
#ifndef NEONCHECK_SEMA_DECODE_DISASSEMBLER_H
#define NEONCHECK_SEMA_DECODE_DISASSEMBLER_H

#include "sema/decode/llvm_target.h"
#include "support/map.h"

enum { LONGEST_INSTRUCTION = 128 };

/* In T32, the first halfword of a wide instruction is the upper half, as in `.inst.w`. */
typedef struct {
    InstructionSet set;
    uint32_t bits;
} Word;

typedef struct Disassembler Disassembler;

/* Start from {.arena = arena}. */
typedef struct {
    Arena *arena;
    Map by_features;
    Disassembler *for_everything[SET_COUNT];
    LIST(void *) contexts;
} Disassemblers;

/* One that knows `with`, less `without` and all that builds on those. */
Disassembler *disassembler_for(Disassemblers *all, InstructionSet set, FeatureSet with,
                               FeatureSet without);
/* One that also knows the features that the table lacks. */
Disassembler *disassembler_for_everything(Disassemblers *all, InstructionSet set);
/* For Armv8.1-M with an FPU if `helium` is 0, or else with that much of Helium. */
Disassembler *disassembler_for_m_profile(Disassemblers *all, FeatureSet helium);
void disassemblers_close(Disassemblers *all);

static inline unsigned word_size(Word word) {
    return word.set == SET_T32 && word.bits <= UINT16_MAX ? 2 : 4;
}

/* Writes "add x0, x1, #1". False if the word is no instruction there. */
bool disassemble(Disassembler *disassembler, Word word, char text[LONGEST_INSTRUCTION]);

#endif
