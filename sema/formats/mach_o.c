/* Mach-O for arm64 and arm64e, as Apple's mach-o/loader.h, nlist.h and arm64/reloc.h lay it down.
 */
#include "sema/formats/functions.h"
#include "sema/formats/mach_o_loader.h"
#include "support/words.h"

#include <string.h>

enum { CPU_X86 = 7, CPU_ARM = 12, CPU_POWERPC = 18, CPU_64_BITS = 0x01000000 };
enum { FILE_OBJECT = 1, FILE_PROGRAM = 2, FILE_STUB = 9, FILE_DEBUGGING = 10 };
enum { HEADER_SIZE = 32, SEGMENT_SIZE = 72, SECTION_SIZE = 80, SYMBOL_SIZE = 16, NAME_SIZE = 16 };
enum { SUBSECTIONS_VIA_SYMBOLS = 0x2000, HAS_INSTRUCTIONS = 0x400, IS_DEBUGGING = 0x02000000 };

/* Without the bit that says that dyld must understand it. */
typedef enum {
    COMMAND_SYMBOLS = 0x02,
    COMMAND_THREAD = 0x05,
    COMMAND_LIBRARY = 0x0C,
    COMMAND_WEAK_LIBRARY = 0x18,
    COMMAND_SEGMENT = 0x19,
    COMMAND_ROUTINES = 0x1A,
    COMMAND_RUN_PATH = 0x1C,
    COMMAND_OPCODES = 0x22,
    COMMAND_STARTS = 0x26,
    COMMAND_MAIN = 0x28,
    COMMAND_ENCRYPTION = 0x2C,
    COMMAND_EXPORTS = 0x33,
    COMMAND_CHAINS = 0x34
} LoadCommand;

typedef enum {
    TYPE_ZEROS = 1,
    TYPE_POINTERS = 6,
    TYPE_LAZY_POINTERS = 7,
    TYPE_STUBS = 8,
    TYPE_INITIALISERS = 9,
    TYPE_FINALISERS = 10,
    TYPE_LARGE_ZEROS = 12,
    TYPE_THREAD_ZEROS = 18,
    TYPE_INITIALISER_OFFSETS = 22
} SectionType;

typedef enum {
    RELOCATION_UNSIGNED,
    RELOCATION_SUBTRACTOR,
    RELOCATION_BRANCH,
    RELOCATION_PAGE,
    RELOCATION_PAGE_OFFSET,
    RELOCATION_GOT_PAGE,
    RELOCATION_GOT_PAGE_OFFSET,
    RELOCATION_POINTER_TO_GOT,
    RELOCATION_THREAD_PAGE,
    RELOCATION_THREAD_PAGE_OFFSET,
    RELOCATION_ADDEND,
    RELOCATION_SIGNED_POINTER
} MachORelocation;

typedef struct {
    ImageBuilder builder;
    LoaderTables tables;
    LIST(Bytes) headers; /* of the sections */
    Bytes symbols, names;
    uint64_t main_offset;
    bool is_encrypted;
} MachOReader;

/* The bytes whose offset and size a command holds side by side. */
static Bytes named_bytes(MachOReader *reader, Bytes command, uint64_t at, uint64_t unit) {
    return bytes_part(reader->builder.file, little_endian(command, at, 4),
                      little_endian(command, at + 4, 4) * unit, &reader->builder.is_damaged);
}

static SectionRole role_of(SectionType type, const char *name) {
    switch (type) {
    case TYPE_STUBS:
        return SECTION_STUBS;
    case TYPE_POINTERS:
    case TYPE_LAZY_POINTERS:
        return SECTION_SLOTS;
    case TYPE_INITIALISERS:
        return SECTION_INITIALISERS;
    case TYPE_FINALISERS:
        return SECTION_FINALISERS;
    default:
        return is_among(name, "__eh_frame __unwind_info __compact_unwind __gcc_except_tab "
                              "__stub_helper __init_offsets")
                   ? SECTION_METADATA
                   : SECTION_PLAIN;
    }
}

static void read_section(MachOReader *reader, Bytes header) {
    ImageBuilder *builder = &reader->builder;
    const char *name = copy_bytes(builder->arena, (const char *)header.data, NAME_SIZE);
    const char *segment =
        copy_bytes(builder->arena, (const char *)header.data + NAME_SIZE, NAME_SIZE);
    uint64_t attributes = little_endian(header, 64, 4);
    SectionType type = (SectionType)(attributes & 0xFF);
    bool is_zero = type == TYPE_ZEROS || type == TYPE_LARGE_ZEROS || type == TYPE_THREAD_ZEROS;
    ImageSection section = {name, builder->image->is_object ? 0 : little_endian(header, 32, 8),
                            little_endian(header, 40, 8), .role = role_of(type, name),
                            .type = is_zero ? SHT_NOBITS : SHT_PROGBITS};
    Bytes bytes = bytes_part(builder->file, little_endian(header, 48, 4),
                             is_zero ? 0 : section.size, &builder->is_damaged);
    bool is_text = starts_with(segment, "__TEXT");
    bool is_code =
        (attributes & HAS_INSTRUCTIONS || attributes >> 31) && section.role != SECTION_METADATA;
    section.bytes = bytes.data;
    section.flags = (attributes & IS_DEBUGGING ? 0U : SHF_ALLOC) | (is_text ? 0U : SHF_WRITE) |
                    (is_code ? SHF_EXECINSTR : 0U);
    section.is_constant = is_text || ends_with(segment, "_CONST") || equal(name, "__const");
    image_add_section(builder, section);
    PUSH(builder->arena, reader->headers, header);
    reader->tables.unwinding = equal(name, "__unwind_info") ? bytes : reader->tables.unwinding;
}

static void read_segment(MachOReader *reader, Bytes command) {
    ImageBuilder *builder = &reader->builder;
    uint64_t address = little_endian(command, 24, 8);
    Bytes bytes = bytes_part(builder->file, little_endian(command, 40, 8),
                             little_endian(command, 48, 8), &builder->is_damaged);
    reader->tables.base = bytes.data == builder->file.data ? address : reader->tables.base;
    PUSH(builder->arena, reader->tables.segments, address);
    Bytes headers = bytes_part(command, SEGMENT_SIZE, little_endian(command, 64, 4) * SECTION_SIZE,
                               &builder->is_damaged);
    for (size_t at = 0; at < headers.size; at += SECTION_SIZE) {
        read_section(reader, (Bytes){headers.data + at, SECTION_SIZE});
    }
}

static const char *command_path(Bytes command) {
    return bytes_string(command, little_endian(command, 8, 4), &(bool){false});
}

static void read_command(MachOReader *reader, Bytes command) {
    LoaderTables *tables = &reader->tables;
    Image *image = reader->builder.image;
    switch (little_endian(command, 0, 4) & INT32_MAX) {
    case COMMAND_SEGMENT:
        read_segment(reader, command);
        break;
    case COMMAND_SYMBOLS:
        reader->symbols = named_bytes(reader, command, 8, SYMBOL_SIZE);
        reader->names = named_bytes(reader, command, 16, 1);
        break;
    case COMMAND_OPCODES:
        tables->rebases = named_bytes(reader, command, 8, 1);
        tables->binds = named_bytes(reader, command, 16, 1);
        tables->weak_binds = named_bytes(reader, command, 24, 1);
        tables->lazy_binds = named_bytes(reader, command, 32, 1);
        tables->exports = named_bytes(reader, command, 40, 1);
        break;
    case COMMAND_CHAINS:
        tables->chained_fixups = named_bytes(reader, command, 8, 1);
        break;
    case COMMAND_EXPORTS:
        tables->exports = named_bytes(reader, command, 8, 1);
        break;
    case COMMAND_STARTS:
        tables->function_starts = named_bytes(reader, command, 8, 1);
        break;
    case COMMAND_MAIN:
        reader->main_offset = little_endian(command, 8, 8);
        break;
    case COMMAND_THREAD: /* pc follows x0 to x30 and sp */
        image->entry = little_endian(command, 16 + 32 * 8, 8);
        break;
    case COMMAND_ROUTINES:
        PUSH(reader->builder.arena, image->initialisers, little_endian(command, 8, 8));
        break;
    case COMMAND_LIBRARY:
    case COMMAND_WEAK_LIBRARY:
        PUSH(reader->builder.arena, image->needed, command_path(command));
        break;
    case COMMAND_RUN_PATH:
        PUSH(reader->builder.arena, image->run_paths, command_path(command));
        break;
    case COMMAND_ENCRYPTION:
        reader->is_encrypted |= little_endian(command, 16, 4) != 0;
        break;
    default:
        break;
    }
}

static void read_commands(MachOReader *reader) {
    ImageBuilder *builder = &reader->builder;
    Bytes rest = bytes_part(builder->file, HEADER_SIZE, little_endian(builder->file, 20, 4),
                            &builder->is_damaged);
    builder->is_damaged |= !rest.size;
    for (uint64_t left = little_endian(builder->file, 16, 4); left && !builder->is_damaged;
         left--) {
        Bytes command = bytes_part(rest, 0, little_endian(rest, 4, 4), &builder->is_damaged);
        builder->is_damaged |= command.size < 8;
        read_command(reader, command);
        rest = bytes_from(rest, command.size);
    }
}

/* An object's sections have addresses of their own, which ELF's do not. */
static uint64_t shift_of(const MachOReader *reader, size_t section) {
    return reader->builder.image->is_object
               ? little_endian(reader->headers.items[section - 1], 32, 8)
               : 0;
}

static ImageSymbol symbol_of(MachOReader *reader, Bytes entry) {
    enum { EXTERNAL = 1, KIND = 0xE, DEFINED = 0xE, PRIVATE = 0x10, DEBUGGING = 0xE0, WEAK = 0x80 };
    const Image *image = reader->builder.image;
    uint64_t type = little_endian(entry, 4, 1);
    size_t index = little_endian(entry, 5, 1);
    if (type & DEBUGGING) {
        return (ImageSymbol){""};
    }
    const char *name =
        bytes_string(reader->names, little_endian(entry, 0, 4), &reader->builder.is_damaged);
    ImageSymbol symbol = {without_underscore(name)};
    symbol.binding = !(type & EXTERNAL)                  ? STB_LOCAL
                     : little_endian(entry, 6, 2) & WEAK ? STB_WEAK
                                                         : STB_GLOBAL;
    /* What a linked file exports is in its trie. */
    symbol.visibility = type & PRIVATE || !image->is_object ? STV_HIDDEN : STV_DEFAULT;
    if ((type & KIND) != DEFINED || !index || index >= image->sections.count) {
        return symbol;
    }
    symbol.section = &image->sections.items[index];
    symbol.address = little_endian(entry, 8, 8) - shift_of(reader, index);
    if (starts_with(name, "ltmp")) {
        symbol.name = "";
    } else if (!section_is_code(symbol.section)) {
        symbol.type = STT_OBJECT;
    } else if (type & EXTERNAL || (image->is_object && !image->is_hand_written && name[0] != 'L')) {
        symbol.type = STT_FUNC;
    }
    return symbol;
}

/* In an object, a symbol for each section follows those of the file. */
static void read_symbols(MachOReader *reader) {
    ImageBuilder *builder = &reader->builder;
    Image *image = builder->image;
    for (size_t at = 0; at < reader->symbols.size; at += SYMBOL_SIZE) {
        ImageSymbol symbol = symbol_of(reader, bytes_from(reader->symbols, at));
        image->has_symbol_table |=
            image->is_object || (symbol.section && symbol.binding == STB_LOCAL);
        image_add_symbol(builder, symbol);
    }
    for (size_t index = 1; image->is_object && index < image->sections.count; index++) {
        image_add_symbol(builder,
                         (ImageSymbol){"", &image->sections.items[index], .type = STT_SECTION});
    }
}

static unsigned instruction_relocation(MachORelocation kind, uint32_t instruction) {
    switch (kind) {
    case RELOCATION_BRANCH:
        return instruction >> 31 ? R_AARCH64_CALL26 : R_AARCH64_JUMP26;
    case RELOCATION_PAGE:
        return R_AARCH64_ADR_PREL_PG_HI21;
    case RELOCATION_PAGE_OFFSET:
        return low_bits_relocation(instruction, &(unsigned){0});
    case RELOCATION_GOT_PAGE:
    case RELOCATION_THREAD_PAGE:
        return R_AARCH64_ADR_GOT_PAGE;
    case RELOCATION_GOT_PAGE_OFFSET:
    case RELOCATION_THREAD_PAGE_OFFSET:
        return R_AARCH64_LD64_GOT_LO12_NC;
    default:
        return R_AARCH64_NONE;
    }
}

/* An addend, or a symbol to subtract, is an entry of its own before the one that it belongs to. */
static void read_relocation(MachOReader *reader, ImageSection *section, uint64_t entry,
                            uint64_t before) {
    const Image *image = reader->builder.image;
    MachORelocation kind = (MachORelocation)(entry >> 60);
    uint64_t number = bit_field(entry, 32, 24);
    bool names_symbol = bit_field(entry, 59, 1);
    unsigned size = 1U << bit_field(entry, 57, 2);
    size_t symbol_count = reader->symbols.size / SYMBOL_SIZE;
    if (names_symbol ? number >= symbol_count : !number || number > reader->headers.count) {
        reader->builder.is_damaged = true;
        return;
    }
    RawRelocation raw = {entry & UINT32_MAX,
                         .symbol = names_symbol ? number + 1 : symbol_count + number};
    uint64_t stored = image_number(image, section, raw.address, size);
    raw.type = instruction_relocation(kind, (uint32_t)stored);
    raw.addend = before >> 60 == RELOCATION_ADDEND ? signed_field(before, 32, 24) : 0;
    if (!raw.type) {
        uint64_t addend =
            (uint64_t)signed_field(stored, 0, kind == RELOCATION_UNSIGNED ? 8 * size : 32);
        raw.type = size == 8 ? R_AARCH64_ABS64 : R_AARCH64_ABS32;
        if (before >> 60 == RELOCATION_SUBTRACTOR && bit_field(before, 32, 24) < symbol_count) {
            const ImageSymbol *base = &image->symbols.items[bit_field(before, 32, 24)];
            addend += base->section == section ? raw.address - base->address : 0;
            raw.type = size == 8 ? R_AARCH64_PREL64 : R_AARCH64_PREL32;
        }
        raw.addend = kind == RELOCATION_POINTER_TO_GOT
                         ? 0
                         : (int64_t)(addend - (names_symbol ? 0 : shift_of(reader, number)));
    }
    image_relocate(&reader->builder, section, raw);
}

static void read_relocations(MachOReader *reader) {
    for (size_t index = 0; index < reader->headers.count; index++) {
        ImageSection *section = &reader->builder.image->sections.items[index + 1];
        Bytes entries = named_bytes(reader, reader->headers.items[index], 56, 8);
        for (size_t at = 0;
             section->flags & SHF_ALLOC && at < entries.size && !reader->builder.is_damaged;
             at += 8) {
            uint64_t entry = little_endian(entries, at, 8);
            if (entry >> 60 != RELOCATION_ADDEND && entry >> 60 != RELOCATION_SUBTRACTOR) {
                read_relocation(reader, section, entry, at ? little_endian(entries, at - 8, 8) : 0);
            }
        }
    }
}

/* A symbol at the start of a function that can be unwound is that function's. */
static void size_symbols(Image *image) {
    EACH (symbol, image->symbols) {
        const FunctionStart *start =
            symbol->section ? image_start_at(image, symbol->address) : NULL;
        if (start && start->size && section_is_code(symbol->section)) {
            symbol->type = STT_FUNC;
            symbol->size = start->size;
        }
    }
}

static void read_linked(MachOReader *reader, bool is_program) {
    ImageBuilder *builder = &reader->builder;
    Image *image = builder->image;
    /* A program lists all its global symbols, though nothing calls them from outside. */
    mach_o_read_exports(builder, &reader->tables);
    EACH (symbol, image->symbols) {
        symbol->visibility = is_program ? STV_HIDDEN : symbol->visibility;
    }
    mach_o_read_fixups(builder, &reader->tables);
    mach_o_read_starts(builder, &reader->tables);
    size_symbols(image);
    image->entry = reader->main_offset ? reader->tables.base + reader->main_offset : image->entry;
    for (size_t index = 0; index < reader->headers.count; index++) {
        const ImageSection *section = &image->sections.items[index + 1];
        if (little_endian(reader->headers.items[index], 64, 1) != TYPE_INITIALISER_OFFSETS) {
            continue;
        }
        for (uint64_t at = 0; section->bytes && at + 4 <= section->size; at += 4) {
            PUSH(builder->arena, image->initialisers,
                 reader->tables.base + image_number(image, section, section->address + at, 4));
        }
    }
}

static Defect header_defect(Arena *arena, Bytes file) {
    if (file.size < HEADER_SIZE) {
        return defect_damaged();
    }
    uint64_t cpu = file.data[0] == 0xFE ? big_endian(file, 4, 4) : little_endian(file, 4, 4);
    uint64_t kind = little_endian(file, 12, 4);
    if ((cpu & 0xFF) != CPU_ARM) {
        return defect_foreign(arena, cpu == (CPU_X86 | CPU_64_BITS) ? "x86-64"
                                     : cpu == CPU_X86               ? "32-bit x86"
                                     : (cpu & 0xFF) == CPU_POWERPC
                                         ? "PowerPC"
                                         : format(arena, "Mach-O's CPU type %u", (unsigned)cpu));
    }
    if (kind == FILE_STUB || kind == FILE_DEBUGGING) {
        return (Defect){DEFECT_NO_CODE, "it holds only symbols or debugging information; name the "
                                        "file that it belongs to"};
    }
    if (cpu != (CPU_ARM | CPU_64_BITS) || file.data[0] != 0xCF) {
        return (Defect){DEFECT_UNSUPPORTED, "it is Mach-O with 32-bit pointers, which is not read"};
    }
    return (Defect){0};
}

static Defect read_file(Arena *arena, ImageFile file, Image *image) {
    Defect defect = header_defect(arena, file.bytes);
    if (defect.kind) {
        return defect;
    }
    MachOReader reader = {image_begin(arena, file.bytes, image, ARCH_AARCH64)};
    uint64_t kind = little_endian(file.bytes, 12, 4);
    image->platform = PLATFORM_APPLE;
    image->is_object = kind == FILE_OBJECT;
    /* Compilers always promise this, and assembly seldom does. */
    image->is_hand_written =
        image->is_object && !(little_endian(file.bytes, 24, 4) & SUBSECTIONS_VIA_SYMBOLS);
    read_commands(&reader);
    if (reader.builder.is_damaged) {
        return defect_damaged();
    }
    if (reader.is_encrypted) {
        return (Defect){
            DEFECT_UNSUPPORTED,
            "its code is encrypted, as the App Store delivers it; check what was uploaded"};
    }
    read_symbols(&reader);
    if (image->is_object) {
        read_relocations(&reader);
    } else {
        read_linked(&reader, kind == FILE_PROGRAM);
    }
    if (image->is_object && !image->is_hand_written) {
        functions_measure(arena, image);
    }
    return image_finish(&reader.builder);
}

static bool claims(Bytes start) {
    return (little_endian(start, 0, 4) | 1) == 0xFEEDFACF ||
           (big_endian(start, 0, 4) | 1) == 0xFEEDFACF;
}

const ImageFormat format_mach_o = {claims, read_file};
