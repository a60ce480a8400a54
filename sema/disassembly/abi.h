/* What ELF and the calling convention lay down for each of Arm's architectures. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_ABI_H
#define NEONCHECK_SEMA_DISASSEMBLY_ABI_H

#include "sema/decode/llvm_target.h"
#include "sema/formats/image.h"

typedef struct {
    ArchId arch;
    InstructionSet set, odd_set; /* that an even and an odd address of code stand for */
    unsigned word_size, code_unit;
    uint64_t address_mask;
    FeatureSet universal;

    bool has_addends; /* or else the relocated bytes hold them */
    unsigned absolute_relocation, resolver_relocation, copy_relocation;

    /* Registers, with a bit for each general one or for each cell of the vectors. */
    char register_letter;
    uint32_t kept_general; /* by a callee, with the stack pointer */
    uint64_t kept_vectors;
    uint32_t untouched;    /* what else a call is taken to leave alone */
    uint32_t no_arguments; /* those in which C passes nothing, and that a helper may */
} Abi;

extern const Abi aarch64_abi, arm32_abi;

static inline const Abi *abi_of(const Image *image) {
    return image->word_size == aarch64_abi.word_size ? &aarch64_abi : &arm32_abi;
}

/* The instruction set of code, by whether it is marked as Thumb. */
static inline InstructionSet set_at(const Image *image, bool is_thumb) {
    return is_thumb ? abi_of(image)->odd_set : abi_of(image)->set;
}

#endif
