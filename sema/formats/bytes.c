#include "sema/formats/bytes.h"

#include <string.h>

static bool holds(Bytes whole, uint64_t offset, uint64_t size) {
    return offset <= whole.size && size <= whole.size - offset;
}

Bytes bytes_part(Bytes whole, uint64_t offset, uint64_t size, bool *is_damaged) {
    *is_damaged |= size && !holds(whole, offset, size);
    return size && holds(whole, offset, size) ? (Bytes){whole.data + offset, size} : (Bytes){0};
}

Bytes bytes_from(Bytes whole, uint64_t offset) {
    return offset < whole.size ? (Bytes){whole.data + offset, whole.size - offset} : (Bytes){0};
}

bool bytes_match(Bytes bytes, const char *magic, size_t size) {
    return bytes.data && bytes.size >= size && memcmp(bytes.data, magic, size) == 0;
}

uint64_t little_endian(Bytes bytes, uint64_t offset, unsigned size) {
    uint64_t number = 0;
    for (unsigned index = holds(bytes, offset, size) ? size : 0; index > 0; index--) {
        number = number << 8 | bytes.data[offset + index - 1];
    }
    return number;
}

uint64_t big_endian(Bytes bytes, uint64_t offset, unsigned size) {
    uint64_t number = 0;
    for (unsigned index = 0; index < size && holds(bytes, offset, size); index++) {
        number = number << 8 | bytes.data[offset + index];
    }
    return number;
}

const char *bytes_string(Bytes table, uint64_t offset, bool *is_damaged) {
    Bytes rest = bytes_from(table, offset);
    bool is_ended = rest.size && (!rest.data[rest.size - 1] || memchr(rest.data, 0, rest.size));
    *is_damaged |= !is_ended;
    return is_ended ? (const char *)rest.data : "";
}

unsigned stream_byte(Bytes *stream, bool *is_damaged) {
    unsigned byte = stream->size ? stream->data[0] : 0;
    *is_damaged |= !stream->size;
    *stream = bytes_from(*stream, 1);
    return byte;
}

static uint64_t stream_leb128(Bytes *stream, bool is_signed, bool *is_damaged) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        unsigned byte = stream_byte(stream, is_damaged);
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return is_signed && shift + 7 < 64 ? (uint64_t)signed_field(number, 0, shift + 7)
                                               : number;
        }
    }
    *is_damaged = true;
    return 0;
}

uint64_t stream_uleb128(Bytes *stream, bool *is_damaged) {
    return stream_leb128(stream, false, is_damaged);
}

uint64_t stream_sleb128(Bytes *stream, bool *is_damaged) {
    return stream_leb128(stream, true, is_damaged);
}

const char *stream_string(Bytes *stream, bool *is_damaged) {
    const char *string = bytes_string(*stream, 0, is_damaged);
    *stream = bytes_from(*stream, strlen(string) + 1);
    return string;
}
