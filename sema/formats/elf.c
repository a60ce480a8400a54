#include "sema/formats/elf.h"

#include "support/words.h"

#include <gelf.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Elf *elf;
    Image *image;
    size_t *first_symbols, *symbol_counts; /* by the index of a table's section */
    bool is_damaged;
} Reader;

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static GElf_Shdr header_of(Reader *reader, size_t index) {
    GElf_Shdr header = {0};
    reader->is_damaged |= !gelf_getshdr(elf_getscn(reader->elf, index), &header);
    return header;
}

static Elf_Data *data_of(Reader *reader, size_t index) {
    Elf_Data *data = elf_getdata(elf_getscn(reader->elf, index), NULL);
    reader->is_damaged |= !data;
    return data;
}

static SectionRole role_of(const char *name) {
    static const char *const names[] = {
        [SECTION_STUBS] = ".plt* .iplt",
        [SECTION_SLOTS] = ".got*",
        [SECTION_INITIALISERS] = ".init_array* .preinit_array* .ctors*",
        [SECTION_FINALISERS] = ".fini_array* .dtors*",
        [SECTION_METADATA] =
            ".dynamic .eh_frame* .ARM.ex* .gcc_except_table* .sframe __patchable* .note*"};
    for (SectionRole role = SECTION_STUBS; role <= SECTION_METADATA; role++) {
        if (is_among(name, names[role])) {
            return role;
        }
    }
    return SECTION_PLAIN;
}

static void read_sections(Reader *reader) {
    size_t count = 0;
    size_t names = 0;
    reader->is_damaged |=
        elf_getshdrnum(reader->elf, &count) || elf_getshdrstrndx(reader->elf, &names);
    for (size_t index = 0; index < count && !reader->is_damaged; index++) {
        GElf_Shdr header = header_of(reader, index);
        const char *name = elf_strptr(reader->elf, names, header.sh_name);
        ImageSection section = {name ? name : "", reader->image->is_object ? 0 : header.sh_addr,
                                header.sh_size, .flags = header.sh_flags, .type = header.sh_type};
        section.role = role_of(section.name);
        section.is_constant = !(section.flags & SHF_WRITE) || strstr(section.name, ".rel.ro");
        if (index && header.sh_size && header.sh_type != SHT_NOBITS) {
            Elf_Data *data = elf_rawdata(elf_getscn(reader->elf, index), NULL);
            reader->is_damaged |= !data || data->d_size != header.sh_size ||
                                  section.address + section.size < section.address;
            section.bytes = data ? data->d_buf : NULL;
        }
        PUSH(reader->arena, reader->image->sections, section);
    }
}

static bool is_mapping_symbol(const char *name) {
    return name[0] == '$' && name[1] && strchr("adtx", name[1]) && (!name[2] || name[2] == '.');
}

static void add_symbol(Reader *reader, const GElf_Sym *raw, size_t index, const char *name) {
    Image *image = reader->image;
    ImageSection *section =
        index && index < image->sections.count ? &image->sections.items[index] : NULL;
    ImageSymbol symbol = {name,
                          section,
                          raw->st_value,
                          raw->st_size,
                          GELF_ST_TYPE(raw->st_info),
                          GELF_ST_BIND(raw->st_info),
                          GELF_ST_VISIBILITY(raw->st_other),
                          .has_variant_convention = raw->st_other & STO_AARCH64_VARIANT_PCS};
    if (!image->is_aarch64 && (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)) {
        symbol.is_thumb = symbol.address & 1;
        symbol.address &= ~(uint64_t)1;
    }
    if (section && is_mapping_symbol(name)) {
        PUSH(reader->arena, section->mappings,
             (Mapping){symbol.address, name[1] == 'd', name[1] == 't', image->symbols.count});
    } else if (section && image->is_object && name[0] != '$') {
        PUSH(reader->arena, section->labels, symbol.address);
    }
    PUSH(reader->arena, image->symbols, symbol);
}

static void add_symbols(Reader *reader, size_t table, Elf_Data *wide_indices) {
    Elf_Data *data = data_of(reader, table);
    size_t names = header_of(reader, table).sh_link;
    GElf_Sym raw;
    Elf32_Word wide = 0;
    for (int at = 0; data && gelf_getsymshndx(data, wide_indices, at, &raw, &wide); at++) {
        const char *name = elf_strptr(reader->elf, names, raw.st_name);
        size_t section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : 0;
        reader->is_damaged |= !name;
        add_symbol(reader, &raw, raw.st_shndx == SHN_XINDEX ? wide : section, name ? name : "");
    }
}

static void read_symbols(Reader *reader, size_t table) {
    Image *image = reader->image;
    Elf_Data *wide_indices = NULL;
    for (size_t index = 0; index < image->sections.count; index++) {
        if (image->sections.items[index].type == SHT_SYMTAB_SHNDX &&
            header_of(reader, index).sh_link == table) {
            wide_indices = data_of(reader, index);
        }
    }
    reader->first_symbols[table] = image->symbols.count;
    add_symbols(reader, table, wide_indices);
    reader->symbol_counts[table] = image->symbols.count - reader->first_symbols[table];
}

/* The loaded section that holds an address of a linked file. `guess` is tried first. */
static ImageSection *section_at(Image *image, ImageSection *guess, uint64_t address) {
    if (guess && section_holds(guess, address)) {
        return guess;
    }
    EACH (section, image->sections) {
        if (section->flags & SHF_ALLOC && section->bytes && section_holds(section, address)) {
            return section;
        }
    }
    return NULL;
}

static bool read_relocation(Elf_Data *data, unsigned type, int index, GElf_Rela *relocation) {
    GElf_Rel plain;
    if (type == SHT_RELA) {
        return gelf_getrela(data, index, relocation);
    }
    if (!gelf_getrel(data, index, &plain)) {
        return false;
    }
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info};
    return true;
}

static void read_relocations(Reader *reader, size_t table) {
    Image *image = reader->image;
    GElf_Shdr header = header_of(reader, table);
    if (header.sh_link >= image->sections.count || header.sh_info >= image->sections.count) {
        reader->is_damaged = true;
        return;
    }
    /* --emit-relocs leaves an object's relocations in a linked file, where they are done with. */
    if (!image->is_object && !(header.sh_flags & SHF_ALLOC)) {
        return;
    }
    Elf_Data *data = data_of(reader, table);
    ImageSection *section = image->is_object ? &image->sections.items[header.sh_info] : NULL;
    GElf_Rela raw;
    for (int at = 0; data && read_relocation(data, header.sh_type, at, &raw); at++) {
        size_t index = GELF_R_SYM(raw.r_info);
        Relocation relocation = {raw.r_offset, (unsigned)GELF_R_TYPE(raw.r_info), NULL,
                                 raw.r_addend, (size_t)at};
        if (index && index < reader->symbol_counts[header.sh_link]) {
            relocation.symbol =
                &image->symbols.items[reader->first_symbols[header.sh_link] + index];
        }
        section = image->is_object ? section : section_at(image, section, raw.r_offset);
        if (section) {
            PUSH(reader->arena, section->relocations, relocation);
        }
    }
}

static int compare_relocations(const void *left, const void *right) {
    const Relocation *first = left;
    const Relocation *second = right;
    return first->address != second->address ? ORDER(first->address, second->address)
                                             : ORDER(first->order, second->order);
}

static int compare_labels(const void *left, const void *right) {
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_mappings(const void *left, const void *right) {
    const Mapping *first = left;
    const Mapping *second = right;
    return first->address != second->address ? ORDER(first->address, second->address)
                                             : ORDER(first->order, second->order);
}

static bool is_typed(const ImageSymbol *symbol) {
    return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

/* Lower for the better name of an address. */
static int rank(const ImageSymbol *symbol) {
    int binding = symbol->binding == STB_GLOBAL ? 0 : symbol->binding == STB_LOCAL ? 2 : 1;
    return (symbol->type == STT_OBJECT ? 8 : 0) + binding * 2 + !is_typed(symbol);
}

static int compare_symbols(const void *left, const void *right) {
    const ImageSymbol *first = *(const ImageSymbol *const *)left;
    const ImageSymbol *second = *(const ImageSymbol *const *)right;
    if (first->section != second->section) {
        return ORDER(first->section, second->section);
    }
    if (first->address != second->address) {
        return ORDER(first->address, second->address);
    }
    return rank(first) != rank(second) ? ORDER(rank(first), rank(second)) : ORDER(first, second);
}

typedef LIST(const ImageSymbol *) SymbolList;

/* Assembly that forgets .text after its constants still runs, since linkers put .rodata in the
 * segment of the code. */
static void mark_stray_code(Image *image) {
    EACH (symbol, image->symbols) {
        if (image->is_object && is_typed(symbol) && symbol->section &&
            symbol->section->mappings.count) {
            image->sections.items[symbol->section - image->sections.items].flags |= SHF_EXECINSTR;
        }
    }
}

static SymbolList symbols_in_code(Arena *arena, const Image *image) {
    SymbolList list = {0};
    EACH (symbol, image->symbols) {
        if (section_is_code(symbol->section) && section_holds(symbol->section, symbol->address) &&
            (is_typed(symbol) || symbol->type == STT_NOTYPE || symbol->type == STT_OBJECT) &&
            symbol->name[0] && !is_mapping_symbol(symbol->name) &&
            !starts_with(symbol->name, ".L")) {
            PUSH(arena, list, symbol);
        }
    }
    SORT(list, compare_symbols);
    return list;
}

static void add_alias(Arena *arena, ImageFunction *function, const ImageSymbol *symbol) {
    EACH (other, function->symbols) {
        if (equal((*other)->name, symbol->name)) {
            return;
        }
    }
    PUSH(arena, function->symbols, symbol);
}

/* Cuts a section at its symbols. A local label inside a function is no cut, and a data object is
 * left out. Returns the first symbol of the next section. */
static size_t cut_section(Arena *arena, Image *image, const ImageSection *section,
                          SymbolList symbols, size_t next) {
    uint64_t end = section->address + section->size;
    uint64_t covered = section->address;
    ImageFunction *open = NULL;
    for (; next < symbols.count && symbols.items[next]->section == section; next++) {
        const ImageSymbol *symbol = symbols.items[next];
        bool is_label = symbol->type == STT_NOTYPE && symbol->binding == STB_LOCAL;
        if (open && open->start == symbol->address) {
            add_alias(arena, open, symbol);
            continue;
        }
        if (is_label && symbol->address < covered) {
            continue;
        }
        if (covered < symbol->address) {
            PUSH(arena, image->functions, (ImageFunction){section, covered, symbol->address});
        } else if (open) {
            open->end = symbol->address;
        }
        /* One with no size reaches as far as the function around it, or else to the next cut. */
        bool is_inside = symbol->address < covered && covered < end;
        uint64_t limit =
            symbol->size < end - symbol->address ? symbol->address + symbol->size : end;
        covered = is_inside && covered > limit ? covered : limit;
        open = NULL;
        if (symbol->type == STT_OBJECT) {
            covered = limit;
            continue;
        }
        covered = symbol->size || is_inside ? covered : end;
        PUSH(arena, image->functions,
             (ImageFunction){section, symbol->address, covered, .has_size = symbol->size > 0});
        open = &LAST(image->functions);
        add_alias(arena, open, symbol);
    }
    if (covered < end) {
        PUSH(arena, image->functions, (ImageFunction){section, covered, end});
    }
    return next;
}

static void read_tables(Reader *reader) {
    Image *image = reader->image;
    reader->first_symbols = NEW_ARRAY(reader->arena, size_t, image->sections.count);
    reader->symbol_counts = NEW_ARRAY(reader->arena, size_t, image->sections.count);
    static const unsigned types[] = {SHT_SYMTAB, SHT_DYNSYM, SHT_RELA, SHT_REL};
    for (size_t turn = 0; turn < COUNT_OF(types); turn++) {
        for (size_t index = 1; index < image->sections.count && !reader->is_damaged; index++) {
            const ImageSection *section = &image->sections.items[index];
            if (section->type == types[turn] && section->size) {
                image->has_symbol_table |= section->type == SHT_SYMTAB;
                (turn < 2 ? read_symbols : read_relocations)(reader, index);
            }
        }
    }
}

/* Its loaded sections have the same numbers, but its symbol table has one of its own. */
static void read_separate_symbols(Reader *reader, Elf *debug) {
    Reader other = {reader->arena, debug, reader->image};
    size_t count = 0;
    other.is_damaged = elf_getshdrnum(debug, &count) != 0;
    for (size_t index = 1; index < count && !other.is_damaged; index++) {
        if (header_of(&other, index).sh_type == SHT_SYMTAB) {
            add_symbols(&other, index, NULL);
            reader->image->has_symbol_table = true;
        }
    }
    reader->is_damaged |= other.is_damaged;
}

static bool holds_text(const ImageSection *section, const char *text) {
    return section && section->bytes && memmem(section->bytes, section->size, text, strlen(text));
}

/* `.ident` writes a comment too, and some assemblers sign their objects. */
static bool is_signed_by_compiler(const Image *image) {
    const ImageSection *comment = image_section_named(image, ".comment");
    bool has_assembly = false;
    EACH (symbol, image->symbols) {
        if (symbol->type == STT_FILE && !ends_with(symbol->name, ".S") &&
            !ends_with(symbol->name, ".s")) {
            return comment != NULL;
        }
        has_assembly |= symbol->type == STT_FILE;
    }
    return !has_assembly && (holds_text(comment, "GCC") || holds_text(comment, "clang"));
}

static void mark_frames(Image *image, const ImageSection *table) {
    EACH (relocation, table->relocations) {
        const ImageSymbol *symbol = relocation->symbol;
        if (symbol && section_is_code(symbol->section)) {
            uint64_t addend = image->is_aarch64
                                  ? (uint64_t)relocation->addend
                                  : image_number(image, table, relocation->address, 4) & INT32_MAX;
            const ImageFunction *function =
                image_function_at(image, symbol->section, symbol->address + addend);
            if (function) {
                image->functions.items[function - image->functions.items].has_frame = true;
                image->has_frames = true;
            }
        }
    }
}

static uint64_t distant(const Image *image, const ImageSection *section, uint64_t base,
                        uint64_t address) {
    return base + (uint64_t)(int32_t)image_number(image, section, address, 4);
}

static void read_starts(Arena *arena, Image *image) {
    /* Version 1, and a table of 4-byte distances, as linkers write it. */
    static const unsigned char header[] = {1, 0x1B, 0x03, 0x3B};
    const ImageSection *table = image_section_named(image, ".eh_frame_hdr");
    const ImageSection *frames = image_section_named(image, ".eh_frame");
    if (!image->is_aarch64 || !table || !frames || !table->bytes || table->size < 12 ||
        memcmp(table->bytes, header, sizeof header) != 0) {
        return;
    }
    for (uint64_t offset = 12; offset + 8 <= table->size; offset += 8) {
        uint64_t start = distant(image, table, table->address, table->address + offset);
        uint64_t frame = distant(image, table, table->address, table->address + offset + 4);
        if (distant(image, frames, frame + 8, frame + 8) == start) {
            PUSH(arena, image->starts,
                 (FunctionStart){start, image_number(image, frames, frame + 12, 4)});
        }
    }
}

const char *image_read(Arena *arena, Elf *elf, Image *image) {
    return image_read_with_symbols(arena, elf, NULL, image);
}

const char *image_read_with_symbols(Arena *arena, Elf *elf, Elf *debug, Image *image) {
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header)) {
        return "it is no ELF file";
    }
    if (header.e_machine != EM_AARCH64 && header.e_machine != EM_ARM) {
        return "it is not for Arm";
    }
    *image = (Image){arches[header.e_machine == EM_ARM ? ARCH_ARM32 : ARCH_AARCH64],
                     PLATFORM_UNKNOWN,
                     header.e_machine == EM_ARM ? 4 : 8,
                     header.e_machine == EM_AARCH64,
                     header.e_type == ET_REL,
                     .is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB};
    image->has_big_endian_code =
        image->is_big_endian && !image->is_aarch64 && !(header.e_flags & EF_ARM_BE8);
    image->is_at_fixed_address = header.e_type == ET_EXEC;
    image->entry = header.e_entry;
    Reader reader = {arena, elf, image};
    read_sections(&reader);
    if (debug && !reader.is_damaged && !image_section_named(image, ".symtab")) {
        read_separate_symbols(&reader, debug);
    }
    read_tables(&reader);
    if (reader.is_damaged) {
        return format(arena, "it is damaged: %s", elf_errmsg(-1));
    }
    image->is_hand_written =
        image->is_object && image->has_symbol_table && !is_signed_by_compiler(image);
    image->platform =
        image_section_named(image, ".note.android.ident") ? PLATFORM_ANDROID : PLATFORM_UNKNOWN;
    read_starts(arena, image);
    mark_stray_code(image);
    SymbolList symbols = symbols_in_code(arena, image);
    size_t next = 0;
    EACH (section, image->sections) {
        SORT(section->relocations, compare_relocations);
        SORT(section->mappings, compare_mappings);
        SORT(section->labels, compare_labels);
        if (section_is_code(section)) {
            next = cut_section(arena, image, section, symbols, next);
        }
    }
    EACH (section, image->sections) {
        if (image->is_object &&
            (equal(section->name, ".eh_frame") || starts_with(section->name, ".ARM.exidx"))) {
            mark_frames(image, section);
        }
    }
    return NULL;
}
