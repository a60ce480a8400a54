#include "sema/formats/elf_packed.h"

/* What the relocations of one of APS2's groups share. */
enum { SHARES_INFO = 1, SHARES_STEP = 2, SHARES_ADDEND = 4, HAS_ADDEND = 8 };

static void add_relative(const Image *image, Arena *arena, RawRelocations *list, uint64_t address) {
    const ImageSection *section = image_section_at(image, address);
    if (section) {
        PUSH(arena, *list,
             (RawRelocation){address, image->arch->objects->relative_relocation, 0,
                             image->arch->objects->has_addends
                                 ? (int64_t)image_number(image, section, address, 8)
                                 : 0});
    }
}

/* An even word is an address, and an odd one a bitmap of the words that follow. */
static RawRelocations unpack_relr(ImageBuilder *builder, Arena *arena, const ImageSection *table) {
    const Image *image = builder->image;
    uint64_t size = image->word_size;
    RawRelocations list = {0};
    uint64_t next = 0;
    for (uint64_t offset = 0; offset + size <= table->size && !builder->is_damaged;
         offset += size) {
        uint64_t word = image_number(image, table, table->address + offset, image->word_size);
        if (!(word & 1)) {
            add_relative(image, arena, &list, word);
            next = word + size;
            continue;
        }
        for (unsigned bit = 1; bit < 8 * size; bit++, next += size) {
            if (word >> bit & 1) {
                add_relative(image, arena, &list, next);
            }
        }
        builder->is_damaged |= list.count > builder->file.size / size;
    }
    return list;
}

static RawRelocations unpack_android(ImageBuilder *builder, Arena *arena, Bytes stream) {
    bool *is_damaged = &builder->is_damaged;
    unsigned type_bits = builder->image->word_size == 8 ? 32 : 8;
    unsigned word_bits = 8 * builder->image->word_size;
    *is_damaged |= !BYTES_START_WITH(stream, "APS2");
    stream = bytes_from(stream, 4);
    uint64_t count = stream_sleb128(&stream, is_damaged);
    uint64_t address = stream_sleb128(&stream, is_damaged);
    uint64_t addend = 0;
    *is_damaged |= count > builder->file.size / builder->image->word_size;
    RawRelocations list = {0};
    while (list.count < count && !*is_damaged) {
        uint64_t left = stream_sleb128(&stream, is_damaged);
        uint64_t flags = stream_sleb128(&stream, is_damaged);
        uint64_t step = flags & SHARES_STEP ? stream_sleb128(&stream, is_damaged) : 0;
        uint64_t info = flags & SHARES_INFO ? stream_sleb128(&stream, is_damaged) : 0;
        addend = flags & HAS_ADDEND ? addend : 0;
        addend +=
            flags & HAS_ADDEND && flags & SHARES_ADDEND ? stream_sleb128(&stream, is_damaged) : 0;
        *is_damaged |= left > count - list.count;
        for (; left && !*is_damaged; left--) {
            address += flags & SHARES_STEP ? step : stream_sleb128(&stream, is_damaged);
            info = flags & SHARES_INFO ? info : stream_sleb128(&stream, is_damaged);
            if (flags & HAS_ADDEND && !(flags & SHARES_ADDEND)) {
                addend += stream_sleb128(&stream, is_damaged);
            }
            PUSH(arena, list,
                 (RawRelocation){bit_field(address, 0, word_bits),
                                 (unsigned)bit_field(info, 0, type_bits),
                                 bit_field(info, 0, word_bits) >> type_bits, (int64_t)addend});
        }
    }
    return list;
}

RawRelocations elf_unpack_relocations(ImageBuilder *builder, Arena *arena,
                                      const ImageSection *table) {
    if (table->bytes && (table->type == PACKED_RELR || table->type == PACKED_ANDROID_RELR)) {
        return unpack_relr(builder, arena, table);
    }
    if (table->bytes && (table->type == PACKED_ANDROID_REL || table->type == PACKED_ANDROID_RELA)) {
        return unpack_android(builder, arena, (Bytes){table->bytes, table->size});
    }
    return (RawRelocations){0};
}
