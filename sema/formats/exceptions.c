#include "sema/formats/exceptions.h"

#include "sema/formats/bytes.h"

enum { ENCODED_AS_ULEB128 = 1, ENCODED_IN_4_BYTES = 3, OMITTED = 0xFF };

static Bytes bytes_at(const Image *image, uint64_t address) {
    const ImageSection *section = image_section_at(image, address);
    return section && section->bytes
               ? bytes_from((Bytes){section->bytes, section->size}, address - section->address)
               : (Bytes){0};
}

static uint64_t take_offset(Bytes *stream, unsigned encoding, bool *is_damaged) {
    if (encoding == ENCODED_AS_ULEB128) {
        return stream_uleb128(stream, is_damaged);
    }
    uint64_t offset = little_endian(bytes_part(*stream, 0, 4, is_damaged), 0, 4);
    *stream = bytes_from(*stream, 4);
    return offset;
}

static bool read_call_sites(Arena *arena, Bytes table, uint64_t function, LandingPads *pads) {
    bool is_damaged = false;
    bool counts_from_function = stream_byte(&table, &is_damaged) == OMITTED;
    if (stream_byte(&table, &is_damaged) != OMITTED) {
        stream_uleb128(&table, &is_damaged); /* where the types are */
    }
    unsigned encoding = stream_byte(&table, &is_damaged);
    if (!counts_from_function ||
        (encoding != ENCODED_AS_ULEB128 && encoding != ENCODED_IN_4_BYTES)) {
        return false;
    }
    uint64_t size = stream_uleb128(&table, &is_damaged);
    for (Bytes sites = bytes_part(table, 0, size, &is_damaged); sites.size && !is_damaged;) {
        uint64_t start = function + take_offset(&sites, encoding, &is_damaged);
        uint64_t end = start + take_offset(&sites, encoding, &is_damaged);
        uint64_t pad = take_offset(&sites, encoding, &is_damaged);
        stream_uleb128(&sites, &is_damaged); /* which types it catches */
        if (pad) {
            PUSH(arena, *pads, (LandingPad){start, end, function + pad});
        }
    }
    return !is_damaged;
}

/* All that a frame's description is augmented with is the distance to that table. */
bool landing_pads_read(Arena *arena, const Image *image, uint64_t function, LandingPads *pads) {
    const FunctionStart *start = image_start_at(image, function);
    Bytes augmentation = start && start->augmentation && !image->is_big_endian
                             ? bytes_at(image, start->augmentation)
                             : (Bytes){0};
    unsigned size = (unsigned)little_endian(augmentation, 0, 1);
    if (augmentation.size <= size || (size && size != 4 && size != 8)) {
        return false;
    }
    int64_t distance = size ? signed_field(little_endian(augmentation, 1, size), 0, 8 * size) : 0;
    return !distance ||
           read_call_sites(arena, bytes_at(image, start->augmentation + 1 + (uint64_t)distance),
                           function, pads);
}
