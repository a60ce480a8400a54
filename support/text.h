/* Strings in an arena. */
#ifndef NEONCHECK_SUPPORT_TEXT_H
#define NEONCHECK_SUPPORT_TEXT_H

#include "support/arena.h"

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))

/* A string being built. Start from {.arena = arena}. */
typedef struct {
    Arena *arena;
    char *bytes;
    size_t size, capacity;
} Text;

void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const void *bytes, size_t size);
void text_printf(Text *text, const char *pattern, ...) PRINTF_LIKE(2, 3);
const char *text_string(const Text *text);

char *copy_string(Arena *arena, const char *string);
/* Adds a terminator. */
char *copy_bytes(Arena *arena, const char *bytes, size_t size);
char *format(Arena *arena, const char *pattern, ...) PRINTF_LIKE(2, 3);
char *format_list(Arena *arena, const char *pattern, va_list arguments) PRINTF_LIKE(2, 0);

/* NULL equals only NULL. */
bool equal(const char *left, const char *right);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
/* What follows the prefix, or NULL if the string starts otherwise. */
const char *after_prefix(const char *string, const char *prefix);

static inline bool is_word_byte(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '_';
}

#endif
