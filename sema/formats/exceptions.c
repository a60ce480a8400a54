#include "sema/formats/exceptions.h"

#include "sema/formats/bytes.h"

enum { ENCODED_AS_ULEB128 = 1, ENCODED_IN_4_BYTES = 3, OMITTED = 0xFF };
/* Of the index. In a damaged one, every entry may lead to the same long table. */
enum { MOST_PADS_FOR_A_BYTE = 8 };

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

static uint64_t distant_by_31_bits(uint64_t address, uint64_t word) {
    return (address + (uint64_t)signed_field(word, 0, 31)) & UINT32_MAX;
}

static int compare_pads(const void *left, const void *right) {
    const LandingPad *first = left, *second = right;
    return (first->start > second->start) - (first->start < second->start);
}

/* An entry of Arm's EHABI that is not compact leads to a personality routine, some words of
 * unwinding instructions, and then the table. */
void landing_pads_index(Arena *arena, Image *image) {
    enum { CANNOT_UNWIND = 1 };
    EACH (index, image->sections) {
        Bytes entries = {index->bytes,
                         index->type == SHT_ARM_EXIDX && index->bytes ? index->size : 0};
        for (uint64_t at = 0; at + 8 <= entries.size; at += 8) {
            uint64_t word = little_endian(entries, at + 4, 4);
            Bytes entry = word >> 31 || word == CANNOT_UNWIND
                              ? (Bytes){0}
                              : bytes_at(image, distant_by_31_bits(index->address + at + 4, word));
            size_t count = image->pads.count;
            if (entry.size > 8 && !(little_endian(entry, 0, 4) >> 31) &&
                count < index->size * MOST_PADS_FOR_A_BYTE &&
                !read_call_sites(
                    arena, bytes_from(entry, 8 + 4 * little_endian(entry, 7, 1)),
                    distant_by_31_bits(index->address + at, little_endian(entries, at, 4)) &
                        ~(uint64_t)1,
                    &image->pads)) {
                image->pads.count = count;
            }
        }
    }
    SORT(image->pads, compare_pads);
}

static LandingPads pads_within(LandingPads all, const ImageFunction *function) {
    size_t first = 0;
    for (size_t high = all.count; first < high;) {
        size_t middle = (first + high) / 2;
        if (all.items[middle].start < function->start) {
            first = middle + 1;
        } else {
            high = middle;
        }
    }
    size_t end = first;
    while (end < all.count && all.items[end].start < function->end) {
        end++;
    }
    return (LandingPads){all.items + first, end - first};
}

/* All that a frame's description is augmented with is the distance to that table. */
bool landing_pads_read(Arena *arena, const Image *image, const ImageFunction *function,
                       LandingPads *pads) {
    if (image->pads.count) {
        *pads = pads_within(image->pads, function);
        return true;
    }
    const FunctionStart *start = image_start_at(image, function->start);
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
                           function->start, pads);
}
