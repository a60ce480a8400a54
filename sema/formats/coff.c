/* COFF objects for ARM64, also those made with /bigobj, as Microsoft's "PE Format" lays them down.
 */
#include "sema/formats/coff_tables.h"
#include "sema/formats/functions.h"

#include <string.h>

#define BIG_OBJECT_CLASS "\xC7\xA1\xBA\xD1\xEE\xBA\xA9\x4B\xAF\x20\xFA\xF6\x6A\xA4\xDC\xB8"

enum { BIG_HEADER_SIZE = 56, BIG_SYMBOL_SIZE = 20, RELOCATION_SIZE = 10, PAGE_BITS = 12 };
enum { HAS_MANY_RELOCATIONS = 0x01000000 };

typedef enum {
    RELOCATION_ADDRESS32 = 1,
    RELOCATION_FROM_BASE = 2,
    RELOCATION_BRANCH26 = 3,
    RELOCATION_PAGE = 4,
    RELOCATION_ADR = 5,
    RELOCATION_PAGE_OFFSET_ADD = 6,
    RELOCATION_PAGE_OFFSET_ACCESS = 7,
    RELOCATION_THREAD_LOW_ADD = 9,
    RELOCATION_THREAD_HIGH_ADD = 10,
    RELOCATION_THREAD_LOW_ACCESS = 11,
    RELOCATION_ADDRESS64 = 14,
    RELOCATION_BRANCH19 = 15,
    RELOCATION_BRANCH14 = 16,
    RELOCATION_DISTANCE = 17
} CoffRelocation;

/* COFF keeps an addend in the bytes that it relocates. */
static RawRelocation translated(CoffRelocation kind, uint64_t stored) {
    uint32_t word = (uint32_t)stored;
    int64_t reach = signed_field(bit_field(word, 5, 19) << 2 | bit_field(word, 29, 2), 0, 21);
    unsigned scale = 0;
    unsigned low_bits = low_bits_relocation(word, &scale);
    switch (kind) {
    case RELOCATION_ADDRESS32:
    case RELOCATION_FROM_BASE:
        return (RawRelocation){.type = R_AARCH64_ABS32, .addend = signed_field(word, 0, 32)};
    case RELOCATION_ADDRESS64:
        return (RawRelocation){.type = R_AARCH64_ABS64, .addend = (int64_t)stored};
    case RELOCATION_DISTANCE:
        return (RawRelocation){.type = R_AARCH64_PREL32, .addend = signed_field(word, 0, 32) - 4};
    case RELOCATION_BRANCH26:
        return (RawRelocation){.type = word >> 31 ? R_AARCH64_CALL26 : R_AARCH64_JUMP26,
                               .addend = 4 * signed_field(word, 0, 26)};
    case RELOCATION_BRANCH19:
        return (RawRelocation){.type = R_AARCH64_CONDBR19, .addend = 4 * signed_field(word, 5, 19)};
    case RELOCATION_BRANCH14:
        return (RawRelocation){.type = R_AARCH64_TSTBR14, .addend = 4 * signed_field(word, 5, 14)};
    case RELOCATION_PAGE:
        return (RawRelocation){.type = R_AARCH64_ADR_PREL_PG_HI21, .addend = reach};
    case RELOCATION_ADR:
        return (RawRelocation){.type = R_AARCH64_ADR_PREL_LO21, .addend = reach};
    case RELOCATION_PAGE_OFFSET_ADD:
    case RELOCATION_PAGE_OFFSET_ACCESS:
        return (RawRelocation){.type = low_bits,
                               .addend = (int64_t)(bit_field(word, 10, 12) << scale)};
    case RELOCATION_THREAD_HIGH_ADD:
        return (RawRelocation){.type = R_AARCH64_TLSLE_ADD_TPREL_HI12};
    case RELOCATION_THREAD_LOW_ADD:
    case RELOCATION_THREAD_LOW_ACCESS:
        return (RawRelocation){.type = R_AARCH64_TLSLE_ADD_TPREL_LO12_NC};
    default:
        return (RawRelocation){0};
    }
}

/* What a symbol such as __imp_NAME is the slot of, or NULL. MinGW has its own slots for data. */
static const char *slot_of(const char *name) {
    const char *imported = after_prefix(name, "__imp_");
    return imported ? imported : after_prefix(name, ".refptr.");
}

/* `pages` has, for each symbol, the addend of its last adrp: the low bits hold only their part. */
static void read_relocation(ImageBuilder *builder, ImageSection *section, Bytes entry,
                            size_t symbol_count, int64_t *pages) {
    const Image *image = builder->image;
    uint64_t address = little_endian(entry, 0, 4);
    size_t index = little_endian(entry, 4, 4);
    CoffRelocation kind = (CoffRelocation)little_endian(entry, 8, 2);
    RawRelocation raw = translated(
        kind, image_number(image, section, address, kind == RELOCATION_ADDRESS64 ? 8 : 4));
    builder->is_damaged |= index >= symbol_count;
    if (!raw.type || builder->is_damaged) {
        return;
    }
    raw.address = address;
    raw.symbol = index + 1;
    if (kind == RELOCATION_PAGE) {
        pages[index] = raw.addend;
    } else if ((kind == RELOCATION_PAGE_OFFSET_ADD || kind == RELOCATION_PAGE_OFFSET_ACCESS) &&
               bit_field((uint64_t)pages[index], 0, PAGE_BITS) == (uint64_t)raw.addend) {
        raw.addend = pages[index];
    }
    /* MSVC also adds the low bits first and loads after, which stays a use of the slot. */
    const char *imported = slot_of(image->symbols.items[index].name);
    if (imported && (kind == RELOCATION_PAGE || kind == RELOCATION_PAGE_OFFSET_ACCESS)) {
        raw.type = kind == RELOCATION_PAGE ? R_AARCH64_ADR_GOT_PAGE : R_AARCH64_LD64_GOT_LO12_NC;
        raw.symbol = image_symbol_named(builder, imported);
    }
    image_relocate(builder, section, raw);
}

static void read_relocations(ImageBuilder *builder, const CoffTables *tables) {
    size_t symbol_count = builder->image->symbols.count;
    int64_t *pages = NEW_ARRAY(builder->arena, int64_t, symbol_count);
    for (size_t index = 0; index < tables->addresses.count; index++) {
        ImageSection *section = &builder->image->sections.items[index + 1];
        Bytes header = bytes_from(tables->headers, index * COFF_SECTION_SIZE);
        uint64_t offset = little_endian(header, 24, 4);
        bool has_many = little_endian(header, 36, 4) & HAS_MANY_RELOCATIONS;
        uint64_t count =
            has_many ? little_endian(builder->file, offset, 4) : little_endian(header, 32, 2);
        Bytes entries =
            bytes_part(builder->file, offset, count * RELOCATION_SIZE, &builder->is_damaged);
        for (size_t at = has_many ? RELOCATION_SIZE : 0;
             section->flags & SHF_ALLOC && at < entries.size && !builder->is_damaged;
             at += RELOCATION_SIZE) {
            read_relocation(builder, section, bytes_from(entries, at), symbol_count, pages);
        }
    }
}

/* Compilers tell the linker, by this symbol, which of its protections they serve. */
static bool is_signed_by_compiler(const CoffTables *tables) {
    for (size_t at = 0; at < tables->symbols.size; at += tables->symbol_size) {
        if (BYTES_START_WITH(bytes_from(tables->symbols, at), "@feat.00")) {
            return true;
        }
    }
    return false;
}

static bool is_anonymous(Bytes start) {
    return BYTES_START_WITH(start, "\0\0\xFF\xFF");
}

static Defect read_file(Arena *arena, ImageFile file, Image *image) {
    Bytes bytes = file.bytes;
    bool is_big = is_anonymous(bytes);
    Defect defect = coff_machine_defect(arena, little_endian(bytes, is_big ? 6 : 0, 2));
    if (is_big && !little_endian(bytes, 4, 2) && defect.kind != DEFECT_FOREIGN) {
        return (Defect){DEFECT_NO_CODE, "it only names an import; check the DLL"};
    }
    if (defect.kind) {
        return defect;
    }
    if (is_big && !BYTES_START_WITH(bytes_from(bytes, 12), BIG_OBJECT_CLASS)) {
        return (Defect){DEFECT_UNSUPPORTED,
                        "it holds no machine code yet (/GL); check the linked file"};
    }
    ImageBuilder builder = image_begin(arena, bytes, image, ARCH_AARCH64);
    image->platform = PLATFORM_WINDOWS;
    image->is_object = true;
    CoffTables tables = {.symbol_size = is_big ? BIG_SYMBOL_SIZE : COFF_SYMBOL_SIZE};
    uint64_t count = is_big ? little_endian(bytes, 44, 4) : little_endian(bytes, 2, 2);
    tables.headers = bytes_part(bytes, is_big ? BIG_HEADER_SIZE : COFF_HEADER_SIZE,
                                count * COFF_SECTION_SIZE, &builder.is_damaged);
    builder.is_damaged |= bytes.size < (is_big ? BIG_HEADER_SIZE : COFF_HEADER_SIZE);
    coff_find_symbols(&builder, &tables, little_endian(bytes, is_big ? 48 : 8, 4),
                      little_endian(bytes, is_big ? 52 : 12, 4));
    image->is_hand_written = !is_signed_by_compiler(&tables);
    coff_read_sections(&builder, &tables);
    coff_read_symbols(&builder, &tables);
    read_relocations(&builder, &tables);
    if (!image->is_hand_written) {
        functions_measure(arena, image);
    }
    return image_finish(&builder);
}

/* An object has no magic number, but it names a machine and has no optional header. */
static bool claims(Bytes start) {
    return is_anonymous(start)
               ? coff_machine_title(little_endian(start, 6, 2)) != NULL
               : coff_machine_title(little_endian(start, 0, 2)) && start.size >= COFF_HEADER_SIZE &&
                     !little_endian(start, 16, 2) && little_endian(start, 8, 4) >= COFF_HEADER_SIZE;
}

const ImageFormat format_coff = {claims, read_file};
