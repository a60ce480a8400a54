#include "sema/disassembly/abi.h"

#include <elf.h>

#define REGISTERS(first, last) ((uint32_t)((UINT64_C(2) << (last)) - (UINT64_C(1) << (first))))

const Abi aarch64_abi = {
    .arch = ARCH_AARCH64,
    .set = SET_A64,
    .odd_set = SET_A64,
    .word_size = 8,
    .code_unit = 4,
    .address_mask = UINT64_MAX,
    .universal = AARCH64_FEATURES,
    .has_addends = true,
    .absolute_relocation = R_AARCH64_ABS64,
    .resolver_relocation = R_AARCH64_IRELATIVE,
    .copy_relocation = R_AARCH64_COPY,
    .register_letter = 'x',
    .kept_general = REGISTERS(19, 29) | REGISTERS(31, 31),
    .kept_vectors = 0x55550000, /* the lower halves of v8 to v15 */
    .untouched = REGISTERS(18, 18),
    .no_arguments = REGISTERS(9, 17),
};

const Abi arm32_abi = {
    .arch = ARCH_ARM32,
    .set = SET_A32,
    .odd_set = SET_T32,
    .word_size = 4,
    .code_unit = 2,
    .address_mask = UINT32_MAX,
    .absolute_relocation = R_ARM_ABS32,
    .resolver_relocation = R_ARM_IRELATIVE,
    .copy_relocation = R_ARM_COPY,
    .register_letter = 'r',
    .kept_general = REGISTERS(4, 11) | REGISTERS(13, 13),
    .kept_vectors = 0xFFFF0000, /* d8 to d15 */
    .untouched = REGISTERS(15, 31),
    .no_arguments = REGISTERS(4, 12),
};
