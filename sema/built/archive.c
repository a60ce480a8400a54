#include "sema/built/archive.h"

#include "support/text.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Bytes whole, names;
    bool has_index, is_damaged;
} ArchiveReader;

bool is_thin_archive(Bytes start) {
    return BYTES_START_WITH(start, "!<thin>\n");
}

bool is_archive(Bytes start) {
    return BYTES_START_WITH(start, ARMAG) || is_thin_archive(start);
}

/* Only the first is read: Microsoft's second says the same in another form. */
static void check_index(ArchiveReader *reader, const char *name, Bytes index) {
    bool is_bsd = name[0] != '/';
    unsigned size = strstr(name, "64") ? 8 : 4;
    uint64_t count = is_bsd ? little_endian(index, 0, size) / size / 2 : big_endian(index, 0, size);
    for (uint64_t row = 1; row <= count && row < index.size / size && !reader->has_index; row++) {
        uint64_t offset = is_bsd ? little_endian(index, 2 * row * size, size)
                                 : big_endian(index, row * size, size);
        reader->is_damaged |= offset >= reader->whole.size;
    }
    reader->has_index = true;
}

/* A long name lies in the table "//", or in BSD's archives at the start of the member. */
static const char *name_of(ArchiveReader *reader, const char *field, Bytes *bytes) {
    const char *own_size = after_prefix(field, "#1/");
    Bytes name = {(const unsigned char *)field, strlen(field)};
    if (own_size) {
        name = bytes_part(*bytes, 0, strtoul(own_size, NULL, 10), &reader->is_damaged);
        *bytes = bytes_from(*bytes, name.size);
    } else if (field[0] == '/') {
        name = bytes_from(reader->names, strtoul(field + 1, NULL, 10));
        reader->is_damaged |= !name.size;
    }
    size_t size = 0;
    while (size < name.size && name.data[size] && name.data[size] != '\n') {
        size++;
    }
    while (size && name.data[size - 1] == ' ') {
        size--;
    }
    size -= size && name.data[size - 1] == '/';
    return size ? copy_bytes(reader->arena, (const char *)name.data, size) : "";
}

bool archive_list(Arena *arena, Bytes archive, ArchiveEntries *entries) {
    ArchiveReader reader = {arena, archive};
    for (uint64_t at = SARMAG; at < archive.size && !reader.is_damaged; at += at % 2) {
        const struct ar_hdr *header =
            (const struct ar_hdr *)bytes_part(archive, at, sizeof *header, &reader.is_damaged).data;
        if (!header || memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0) {
            return false;
        }
        const char *field = copy_bytes(arena, header->ar_name, sizeof header->ar_name);
        uint64_t size =
            strtoull(copy_bytes(arena, header->ar_size, sizeof header->ar_size), NULL, 10);
        bool is_table = field[0] == '/' && (field[1] < '0' || field[1] > '9');
        Bytes bytes =
            bytes_part(archive, at + sizeof *header,
                       is_table || !is_thin_archive(archive) ? size : 0, &reader.is_damaged);
        at += sizeof *header + bytes.size;
        const char *name = is_table ? field : name_of(&reader, field, &bytes);
        if (starts_with(field, "//")) {
            reader.names = bytes;
        } else if (is_table || starts_with(name, "__.SYMDEF")) {
            check_index(&reader, name, bytes);
        } else {
            PUSH(arena, *entries, (ArchiveEntry){name, bytes});
        }
    }
    return !reader.is_damaged;
}
