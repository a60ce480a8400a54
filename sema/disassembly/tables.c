#include "sema/disassembly/tables.h"

static bool holds_pointers(const ImageSection *section) {
    return section->flags & SHF_ALLOC && section->bytes && section->role != SECTION_METADATA;
}

static PointerKind kind_of(const Image *image, const ImageSection *section,
                           const Relocation *relocation) {
    if (relocation && relocation->type == abi_of(image)->resolver_relocation) {
        return POINTER_TO_RESOLVER;
    }
    return section->role == SECTION_INITIALISERS || section->role == SECTION_FINALISERS
               ? POINTER_AT_START
               : POINTER_PLAIN;
}

/* The nearest symbols of the section at or before the address, and after it. */
static void bounds_of(Spot place, uint64_t *start, uint64_t *end) {
    const ImageSection *section = place.section;
    size_t low = 0;
    for (size_t high = section->labels.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (section->labels.items[middle] <= place.address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *start = low ? section->labels.items[low - 1] : section->address;
    *end =
        low < section->labels.count ? section->labels.items[low] : section->address + section->size;
}

static bool is_word(const Image *image, const ImageSection *section, const Relocation *relocation) {
    if (!section_is_code(section)) {
        return relocation->type != 0;
    }
    return relocation->type == abi_of(image)->absolute_relocation;
}

static void add_relocated(Arena *arena, const Image *image, const ImageSection *section,
                          Pointers *pointers) {
    bool is_offset_table = section->role == SECTION_SLOTS;

    PointerKind plain_kind = kind_of(image, section, NULL);
    EACH (relocation, section->relocations) {
        PointerKind kind = plain_kind ? plain_kind : kind_of(image, section, relocation);
        if (!is_word(image, section, relocation) || (is_offset_table && relocation->symbol)) {
            continue;
        }
        Pointer pointer = {kind,
                           {section, relocation->address},
                           place_stored(image, section, relocation->address, relocation)};
        if (image->is_hand_written && relocation->symbol &&
            relocation_is_distance(image, relocation) && section_is_code(pointer.to.section) &&
            pointer.to.address != relocation->symbol->address) {
            /* "case - table" reads as "case + (here - table)". */
            uint64_t start = 0;
            uint64_t end = 0;
            bounds_of(pointer.from, &start, &end);
            pointer.to.address -= pointer.from.address - start;
        }
        if (section_is_code(pointer.to.section) ||
            (image->is_object && !pointer.to.section && pointer.to.symbol)) {
            PUSH(arena, *pointers, pointer);
        }
    }
}

/* A program at a fixed address needs no relocations. */
static void add_bare(Arena *arena, const Image *image, const ImageSection *section,
                     Pointers *pointers) {
    unsigned size = abi_of(image)->word_size;
    PointerKind kind = kind_of(image, section, NULL);
    for (uint64_t offset = 0; offset + size <= section->size; offset += size) {
        Spot to = place_stored(image, section, section->address + offset, NULL);
        if (section_is_code(to.section) && !section_is_stubs(to.section)) {
            PUSH(arena, *pointers, (Pointer){kind, {section, section->address + offset}, to});
        }
    }
}

Pointers pointers_find(Arena *arena, const Image *image) {
    Pointers pointers = {0};
    EACH (section, image->sections) {
        if (!holds_pointers(section)) {
            continue;
        }
        add_relocated(arena, image, section, &pointers);
        bool is_data = section->type == SHT_PROGBITS && !section_is_code(section);
        if (image->is_at_fixed_address && (is_data || section->flags & SHF_WRITE)) {
            add_bare(arena, image, section, &pointers);
        }
    }
    return pointers;
}

static size_t count_before(Pointers all, const ImageSection *section, uint64_t address) {
    size_t low = 0;
    size_t high = all.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        Spot from = all.items[middle].from;
        if (from.section == section ? from.address < address : from.section < section) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

Pointers pointers_of_table(Pointers all, Spot table) {
    size_t first = count_before(all, table.section, table.address);
    if (first == all.count || all.items[first].from.section != table.section) {
        return (Pointers){0};
    }
    uint64_t start = 0;
    uint64_t end = 0;
    bounds_of(table, &start, &end);
    return (Pointers){all.items + first, count_before(all, table.section, end) - first};
}
