#include "sema/formats/builder.h"

#include "sema/formats/functions.h"

#include <string.h>

/* Until the symbols have come to rest, the high half of a relocation's order is their number. */
enum { ORDER_BITS = 32 };

ImageBuilder image_begin(Arena *arena, Bytes file, Image *image, ArchId arch) {
    *image = (Image){arches[arch], .word_size = arches[arch]->objects->word_size};
    PUSH(arena, image->sections, (ImageSection){""});
    return (ImageBuilder){arena, image, file};
}

ImageSection *image_add_section(ImageBuilder *builder, ImageSection section) {
    builder->is_damaged |= section.address + section.size < section.address;
    PUSH(builder->arena, builder->image->sections, section);
    return &LAST(builder->image->sections);
}

static ImageSection section_part(ImageSection whole, uint64_t offset, uint64_t size) {
    whole.address += offset;
    whole.size = size;
    whole.bytes = whole.bytes ? whole.bytes + offset : NULL;
    return whole;
}

ImageSection *image_carve(ImageBuilder *builder, uint64_t address, uint64_t size) {
    Image *image = builder->image;
    const ImageSection *found = size ? image_section_at(image, address) : NULL;
    if (!found) {
        return NULL;
    }
    ImageSection whole = *found;
    size_t index = (size_t)(found - image->sections.items);
    uint64_t before = address - whole.address;
    size = size < whole.size - before ? size : whole.size - before;
    image->sections.items[index] = section_part(whole, before, size);
    if (before) {
        image_add_section(builder, section_part(whole, 0, before));
    }
    if (before + size < whole.size) {
        image_add_section(builder, section_part(whole, before + size, whole.size - before - size));
    }
    return &image->sections.items[index];
}

Bytes image_bytes_at(const ImageBuilder *builder, uint64_t address) {
    const ImageSection *section = image_section_at(builder->image, address);
    return section && section->bytes
               ? bytes_from((Bytes){section->bytes, section->size}, address - section->address)
               : (Bytes){0};
}

SymbolNumber image_add_symbol(ImageBuilder *builder, ImageSymbol symbol) {
    PUSH(builder->arena, builder->image->symbols, symbol);
    return builder->image->symbols.count;
}

SymbolNumber image_symbol_named(ImageBuilder *builder, const char *name) {
    Arena *arena = builder->arena;
    while (builder->named_count < builder->image->symbols.count) {
        const ImageSymbol *symbol = &builder->image->symbols.items[builder->named_count++];
        if (symbol->binding != STB_LOCAL) {
            map_put(arena, &builder->names, symbol->name,
                    arena_copy(arena, &builder->named_count, sizeof(SymbolNumber)));
        }
    }
    const SymbolNumber *number = map_get(&builder->names, name);
    return number ? *number : image_add_symbol(builder, (ImageSymbol){name, .binding = STB_GLOBAL});
}

void image_export(ImageBuilder *builder, const char *name, uint64_t address) {
    SymbolNumber number = image_symbol_named(builder, name);
    ImageSymbol *symbol = &builder->image->symbols.items[number - 1];
    const ImageSection *section = image_section_at(builder->image, address);
    *symbol = (ImageSymbol){
        name,           section, address, 0, section_is_code(section) ? STT_FUNC : STT_OBJECT,
        symbol->binding};
}

static ImageSection *relocated_section(ImageBuilder *builder, uint64_t address) {
    if (!builder->last_relocated || !section_holds(builder->last_relocated, address)) {
        builder->last_relocated = (ImageSection *)image_section_at(builder->image, address);
    }
    return builder->last_relocated;
}

void image_relocate(ImageBuilder *builder, ImageSection *section, RawRelocation relocation) {
    /* Packed forms can ask for any number of them, but each needs room in the file. */
    builder->is_damaged |= ++builder->relocation_count > builder->file.size / 2;
    section = section ? section : relocated_section(builder, relocation.address);
    if (section && !builder->is_damaged) {
        PUSH(builder->arena, section->relocations,
             (Relocation){relocation.address, relocation.type, NULL, relocation.addend,
                          relocation.symbol << ORDER_BITS | section->relocations.count});
    }
}

unsigned low_bits_relocation(uint32_t instruction, unsigned *scale) {
    static const unsigned accesses[] = {R_AARCH64_LDST8_ABS_LO12_NC, R_AARCH64_LDST16_ABS_LO12_NC,
                                        R_AARCH64_LDST32_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC,
                                        R_AARCH64_LDST128_ABS_LO12_NC};
    bool is_access = (instruction & 0x3B000000) == 0x39000000;
    bool is_quadword = (instruction & 0x04800000) == 0x04800000;
    *scale = !is_access ? 0 : is_quadword ? 4 : instruction >> 30;
    return is_access ? accesses[*scale] : R_AARCH64_ADD_ABS_LO12_NC;
}

static int compare_relocations(const void *left, const void *right) {
    const Relocation *first = left;
    const Relocation *second = right;
    return first->address != second->address ? ORDER(first->address, second->address)
                                             : ORDER(first->order, second->order);
}

/* Of two that the loader applies to one word, the later stands. */
static void resolve_relocations(const Image *image, ImageSection *section) {
    bool is_sorted = true;
    EACH (relocation, section->relocations) {
        SymbolNumber number = relocation->order >> ORDER_BITS;
        relocation->symbol =
            number && number <= image->symbols.count ? &image->symbols.items[number - 1] : NULL;
        relocation->order &= UINT32_MAX;
        is_sorted &= !relocation->order || relocation[-1].address <= relocation->address;
    }
    if (!is_sorted) {
        SORT(section->relocations, compare_relocations);
    }
    size_t kept = 0;
    EACH (relocation, section->relocations) {
        kept -= kept && !image->is_object &&
                section->relocations.items[kept - 1].address == relocation->address;
        section->relocations.items[kept++] = *relocation;
    }
    section->relocations.count = kept;
}

static uint64_t stored_address(const Image *image, const ImageSection *section, uint64_t address) {
    size_t index = image_first_relocation(section, address);
    const Relocation *relocation =
        index < section->relocations.count && section->relocations.items[index].address == address
            ? &section->relocations.items[index]
            : NULL;
    uint64_t stored = relocation && image->arch->objects->has_addends
                          ? (uint64_t)relocation->addend
                          : image_number(image, section, address, image->word_size);
    const ImageSymbol *symbol = relocation ? relocation->symbol : NULL;
    return symbol ? symbol->address + symbol->is_thumb + stored : stored;
}

static void list_pointers(Arena *arena, Image *image, const ImageSection *section) {
    for (uint64_t offset = 0; section->bytes && offset + image->word_size <= section->size;
         offset += image->word_size) {
        uint64_t address = stored_address(image, section, section->address + offset);
        if (!section_is_code(image_section_at(image, address))) {
            continue;
        }
        if (section->role == SECTION_INITIALISERS) {
            PUSH(arena, image->initialisers, address);
        } else {
            PUSH(arena, image->finalisers, address);
        }
    }
}

static int compare_starts(const void *left, const void *right) {
    const FunctionStart *first = left;
    const FunctionStart *second = right;
    return first->address != second->address ? ORDER(first->address, second->address)
                                             : ORDER(second->size, first->size);
}

Defect image_finish(ImageBuilder *builder) {
    Image *image = builder->image;
    /* Sections that share their bytes would multiply the work. */
    uint64_t stored = 0;
    EACH (section, image->sections) {
        stored += section->bytes ? section->size : 0;
    }
    if (builder->is_damaged || stored / 2 > builder->file.size) {
        return defect_damaged();
    }
    EACH (section, image->sections) {
        if (section->flags & SHF_EXECINSTR && section->size && !section->bytes) {
            return (Defect){
                DEFECT_NO_CODE,
                "it holds only debugging information; name the file that it belongs to"};
        }
        resolve_relocations(image, section);
        if (!image->is_object &&
            (section->role == SECTION_INITIALISERS || section->role == SECTION_FINALISERS)) {
            list_pointers(builder->arena, image, section);
        }
    }
    SORT(image->starts, compare_starts);
    functions_cut(builder->arena, image);
    return (Defect){0};
}
