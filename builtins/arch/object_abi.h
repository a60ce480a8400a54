/* How an architecture's code is stored in object files, in ELF's terms. */
#ifndef NEONCHECK_BUILTINS_ARCH_OBJECT_ABI_H
#define NEONCHECK_BUILTINS_ARCH_OBJECT_ABI_H

#include <stdbool.h>

typedef struct ObjectAbi {
    unsigned word_size;
    bool has_addends;          /* or else the relocated bytes hold them */
    bool has_thumb;            /* a second instruction set, marked by the low bit of an address */
    bool has_big_endian_code;  /* in a big-endian file that does not say otherwise */
    bool unwinds_all_compiled; /* compilers give C functions unwinding entries too */
    unsigned relative_relocation, slot_relocations[2];
} ObjectAbi;

#endif
