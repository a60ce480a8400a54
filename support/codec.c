/* Numbers take seven bits a byte. A string is written once, and after that by its number. */
#include "support/codec.h"

#include <string.h>

enum { STRING_NULL, STRING_NEW, STRING_FIRST_NUMBER };

Codec codec_writer(Arena *scratch) {
    return (Codec){.scratch = scratch, .output = {.arena = scratch}};
}

Codec codec_reader(Arena *arena, Arena *scratch, const char *bytes, size_t size) {
    return (Codec){
        .scratch = scratch, .is_reading = true, .arena = arena, .at = bytes, .end = bytes + size};
}

bool codec_is_complete(const Codec *codec) {
    return !codec->is_damaged && codec->at == codec->end;
}

static uint64_t read_number(Codec *codec) {
    uint64_t value = 0;
    for (unsigned shift = 0; !codec->is_damaged && shift < 64 && codec->at < codec->end;
         shift += 7) {
        unsigned char byte = (unsigned char)*codec->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    codec->is_damaged = true;
    return 0;
}

static void write_number(Codec *codec, uint64_t value) {
    Text *output = &codec->output;
    if (value < 0x80 && output->size + 1 < output->capacity) {
        output->bytes[output->size++] = (char)value; /* the room after a text is zeroed */
        return;
    }
    unsigned char bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) {
        bytes[size++] = (unsigned char)(value | 0x80);
    }
    bytes[size++] = (unsigned char)value;
    text_add_bytes(output, bytes, size);
}

uint64_t code_number(Codec *codec, uint64_t value) {
    if (codec->is_reading) {
        return read_number(codec);
    }
    write_number(codec, value);
    return value;
}

/* A count of things that take at least one byte each. */
static size_t read_count(Codec *codec) {
    uint64_t count = read_number(codec);
    codec->is_damaged |= count > (uint64_t)(codec->end - codec->at);
    return codec->is_damaged ? 0 : (size_t)count;
}

void code_length(Codec *codec, void *items_pointer, size_t *count, size_t item_size) {
    if (!codec->is_reading) {
        write_number(codec, *count);
        return;
    }
    *count = read_count(codec);
    void *items = *count ? arena_alloc(codec->arena, *count * item_size) : NULL;
    memcpy(items_pointer, &items, sizeof items);
}

static const char *read_bytes(Codec *codec, size_t *size) {
    *size = read_count(codec);
    const char *bytes = codec->at;
    codec->at += *size;
    StringPool *pool = codec->pool;
    const char *copy = pool ? map_get_bytes(&pool->strings, bytes, *size) : NULL;
    if (!copy) {
        copy = copy_bytes(codec->arena, bytes, *size);
        if (pool) {
            map_put_bytes(pool->arena, &pool->strings, bytes, *size, copy);
        }
    }
    return copy;
}

void code_bytes(Codec *codec, const char **bytes, size_t *size) {
    if (codec->is_reading) {
        *bytes = read_bytes(codec, size);
    } else {
        write_number(codec, *size);
        text_add_bytes(&codec->output, *bytes, *size);
    }
}

static const char *read_string(Codec *codec) {
    uint64_t tag = read_number(codec);
    if (tag == STRING_NULL) {
        return NULL;
    }
    if (tag == STRING_NEW) {
        size_t size = 0;
        const char *string = read_bytes(codec, &size);
        PUSH(codec->scratch, codec->strings, string);
        return string;
    }
    codec->is_damaged |= tag - STRING_FIRST_NUMBER >= codec->strings.count;
    return codec->is_damaged ? NULL : codec->strings.items[tag - STRING_FIRST_NUMBER];
}

static void write_string(Codec *codec, const char *string) {
    if (!string) {
        write_number(codec, STRING_NULL);
        return;
    }
    size_t size = strlen(string);
    size_t *number = map_get_bytes(&codec->numbers, string, size);
    if (number) {
        write_number(codec, STRING_FIRST_NUMBER + *number);
        return;
    }
    number = NEW(codec->scratch, size_t);
    *number = codec->string_count++;
    map_put_bytes(codec->scratch, &codec->numbers, string, size, number);
    write_number(codec, STRING_NEW);
    code_bytes(codec, &string, &size);
}

void code_string(Codec *codec, const char **string) {
    if (codec->is_reading) {
        *string = read_string(codec);
    } else {
        write_string(codec, *string);
    }
}
