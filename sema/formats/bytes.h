/* Reading within bounds from bytes that may be damaged. */
#ifndef NEONCHECK_SEMA_FORMATS_BYTES_H
#define NEONCHECK_SEMA_FORMATS_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const unsigned char *data;
    size_t size;
} Bytes;

/* Empty, and sets `is_damaged`, unless the part lies within the whole. */
Bytes bytes_part(Bytes whole, uint64_t offset, uint64_t size, bool *is_damaged);
/* What follows the offset; empty if that is beyond the end. */
Bytes bytes_from(Bytes whole, uint64_t offset);
bool bytes_match(Bytes bytes, const char *magic, size_t size);
#define BYTES_START_WITH(bytes, literal) bytes_match((bytes), (literal), sizeof(literal) - 1)

/* Numbers of up to 8 bytes, which are 0 beyond the end. */
uint64_t little_endian(Bytes bytes, uint64_t offset, unsigned size);
uint64_t big_endian(Bytes bytes, uint64_t offset, unsigned size);
/* "", and sets `is_damaged`, unless a terminator follows within the table. */
const char *bytes_string(Bytes table, uint64_t offset, bool *is_damaged);

/* These take from the front of a stream. At its end they set `is_damaged`, and give 0 or "". */
unsigned stream_byte(Bytes *stream, bool *is_damaged);
uint64_t stream_uleb128(Bytes *stream, bool *is_damaged);
uint64_t stream_sleb128(Bytes *stream, bool *is_damaged); /* in two's complement */
const char *stream_string(Bytes *stream, bool *is_damaged);

static inline uint64_t bit_field(uint64_t word, unsigned first, unsigned width) {
    return word >> first & (UINT64_MAX >> (64 - width));
}

static inline int64_t signed_field(uint64_t word, unsigned first, unsigned width) {
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (int64_t)((bit_field(word, first, width) ^ sign) - sign);
}

#endif
