/* What the readers of all formats share. A reader adds all sections, then symbols and relocations
 * in any order, and then finishes. */
#ifndef NEONCHECK_SEMA_FORMATS_BUILDER_H
#define NEONCHECK_SEMA_FORMATS_BUILDER_H

#include "sema/formats/format.h"

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

/* Symbols move while they are added, so they are known by number. The first has number 1. */
typedef size_t SymbolNumber;

typedef struct {
    uint64_t address;
    unsigned type;
    SymbolNumber symbol; /* 0 for none */
    int64_t addend;
} RawRelocation;

typedef struct {
    Arena *arena;
    Image *image;
    Bytes file;
    bool is_damaged;
    Map names; /* a SymbolNumber for each of the first `named_count` symbols that is not local */
    size_t named_count, relocation_count;
    ImageSection *last_relocated;
} ImageBuilder;

ImageBuilder image_begin(Arena *arena, Bytes file, Image *image, ArchId arch);
/* Resolves and sorts what was added, and cuts the code into functions. */
Defect image_finish(ImageBuilder *builder);

/* The first section stands for none, as in ELF. */
ImageSection *image_add_section(ImageBuilder *builder, ImageSection section);
/* Makes a range of a linked file a section of its own, as far as one section holds it. That is
 * returned for the caller to describe, or else NULL. Sections move, so this precedes symbols. */
ImageSection *image_carve(ImageBuilder *builder, uint64_t address, uint64_t size);
/* The bytes from an address of a linked file to the end of their section. */
Bytes image_bytes_at(const ImageBuilder *builder, uint64_t address);

SymbolNumber image_add_symbol(ImageBuilder *builder, ImageSymbol symbol);
/* The global symbol of that name, which is added as an import if there is none. */
SymbolNumber image_symbol_named(ImageBuilder *builder, const char *name);
/* Makes a name visible to other files, at an address of a linked file. */
void image_export(ImageBuilder *builder, const char *name, uint64_t address);

/* In a linked file the section is NULL, and is found by the address. */
void image_relocate(ImageBuilder *builder, ImageSection *section, RawRelocation relocation);
/* What sets the low 12 bits of an address in an add, a load or a store of AArch64. Also gives the
 * number of bits by which the instruction scales them. */
unsigned low_bits_relocation(uint32_t instruction, unsigned *scale);

#endif
