/* DLLs and programs for Windows on ARM64, as Microsoft's "PE Format" and "ARM64 exception
 * handling" lay them down. Addresses include the file's preferred base. */
#include "sema/formats/coff_tables.h"
#include "sema/formats/stubs.h"

#include <string.h>

enum { HEADER_POINTER = 0x3C, MAGIC_64 = 0x20B, IS_DLL = 0x2000, LACKS_RELOCATIONS = 1 };
enum { MACHINE_X86_64 = 0x8664, MACHINE_ARM64EC = 0xA641, POINTER_SIZE = 8, MOST_SECTIONS = 1024 };

typedef enum {
    DIRECTORY_EXPORTS = 0,
    DIRECTORY_IMPORTS = 1,
    DIRECTORY_UNWINDING = 3,
    DIRECTORY_RELOCATIONS = 5,
    DIRECTORY_DEBUGGING = 6,
    DIRECTORY_THREADS = 9,
    DIRECTORY_SLOTS = 12
} Directory;

typedef struct {
    ImageBuilder builder;
    CoffTables tables;
    Bytes directories;
    Image whole; /* with the sections as the file has them, across which no table reaches */
} PeReader;

/* From an address that counts from the base, to the end of its section. */
static Bytes bytes_at(PeReader *reader, uint64_t offset) {
    return image_bytes_at(&(ImageBuilder){.image = &reader->whole}, reader->tables.base + offset);
}

static uint64_t directory_offset(const PeReader *reader, Directory index) {
    return little_endian(reader->directories, 8 * (uint64_t)index, 4);
}

static Bytes directory(PeReader *reader, Directory index) {
    uint64_t offset = directory_offset(reader, index);
    return bytes_part(bytes_at(reader, offset), 0,
                      offset ? little_endian(reader->directories, 8 * (uint64_t)index + 4, 4) : 0,
                      &reader->builder.is_damaged);
}

static const char *string_at(PeReader *reader, uint64_t offset) {
    return bytes_string(bytes_at(reader, offset), 0, &reader->builder.is_damaged);
}

static void carve(PeReader *reader, uint64_t address, uint64_t size, SectionRole role) {
    ImageBuilder *builder = &reader->builder;
    ImageSection *section =
        builder->image->sections.count < MOST_SECTIONS ? image_carve(builder, address, size) : NULL;
    if (section) {
        section->role = role;
        section->flags &= ~(uint64_t)SHF_EXECINSTR;
    }
}

/* Microsoft's linker merges the lists of initialisers into .rdata, and records where they went. */
static void carve_initialisers(PeReader *reader) {
    enum { ENTRY_SIZE = 28, TYPE_GROUPS = 13 };
    Bytes entries = directory(reader, DIRECTORY_DEBUGGING);
    for (size_t at = 0; at < entries.size; at += ENTRY_SIZE) {
        if (little_endian(entries, at + 12, 4) != TYPE_GROUPS) {
            continue;
        }
        Bytes groups = bytes_part(reader->builder.file, little_endian(entries, at + 24, 4),
                                  little_endian(entries, at + 16, 4), &(bool){false});
        for (groups = bytes_from(groups, 4); groups.size;) {
            const char *name = bytes_string(groups, 8, &(bool){false});
            if (starts_with(name, ".CRT$") && coff_section_role(name)) {
                carve(reader, reader->tables.base + little_endian(groups, 0, 4),
                      little_endian(groups, 4, 4), coff_section_role(name));
            }
            groups = bytes_from(groups, 8 + (strlen(name) + 4) / 4 * 4);
        }
        return;
    }
}

static void read_thread_callbacks(PeReader *reader) {
    Image *image = reader->builder.image;
    uint64_t address = little_endian(directory(reader, DIRECTORY_THREADS), 24, POINTER_SIZE);
    Bytes list = address ? bytes_at(reader, address - reader->tables.base) : (Bytes){0};
    for (size_t at = 0; little_endian(list, at, POINTER_SIZE); at += POINTER_SIZE) {
        PUSH(reader->builder.arena, image->initialisers, little_endian(list, at, POINTER_SIZE));
    }
}

static void read_exports(PeReader *reader) {
    ImageBuilder *builder = &reader->builder;
    Bytes table = directory(reader, DIRECTORY_EXPORTS);
    uint64_t name_count = little_endian(table, 24, 4);
    Bytes offsets = bytes_part(bytes_at(reader, little_endian(table, 28, 4)), 0,
                               4 * little_endian(table, 20, 4), &builder->is_damaged);
    Bytes names = bytes_part(bytes_at(reader, little_endian(table, 32, 4)), 0, 4 * name_count,
                             &builder->is_damaged);
    Bytes indices = bytes_at(reader, little_endian(table, 36, 4));
    bool *is_named = NEW_ARRAY(builder->arena, bool, offsets.size / 4);
    /* Those with names come first, and then the rest by their ordinals. */
    for (uint64_t turn = 0; turn < name_count + offsets.size / 4 && !builder->is_damaged; turn++) {
        uint64_t index =
            turn < name_count ? little_endian(indices, 2 * turn, 2) : turn - name_count;
        uint64_t offset = little_endian(offsets, 4 * index, 4);
        bool is_forwarded = offset - directory_offset(reader, DIRECTORY_EXPORTS) < table.size;
        if (!offset || is_forwarded || (turn >= name_count && is_named[index])) {
            continue;
        }
        is_named[index] = true;
        image_export(builder,
                     turn < name_count ? string_at(reader, little_endian(names, 4 * turn, 4))
                                       : format(builder->arena, "#%u",
                                                (unsigned)(little_endian(table, 16, 4) + index)),
                     reader->tables.base + offset);
    }
}

static void read_imports(PeReader *reader) {
    enum { DESCRIPTOR_SIZE = 20 };
    ImageBuilder *builder = &reader->builder;
    uint64_t offset = directory_offset(reader, DIRECTORY_IMPORTS);
    for (Bytes descriptor = offset ? bytes_at(reader, offset) : (Bytes){0};
         little_endian(descriptor, 16, 4) && !builder->is_damaged;
         descriptor = bytes_from(descriptor, DESCRIPTOR_SIZE)) {
        uint64_t slots = little_endian(descriptor, 16, 4);
        Bytes list = bytes_at(
            reader, little_endian(descriptor, 0, 4) ? little_endian(descriptor, 0, 4) : slots);
        PUSH(builder->arena, builder->image->needed,
             string_at(reader, little_endian(descriptor, 12, 4)));
        uint64_t entry = 0;
        for (size_t at = 0; (entry = little_endian(list, at, POINTER_SIZE)) && !builder->is_damaged;
             at += POINTER_SIZE) {
            const char *name =
                entry >> 63 ? format(builder->arena, "%.260s#%u", LAST(builder->image->needed),
                                     (unsigned)(entry & UINT16_MAX))
                            : string_at(reader, entry + 2);
            /* A DLL may export a function under the name of one that it imports. */
            image_relocate(builder, NULL,
                           (RawRelocation){reader->tables.base + slots + at, R_AARCH64_GLOB_DAT,
                                           image_add_symbol(builder, (ImageSymbol){name})});
            LAST(builder->image->symbols).binding = STB_GLOBAL;
        }
    }
}

static void read_relocations(PeReader *reader) {
    enum { BLOCK_HEADER_SIZE = 8, TYPE_POINTER = 10 };
    ImageBuilder *builder = &reader->builder;
    for (Bytes rest = directory(reader, DIRECTORY_RELOCATIONS);
         little_endian(rest, 4, 4) >= BLOCK_HEADER_SIZE && !builder->is_damaged;
         rest = bytes_from(rest, little_endian(rest, 4, 4))) {
        Bytes block = bytes_part(rest, 0, little_endian(rest, 4, 4), &builder->is_damaged);
        for (size_t at = BLOCK_HEADER_SIZE; at < block.size; at += 2) {
            uint64_t entry = little_endian(block, at, 2);
            uint64_t offset = little_endian(block, 0, 4) + bit_field(entry, 0, 12);
            if (entry >> 12 == TYPE_POINTER) {
                image_relocate(builder, NULL,
                               (RawRelocation){reader->tables.base + offset, R_AARCH64_RELATIVE, 0,
                                               (int64_t)little_endian(bytes_at(reader, offset), 0,
                                                                      POINTER_SIZE)});
            }
        }
    }
}

/* A function's length is packed into its entry, or opens the record that the entry points to. */
static void read_starts(PeReader *reader) {
    Bytes table = directory(reader, DIRECTORY_UNWINDING);
    for (size_t at = 0; at + 8 <= table.size; at += 8) {
        uint64_t word = little_endian(table, at + 4, 4);
        uint64_t length = word & 3 ? bit_field(word, 2, 11)
                                   : bit_field(little_endian(bytes_at(reader, word), 0, 4), 0, 18);
        PUSH(reader->builder.arena, reader->builder.image->starts,
             (FunctionStart){reader->tables.base + little_endian(table, at, 4), 4 * length});
    }
}

static bool has_section(Bytes headers, const char *name) {
    for (size_t at = 0; at < headers.size; at += COFF_SECTION_SIZE) {
        if (bytes_match(bytes_from(headers, at), name, strlen(name))) {
            return true;
        }
    }
    return false;
}

static Defect read_contents(PeReader *reader, uint64_t entry, bool is_dll) {
    ImageBuilder *builder = &reader->builder;
    Image *image = builder->image;
    coff_read_sections(builder, &reader->tables);
    EACH (section, image->sections) {
        PUSH(builder->arena, reader->whole.sections, *section);
    }
    carve(reader, reader->tables.base + directory_offset(reader, DIRECTORY_SLOTS),
          directory(reader, DIRECTORY_SLOTS).size, SECTION_SLOTS);
    carve_initialisers(reader);
    carve_stubs(builder);
    coff_read_symbols(builder, &reader->tables);
    read_exports(reader);
    read_relocations(reader);
    read_imports(reader);
    read_starts(reader);
    read_thread_callbacks(reader);
    Defect defect = image_finish(builder);
    if (entry && is_dll) {
        PUSH(builder->arena, image->initialisers, reader->tables.base + entry);
    } else if (entry) {
        image->entry = reader->tables.base + entry;
    }
    return defect;
}

static Defect read_file(Arena *arena, ImageFile file, Image *image) {
    PeReader reader = {image_begin(arena, file.bytes, image, ARCH_AARCH64),
                       {.symbol_size = COFF_SYMBOL_SIZE}};
    bool *is_damaged = &reader.builder.is_damaged;
    Bytes header = bytes_from(file.bytes, little_endian(file.bytes, HEADER_POINTER, 4));
    if (!BYTES_START_WITH(header, "PE\0\0")) {
        return header.size < 4 || file.bytes.size < HEADER_POINTER + 4
                   ? defect_damaged()
                   : defect_foreign(arena, "DOS");
    }
    header = bytes_from(header, 4);
    Bytes optional = bytes_part(header, COFF_HEADER_SIZE, little_endian(header, 16, 2), is_damaged);
    reader.tables.headers = bytes_part(header, COFF_HEADER_SIZE + optional.size,
                                       little_endian(header, 2, 2) * COFF_SECTION_SIZE, is_damaged);
    if (*is_damaged || !optional.size) {
        return defect_damaged();
    }
    /* ARM64EC passes for x86-64, so that emulated programs can load it. */
    uint64_t machine = little_endian(header, 0, 2);
    bool is_disguised =
        machine == MACHINE_X86_64 && (has_section(reader.tables.headers, ".a64xrm") ||
                                      has_section(reader.tables.headers, ".hexpthk"));
    Defect defect = coff_machine_defect(arena, is_disguised ? MACHINE_ARM64EC : machine);
    if (defect.kind) {
        return defect;
    }
    *is_damaged |=
        little_endian(optional, 0, 2) != MAGIC_64 || little_endian(header, 2, 2) > MOST_SECTIONS;
    reader.tables.base = little_endian(optional, 24, 8);
    reader.directories = bytes_part(optional, 112, 8 * little_endian(optional, 108, 4), is_damaged);
    coff_find_symbols(&reader.builder, &reader.tables, little_endian(header, 8, 4),
                      little_endian(header, 12, 4));
    image->platform = PLATFORM_WINDOWS;
    image->is_at_fixed_address = little_endian(header, 18, 2) & LACKS_RELOCATIONS;
    return *is_damaged ? defect_damaged()
                       : read_contents(&reader, little_endian(optional, 16, 4),
                                       little_endian(header, 18, 2) & IS_DLL);
}

/* Other files may open with these two letters too. Linkers write one of two DOS headers. */
static bool claims(Bytes start) {
    return BYTES_START_WITH(start, "MZ\x90\0") || BYTES_START_WITH(start, "MZx\0") ||
           (BYTES_START_WITH(start, "MZ") &&
            BYTES_START_WITH(bytes_from(start, little_endian(start, HEADER_POINTER, 4)), "PE\0\0"));
}

const ImageFormat format_pe = {claims, read_file};
