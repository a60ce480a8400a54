#include "support/text.h"

#include <stdio.h>
#include <string.h>

void text_add_bytes(Text *text, const void *bytes, size_t size) {
    if (text->size + size >= text->capacity) {
        text->capacity = (text->size + size) * 2 + 32;
        char *larger = arena_alloc(text->arena, text->capacity);
        text->bytes = text->size ? memcpy(larger, text->bytes, text->size) : larger;
    }
    if (size) {
        memcpy(text->bytes + text->size, bytes, size);
    }
    text->size += size;
    text->bytes[text->size] = '\0';
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_printf(Text *text, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    text_add(text, format_list(text->arena, pattern, arguments));
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

char *copy_bytes(Arena *arena, const char *bytes, size_t size) {
    char *copy = arena_alloc(arena, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *copy_string(Arena *arena, const char *string) {
    return copy_bytes(arena, string, strlen(string));
}

char *format_list(Arena *arena, const char *pattern, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, pattern, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *string = arena_alloc(arena, size);
    (void)vsnprintf(string, size, pattern, arguments);
    return string;
}

char *format(Arena *arena, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *string = format_list(arena, pattern, arguments);
    va_end(arguments);
    return string;
}

bool equal(const char *left, const char *right) {
    return left && right ? *left == *right && strcmp(left, right) == 0 : left == right;
}

const char *after_prefix(const char *string, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(string, prefix, length) == 0 ? string + length : NULL;
}

bool starts_with(const char *string, const char *prefix) {
    return (*string == *prefix || !*prefix) && after_prefix(string, prefix);
}

bool ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}
