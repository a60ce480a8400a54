/* ELF, as the System V gABI and Arm's AAELF32 and AAELF64 lay it down. */
#include "sema/formats/elf_packed.h"
#include "sema/formats/elf_segments.h"
#include "sema/formats/exceptions.h"
#include "sema/formats/stubs.h"
#include "support/words.h"

#include <string.h>

enum { FRAME_TABLE_OFFSET = 12, FRAME_START = 8, FRAME_SIZE = 12 };

typedef struct {
    ImageBuilder builder;
    Elf *elf;
    bool has_headers;                      /* of sections */
    size_t *first_symbols, *symbol_counts; /* by the index of a table's section */
} ElfReader;

static GElf_Shdr header_of(ElfReader *reader, size_t index) {
    GElf_Shdr header = {0};
    reader->builder.is_damaged |= !gelf_getshdr(elf_getscn(reader->elf, index), &header);
    return header;
}

static Elf_Data *data_of(ElfReader *reader, size_t index, Elf_Type type) {
    ImageBuilder *builder = &reader->builder;
    Elf_Data *data = NULL;
    if (reader->has_headers) {
        data = elf_getdata(elf_getscn(reader->elf, index), NULL);
    } else if (builder->image->sections.items[index].bytes) {
        const ImageSection *section = &builder->image->sections.items[index];
        data = elf_getdata_rawchunk(
            reader->elf, section->bytes - builder->file.data,
            section->size - section->size % gelf_fsize(reader->elf, type, 1, EV_CURRENT), type);
    }
    builder->is_damaged |= !data;
    return data;
}

/* Strings are taken from the file's own bytes, which outlive libelf's handle. */
static Bytes bytes_of(ElfReader *reader, size_t index) {
    if (!reader->has_headers) {
        const ImageSection *section = &reader->builder.image->sections.items[index];
        return (Bytes){section->bytes, section->bytes ? section->size : 0};
    }
    GElf_Shdr header = header_of(reader, index);
    return bytes_part(reader->builder.file, header.sh_offset,
                      index && header.sh_type != SHT_NOBITS ? header.sh_size : 0,
                      &reader->builder.is_damaged);
}

/* Without headers, each table is the only one of its type. */
static size_t link_of(ElfReader *reader, size_t index, unsigned type) {
    if (reader->has_headers) {
        return header_of(reader, index).sh_link;
    }
    const Image *image = reader->builder.image;
    EACH (section, image->sections) {
        if (section->type == type) {
            return (size_t)(section - image->sections.items);
        }
    }
    return 0;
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

static void read_sections(ElfReader *reader) {
    ImageBuilder *builder = &reader->builder;
    size_t count = 0;
    size_t index_of_names = 0;
    builder->is_damaged |= elf_getshdrnum(reader->elf, &count) || count < 2 ||
                           elf_getshdrstrndx(reader->elf, &index_of_names);
    Bytes names = bytes_of(reader, index_of_names);
    for (size_t index = 1; index < count && !builder->is_damaged; index++) {
        GElf_Shdr header = header_of(reader, index);
        const char *name = bytes_string(names, header.sh_name, &(bool){false});
        image_add_section(
            builder, (ImageSection){name, builder->image->is_object ? 0 : header.sh_addr,
                                    header.sh_size, bytes_of(reader, index).data, header.sh_flags,
                                    header.sh_type, role_of(name),
                                    !(header.sh_flags & SHF_WRITE) || strstr(name, ".rel.ro")});
    }
}

static void add_symbol(ElfReader *reader, const GElf_Sym *raw, size_t index, const char *name) {
    const Image *image = reader->builder.image;
    const ImageSection *section = !index                 ? NULL
                                  : !reader->has_headers ? image_section_at(image, raw->st_value)
                                  : index < image->sections.count ? &image->sections.items[index]
                                                                  : NULL;
    ImageSymbol symbol = {name,
                          section,
                          raw->st_value,
                          raw->st_size,
                          GELF_ST_TYPE(raw->st_info),
                          GELF_ST_BIND(raw->st_info),
                          GELF_ST_VISIBILITY(raw->st_other),
                          .has_variant_convention = raw->st_other & STO_AARCH64_VARIANT_PCS};
    if (image->arch->objects->has_thumb &&
        (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)) {
        symbol.is_thumb = symbol.address & 1;
        symbol.address &= ~(uint64_t)1;
    }
    image_add_symbol(&reader->builder, symbol);
}

static void add_symbols(ElfReader *reader, size_t table, Elf_Data *wide_indices) {
    Elf_Data *data = data_of(reader, table, ELF_T_SYM);
    Bytes names = bytes_of(reader, link_of(reader, table, SHT_STRTAB));
    GElf_Sym raw;
    Elf32_Word wide = 0;
    for (int at = 0; data && gelf_getsymshndx(data, wide_indices, at, &raw, &wide); at++) {
        size_t section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : 0;
        add_symbol(reader, &raw, raw.st_shndx == SHN_XINDEX ? wide : section,
                   bytes_string(names, raw.st_name, &reader->builder.is_damaged));
    }
}

static void read_symbols(ElfReader *reader, size_t table) {
    Image *image = reader->builder.image;
    Elf_Data *wide_indices = NULL;
    for (size_t index = 0; index < image->sections.count; index++) {
        if (image->sections.items[index].type == SHT_SYMTAB_SHNDX &&
            header_of(reader, index).sh_link == table) {
            wide_indices = data_of(reader, index, ELF_T_WORD);
        }
    }
    reader->first_symbols[table] = image->symbols.count;
    add_symbols(reader, table, wide_indices);
    reader->symbol_counts[table] = image->symbols.count - reader->first_symbols[table];
}

/* Its loaded sections have the same numbers, but its symbol table has one of its own. */
static void read_separate_symbols(ElfReader *reader, Bytes debug) {
    ElfReader other = {{reader->builder.arena, reader->builder.image, debug},
                       elf_memory((char *)debug.data, debug.size),
                       true};
    size_t count = 0;
    other.builder.is_damaged = elf_getshdrnum(other.elf, &count) != 0;
    for (size_t index = 1; index < count && !other.builder.is_damaged; index++) {
        if (header_of(&other, index).sh_type == SHT_SYMTAB) {
            add_symbols(&other, index, NULL);
            reader->builder.image->has_symbol_table = true;
        }
    }
    reader->builder.is_damaged |= other.builder.is_damaged;
    elf_end(other.elf);
}

/* Their symbols are still indices into the table that the section links to. */
static RawRelocations relocations_in(ElfReader *reader, Arena *scratch, size_t table) {
    const ImageSection *section = &reader->builder.image->sections.items[table];
    if (section->type != SHT_RELA && section->type != SHT_REL) {
        return elf_unpack_relocations(&reader->builder, scratch, section);
    }
    bool has_addends = section->type == SHT_RELA;
    Elf_Data *data =
        section->size ? data_of(reader, table, has_addends ? ELF_T_RELA : ELF_T_REL) : NULL;
    RawRelocations list = {0};
    GElf_Rela raw = {0};
    GElf_Rel plain = {0};
    for (int at = 0;
         data && (has_addends ? !!gelf_getrela(data, at, &raw) : !!gelf_getrel(data, at, &plain));
         at++) {
        raw = has_addends ? raw : (GElf_Rela){plain.r_offset, plain.r_info};
        PUSH(scratch, list,
             (RawRelocation){raw.r_offset, (unsigned)GELF_R_TYPE(raw.r_info),
                             GELF_R_SYM(raw.r_info), raw.r_addend});
    }
    return list;
}

static void read_relocations(ElfReader *reader, size_t table) {
    Image *image = reader->builder.image;
    /* --emit-relocs leaves an object's relocations in a linked file, where they are done with. */
    if (!image->is_object && !(image->sections.items[table].flags & SHF_ALLOC)) {
        return;
    }
    Arena scratch = {0};
    RawRelocations list = relocations_in(reader, &scratch, table);
    size_t symbols = list.count ? link_of(reader, table, SHT_DYNSYM) : 0;
    size_t target = list.count && image->is_object ? header_of(reader, table).sh_info : 0;
    reader->builder.is_damaged |=
        symbols >= image->sections.count || target >= image->sections.count;
    for (size_t index = 0; index < list.count && !reader->builder.is_damaged; index++) {
        RawRelocation raw = list.items[index];
        raw.symbol = raw.symbol && raw.symbol < reader->symbol_counts[symbols]
                         ? reader->first_symbols[symbols] + raw.symbol + 1
                         : 0;
        if (raw.type || image->is_object) {
            image_relocate(&reader->builder,
                           image->is_object ? &image->sections.items[target] : NULL, raw);
        }
    }
    arena_close(&scratch);
}

/* No segment stands for the GOT, but it is where the loader puts the addresses of symbols. */
static void carve_slots(ElfReader *reader) {
    const Image *image = reader->builder.image;
    const unsigned types[] = {image->arch->objects->slot_relocations[0],
                              image->arch->objects->slot_relocations[1]};
    uint64_t first[] = {UINT64_MAX, UINT64_MAX};
    uint64_t last[] = {0, 0};
    Arena scratch = {0};
    for (size_t table = 1; table < image->sections.count; table++) {
        RawRelocations list = relocations_in(reader, &scratch, table);
        EACH (raw, list) {
            size_t kind = raw->type == types[1];
            if (raw->type == types[kind]) {
                first[kind] = raw->address < first[kind] ? raw->address : first[kind];
                last[kind] = raw->address > last[kind] ? raw->address : last[kind];
            }
        }
    }
    arena_close(&scratch);
    for (size_t kind = 0; kind < COUNT_OF(types); kind++) {
        ImageSection *slots =
            image_carve(&reader->builder, first[kind], last[kind] - first[kind] + image->word_size);
        if (slots) {
            slots->role = SECTION_SLOTS;
        }
    }
}

static void read_symbol_tables(ElfReader *reader) {
    Image *image = reader->builder.image;
    reader->first_symbols = NEW_ARRAY(reader->builder.arena, size_t, image->sections.count);
    reader->symbol_counts = NEW_ARRAY(reader->builder.arena, size_t, image->sections.count);
    static const unsigned types[] = {SHT_SYMTAB, SHT_DYNSYM};
    for (size_t turn = 0; turn < COUNT_OF(types); turn++) {
        for (size_t index = 1; index < image->sections.count; index++) {
            const ImageSection *section = &image->sections.items[index];
            if (section->type == types[turn] && section->size) {
                image->has_symbol_table |= section->type == SHT_SYMTAB;
                read_symbols(reader, index);
                break;
            }
        }
    }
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
            uint64_t addend = image->arch->objects->has_addends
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
    const ImageSection *table = image_section_named(image, ".eh_frame_hdr");
    /* Version 1, and a table of 4-byte distances, as linkers write it. */
    if (image->arch->objects->has_thumb || !table ||
        !BYTES_START_WITH(((Bytes){table->bytes, table->size}), "\x01\x1B\x03\x3B")) {
        return;
    }
    const ImageSection *frames =
        image_section_at(image, distant(image, table, table->address + 4, table->address + 4));
    for (uint64_t offset = FRAME_TABLE_OFFSET; frames && offset + 8 <= table->size; offset += 8) {
        uint64_t start = distant(image, table, table->address, table->address + offset);
        uint64_t frame = distant(image, table, table->address, table->address + offset + 4);
        if (distant(image, frames, frame + FRAME_START, frame + FRAME_START) == start) {
            PUSH(arena, image->starts,
                 (FunctionStart){start, image_number(image, frames, frame + FRAME_SIZE, 4),
                                 .augmentation = frame + FRAME_SIZE + 4});
        }
    }
}

static Platform platform_of(const Image *image, const GElf_Ehdr *header) {
    EACH (section, image->sections) {
        if (section->type == SHT_NOTE && holds_text(section, "Android")) {
            return PLATFORM_ANDROID;
        }
        if (section->type == SHT_NOTE && holds_text(section, "FreeBSD")) {
            return PLATFORM_FREEBSD;
        }
    }
    return header->e_ident[EI_OSABI] == ELFOSABI_FREEBSD ? PLATFORM_FREEBSD : PLATFORM_LINUX;
}

static const char *machine_title(Arena *arena, unsigned machine) {
    static const struct {
        unsigned machine;
        const char *title;
    } titles[] = {{EM_X86_64, "x86-64"}, {EM_386, "32-bit x86"}, {EM_RISCV, "RISC-V"},
                  {EM_PPC64, "PowerPC"}, {EM_PPC, "PowerPC"},    {EM_S390, "IBM Z"},
                  {EM_MIPS, "MIPS"},     {EM_QDSP6, "Hexagon"},  {EM_AMDGPU, "AMDGPU"}};
    for (size_t index = 0; index < COUNT_OF(titles); index++) {
        if (titles[index].machine == machine) {
            return titles[index].title;
        }
    }
    return format(arena, "ELF's machine number %u", machine);
}

static Defect finish(ElfReader *reader) {
    Image *image = reader->builder.image;
    EACH (symbol, image->symbols) {
        if (equal(symbol->name, "__gnu_lto_slim")) {
            return (Defect){DEFECT_UNSUPPORTED,
                            "it holds no machine code yet (-flto); check the linked file"};
        }
    }
    image->is_hand_written =
        image->is_object && image->has_symbol_table && !is_signed_by_compiler(image);
    Defect defect = image_finish(&reader->builder);
    if (!defect.kind && image->arch->objects->has_thumb && !image->is_object &&
        !image->is_big_endian) {
        landing_pads_index(reader->builder.arena, image);
    }
    EACH (section, image->sections) {
        if (image->is_object && !defect.kind &&
            (equal(section->name, ".eh_frame") || starts_with(section->name, ".ARM.exidx"))) {
            mark_frames(image, section);
        }
    }
    return defect;
}

static Defect read_open_file(Arena *arena, Elf *elf, ImageFile file, Image *image) {
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header)) {
        return defect_damaged();
    }
    if (header.e_machine != EM_AARCH64 && header.e_machine != EM_ARM) {
        return defect_foreign(arena, machine_title(arena, header.e_machine));
    }
    if (header.e_type != ET_REL && header.e_type != ET_EXEC && header.e_type != ET_DYN) {
        return (Defect){DEFECT_NO_CODE, "it is no object, library or program"};
    }
    ElfReader reader = {image_begin(arena, file.bytes, image,
                                    header.e_machine == EM_ARM ? ARCH_ARM32 : ARCH_AARCH64),
                        elf, header.e_shoff || header.e_type == ET_REL};
    image->is_object = header.e_type == ET_REL;
    image->is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    image->has_big_endian_code = image->is_big_endian &&
                                 image->arch->objects->has_big_endian_code &&
                                 !(header.e_flags & EF_ARM_BE8);
    image->is_at_fixed_address = header.e_type == ET_EXEC;
    image->entry = header.e_entry;
    if (reader.has_headers) {
        read_sections(&reader);
    } else {
        elf_read_segments(&reader.builder, elf);
        carve_slots(&reader);
        carve_stubs(&reader.builder);
    }
    if (reader.builder.is_damaged) {
        return defect_damaged();
    }
    if (file.debug.size && reader.has_headers && !image_section_named(image, ".symtab")) {
        read_separate_symbols(&reader, file.debug);
    }
    read_symbol_tables(&reader);
    if (file.wants_only_symbols) {
        return reader.builder.is_damaged ? defect_damaged() : (Defect){0};
    }
    for (size_t index = 1; index < image->sections.count && !reader.builder.is_damaged; index++) {
        read_relocations(&reader, index);
    }
    elf_read_dynamic(&reader.builder);
    read_starts(arena, image);
    image->platform = platform_of(image, &header);
    return finish(&reader);
}

static Defect read_file(Arena *arena, ImageFile file, Image *image) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file.bytes.data, file.bytes.size);
    Defect defect = read_open_file(arena, elf, file, image);
    elf_end(elf);
    return defect;
}

static bool claims(Bytes start) {
    return BYTES_START_WITH(start, ELFMAG);
}

const ImageFormat format_elf = {claims, read_file};
