/* The packed forms of ELF's dynamic relocations: the gABI's RELR, and Android's APS2. */
#ifndef NEONCHECK_SEMA_FORMATS_ELF_PACKED_H
#define NEONCHECK_SEMA_FORMATS_ELF_PACKED_H

#include "sema/formats/builder.h"

/* Types of sections. */
enum {
    PACKED_RELR = 19,
    PACKED_ANDROID_REL = 0x60000001,
    PACKED_ANDROID_RELA = 0x60000002,
    PACKED_ANDROID_RELR = 0x6FFFFF00
};

typedef LIST(RawRelocation) RawRelocations;

/* None for a section of another type. Their symbols are indices into the dynamic symbols. */
RawRelocations elf_unpack_relocations(ImageBuilder *builder, Arena *arena,
                                      const ImageSection *table);

#endif
