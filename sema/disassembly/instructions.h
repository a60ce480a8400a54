/* The instructions of one function of an image. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_INSTRUCTIONS_H
#define NEONCHECK_SEMA_DISASSEMBLY_INSTRUCTIONS_H

#include "sema/decode/decoder.h"
#include "sema/disassembly/abi.h"
#include "sema/disassembly/words.h"

typedef struct {
    uint64_t address;
    const Decoded *decoded;
    const Relocation *relocation; /* or NULL */
    bool is_conditional;          /* by its own condition or by an IT block */
    bool is_in_it_block;
    uint8_t it_condition; /* there, the condition as it is encoded */
    bool is_label;        /* the lifter has found a branch to it */
    bool is_skimmed;      /* its text names other operands than it does */
    uint32_t mention;     /* in a Listing: one more than the index of its mention, or 0 */
    uint32_t bits;        /* of a skimmed one */
    const ImageSection *section;
    int64_t distance; /* what was taken out of its offset before it was decoded */
} Instruction;

typedef LIST(Instruction) InstructionList;

/* Replaces the list's items, so that one list can serve every function. Data is left out, unless
 * execution runs into it, as with `.word 0x4e829420` among instructions. Where there are no
 * mapping symbols, all is taken as code. */
void instructions_read(Arena *arena, Decoder *decoder, const Image *image,
                       const ImageFunction *function, InstructionList *list);

/* Likewise, but much faster on a large file: instructions that run on any CPU and lead nowhere are
 * skimmed. */
void instructions_skim(Arena *arena, Decoder *decoder, const Image *image,
                       const ImageFunction *function, InstructionList *list);
void instruction_unskim(Decoder *decoder, Instruction *instruction);

typedef struct {
    uint32_t general;
    uint64_t vector;
} WrittenCells;

/* As in Operands. It unskims the instruction only if it must. */
WrittenCells instruction_writes(Decoder *decoder, Instruction *instruction);

/* Completes one that has only its address and its section, as it is outside an IT block. */
void instruction_decode(Decoder *decoder, const Image *image, Word word, Instruction *instruction);
/* What assemblers and linkers fill gaps with. */
bool is_padding(const Decoded *decoded);
/* The list's count if none is at that address. */
size_t instruction_index(InstructionList list, uint64_t address);

/* The address that a relative instruction names, before any relocation. */
uint64_t instruction_target(const Instruction *instruction);
/* Whether the next instruction may be run after it. True after a call. */
bool instruction_falls_through(const Instruction *instruction);

/* The features that a function's instructions have no choice about. An instruction with
 * alternatives takes the one nearest to these: SVE's mean SME beside smstart. */
FeatureSet instructions_certain_features(InstructionList list);

#endif
