/* What a relocation makes of its symbol's address. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_RELOCATIONS_H
#define NEONCHECK_SEMA_DISASSEMBLY_RELOCATIONS_H

#include "sema/disassembly/abi.h"

typedef struct {
    bool is_slot;     /* it leads to the symbol's slot in the global offset table */
    bool is_distance; /* from the relocated place */
    bool is_thread_local, is_distance_to_slot;
    bool is_thread_resolver; /* the loader puts a function of its own there */
} RelocationUse;

static inline RelocationUse relocation_use(const Image *image, const Relocation *relocation) {
    unsigned type = relocation->type;
    bool is_thread_local = relocation->symbol && relocation->symbol->type == STT_TLS;
    if (abi_of(image)->set == SET_A64) {
        return (RelocationUse){
            type >= R_AARCH64_GOT_LD_PREL19 && type <= R_AARCH64_LD64_GOTPAGE_LO15,
            type >= R_AARCH64_PREL64 && type <= R_AARCH64_PREL16,
            is_thread_local || (type >= R_AARCH64_TLS_DTPMOD && type <= R_AARCH64_TLSDESC),
            .is_thread_resolver = type == R_AARCH64_TLSDESC};
    }
    return (RelocationUse){
        type == R_ARM_GOT_PREL || type == R_ARM_GOT32,
        type == R_ARM_REL32 || type == R_ARM_MOVW_PREL_NC || type == R_ARM_THM_MOVW_PREL_NC,
        is_thread_local || (type >= R_ARM_TLS_DTPMOD32 && type <= R_ARM_TLS_TPOFF32),
        type == R_ARM_GOT_PREL};
}

#endif
