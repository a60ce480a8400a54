#include "sema/formats/coff_tables.h"

#include "support/words.h"

#include <stdlib.h>

enum { MACHINE_ARM64 = 0xAA64, NAME_SIZE = 8 };
enum { HOLDS_ZEROS = 0x80, IS_FOR_LINKER = 0xA00, IS_EXECUTABLE = 0x20000000 };
enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, CLASS_WEAK = 105, TYPE_FUNCTION = 0x20 };

static const struct {
    unsigned machine;
    bool is_arm;
    const char *title;
} machines[] = {{MACHINE_ARM64, true, "ARM64"}, {0xA641, true, "ARM64EC"},
                {0xA64E, true, "ARM64X"},       {0x01C4, true, "32-bit Arm"},
                {0x01C0, true, "32-bit Arm"},   {0x01C2, true, "32-bit Arm"},
                {0x8664, false, "x86-64"},      {0x014C, false, "32-bit x86"}};

const char *coff_machine_title(uint64_t machine) {
    for (size_t index = 0; index < COUNT_OF(machines); index++) {
        if (machines[index].machine == machine) {
            return machines[index].title;
        }
    }
    return NULL;
}

Defect coff_machine_defect(Arena *arena, uint64_t machine) {
    if (machine == MACHINE_ARM64) {
        return (Defect){0};
    }
    for (size_t index = 0; index < COUNT_OF(machines); index++) {
        const char *title = machines[index].title;
        if (machines[index].machine == machine) {
            return machines[index].is_arm
                       ? (Defect){DEFECT_UNSUPPORTED,
                                  format(arena, "it is for Windows on %s, which is not read",
                                         title)}
                       : defect_foreign(arena, title);
        }
    }
    return defect_foreign(arena, format(arena, "PE's machine number 0x%x", (unsigned)machine));
}

void coff_find_symbols(ImageBuilder *builder, CoffTables *tables, uint64_t offset, uint64_t count) {
    if (offset) {
        uint64_t end = offset + count * tables->symbol_size;
        tables->symbols = bytes_part(builder->file, offset, end - offset, &builder->is_damaged);
        builder->is_damaged |= count && end + 4 > builder->file.size;
        tables->names = bytes_part(builder->file, end, little_endian(builder->file, end, 4),
                                   &builder->is_damaged);
    }
}

SectionRole coff_section_role(const char *name) {
    return is_among(name, ".CRT .CRT$XC* .CRT$XI* .CRT$XL* .CRT$XD* .ctors*") ? SECTION_INITIALISERS
           : is_among(name, ".CRT$XP* .CRT$XT* .dtors*")                      ? SECTION_FINALISERS
           : is_among(name,
                      ".pdata* .xdata* .reloc .rsrc* .edata .gfids* .giats* .gljmp* .gehcont* "
                      ".debug* .eh_frame* .hexpthk .a64xrm")
               ? SECTION_METADATA
               : SECTION_PLAIN;
}

static void read_section(ImageBuilder *builder, CoffTables *tables, Bytes header) {
    bool is_object = builder->image->is_object;
    const char *name = copy_bytes(builder->arena, (const char *)header.data, NAME_SIZE);
    if (name[0] == '/') {
        name = bytes_string(tables->names, strtoul(name + 1, NULL, 10), &(bool){false});
    }
    uint64_t attributes = little_endian(header, 36, 4);
    uint64_t offset = little_endian(header, 20, 4);
    uint64_t stored = little_endian(header, 16, 4);
    uint64_t size =
        is_object || !little_endian(header, 8, 4) ? stored : little_endian(header, 8, 4);
    Bytes bytes = bytes_part(builder->file, offset,
                             offset && !(is_object && attributes & HOLDS_ZEROS) ? stored : 0,
                             &builder->is_damaged);
    ImageSection section = {name,
                            is_object ? 0 : tables->base + little_endian(header, 12, 4),
                            size,
                            bytes.data,
                            .type = bytes.data ? SHT_PROGBITS : SHT_NOBITS,
                            .role = coff_section_role(name),
                            .is_constant = !(attributes >> 31)};
    section.flags = (attributes & IS_FOR_LINKER || starts_with(name, ".debug") ? 0U : SHF_ALLOC) |
                    (section.is_constant ? 0U : SHF_WRITE);
    PUSH(builder->arena, tables->addresses, section.address);
    ImageSection zeros = section;
    section.flags |=
        attributes & IS_EXECUTABLE && section.role != SECTION_METADATA ? SHF_EXECINSTR : 0U;
    section.size = bytes.data && bytes.size < size ? bytes.size : size;
    image_add_section(builder, section);
    if (section.size < size) {
        zeros.address += section.size;
        zeros.size -= section.size;
        zeros.bytes = NULL;
        zeros.type = SHT_NOBITS;
        image_add_section(builder, zeros);
    }
}

void coff_read_sections(ImageBuilder *builder, CoffTables *tables) {
    for (size_t at = 0; at < tables->headers.size; at += COFF_SECTION_SIZE) {
        read_section(builder, tables, bytes_from(tables->headers, at));
    }
}

static ImageSymbol symbol_of(ImageBuilder *builder, const CoffTables *tables, Bytes record) {
    const Image *image = builder->image;
    unsigned size = tables->symbol_size;
    uint64_t index = little_endian(record, 12, size - 16);
    uint64_t storage = little_endian(record, size - 2, 1);
    bool is_function = little_endian(record, size - 4, 2) == TYPE_FUNCTION;
    ImageSymbol symbol = {
        little_endian(record, 0, 4)
            ? copy_bytes(builder->arena, (const char *)record.data, NAME_SIZE)
            : bytes_string(tables->names, little_endian(record, 4, 4), &builder->is_damaged),
        .binding = storage == CLASS_EXTERNAL ? STB_GLOBAL
                   : storage == CLASS_WEAK   ? STB_WEAK
                                             : STB_LOCAL,
        .visibility = image->is_object ? STV_DEFAULT : STV_HIDDEN};
    if (!index || index > tables->addresses.count) {
        return symbol;
    }
    symbol.address = tables->addresses.items[index - 1] + little_endian(record, 8, 4);
    symbol.section =
        image->is_object ? &image->sections.items[index] : image_section_at(image, symbol.address);
    /* Labels, the names of sections and what stands for a weak symbol name no function. */
    bool is_label = symbol.name[0] == '$' || symbol.name[0] == '.' ||
                    (storage != CLASS_EXTERNAL && storage != CLASS_STATIC);
    if (!section_is_code(symbol.section)) {
        symbol.type = is_label ? STT_SECTION : STT_OBJECT;
    } else if (is_label) {
        symbol = (ImageSymbol){"", symbol.section, symbol.address, .type = STT_SECTION};
    } else if (is_function || (storage == CLASS_EXTERNAL && image->is_hand_written)) {
        symbol.type = STT_FUNC;
    }
    return symbol;
}

void coff_read_symbols(ImageBuilder *builder, const CoffTables *tables) {
    unsigned size = tables->symbol_size;
    for (size_t at = 0; at < tables->symbols.size; at += size) {
        Bytes record = bytes_from(tables->symbols, at);
        ImageSymbol symbol = symbol_of(builder, tables, record);
        uint64_t extra = little_endian(record, size - 1, 1);
        /* A weak symbol is where its default is, which the next record names. */
        Bytes other = bytes_from(tables->symbols, little_endian(record, size, 4) * size);
        if (symbol.binding == STB_WEAK && extra && other.size) {
            ImageSymbol fallback = symbol_of(builder, tables, other);
            symbol.section = fallback.section;
            symbol.address = fallback.address;
            symbol.type = section_is_code(fallback.section) ? STT_FUNC : STT_NOTYPE;
        }
        image_add_symbol(builder, symbol);
        for (; extra; extra--, at += size) {
            image_add_symbol(builder, (ImageSymbol){""});
        }
        builder->image->has_symbol_table |= section_is_code(symbol.section);
    }
}
