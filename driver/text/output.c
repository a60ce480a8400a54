#include "driver/text/output.h"

#include "driver/text/ci_commands.h"
#include "support/files.h"
#include "support/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char replacement[] = "\xEF\xBF\xBD";

size_t utf8_length(const char *string) {
    const unsigned char *bytes = (const unsigned char *)string;
    unsigned lead = bytes[0];
    if (lead < 0x80) {
        return 1;
    }
    size_t length = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    unsigned point = lead & (0x7FU >> length);
    for (size_t index = 1; index < length; index++) {
        if ((bytes[index] & 0xC0) != 0x80) {
            return 0;
        }
        point = point << 6 | (bytes[index] & 0x3FU);
    }
    static const unsigned smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    bool is_valid = lead >= 0xC2 && lead <= 0xF4 && point >= smallest[length] &&
                    point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF);
    return is_valid ? length : 0;
}

static bool is_control(const unsigned char *bytes) {
    return (bytes[0] < 0x20 && bytes[0] != '\t') || bytes[0] == 0x7F ||
           (bytes[0] == 0xC2 && bytes[1] < 0xA0);
}

/* The code point, if it is one that reorders the text around it; otherwise 0. */
static unsigned bidirectional_control(const unsigned char *bytes) {
    if (bytes[0] == 0xD8 && bytes[1] == 0x9C) {
        return 0x061C;
    }
    if (bytes[0] != 0xE2 || utf8_length((const char *)bytes) != 3) {
        return 0;
    }
    unsigned point = 0x2000 | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
    bool is_control = point == 0x200E || point == 0x200F || (point >= 0x202A && point <= 0x202E) ||
                      (point >= 0x2066 && point <= 0x2069);
    return is_control ? point : 0;
}

static const char *cleaned(Arena *arena, const char *string, bool keeps_controls) {
    Text text = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        size_t length = utf8_length((const char *)at);
        if (!keeps_controls && bidirectional_control(at)) {
            text_printf(&text, "<U+%04X>", bidirectional_control(at));
        } else if (length && (keeps_controls || !is_control(at))) {
            text_add_bytes(&text, at, length);
        } else {
            text_add(&text, replacement);
        }
        at += length ? length : 1;
    }
    return text_string(&text);
}

const char *valid_utf8(Arena *arena, const char *string) {
    return cleaned(arena, string, true);
}

const char *printable(Arena *arena, const char *string) {
    return cleaned(arena, string, false);
}

const char *display_path(Arena *arena, const char *path) {
    const char *relative = path_below(path_canonical(arena, ".", "."), path);
    return relative ? relative : path;
}

const char *shown_path(Arena *arena, const char *path) {
    const char *shown = printable(arena, display_path(arena, path));
    /* Buildkite folds its log at the others. */
    bool opens_command = ci_colons(shown, strlen(shown)) || is_among(shown, "---* +++* ~~~* ^^^*");
    return opens_command ? format(arena, "./%s", shown) : shown;
}

const char *inert(Arena *arena, const char *line) {
    Text text = {.arena = arena};
    add_inert_line(&text, line, strlen(line));
    return text_string(&text);
}

const char *counted(Arena *arena, size_t count, const char *noun) {
    return format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

json_t *json_text(const char *string) {
    if (!string) {
        return json_null();
    }
    Arena arena = {0};
    json_t *value = json_string_nocheck(valid_utf8(&arena, string));
    arena_close(&arena);
    return value;
}

json_t *json_texts(StringList strings) {
    json_t *array = json_array();
    EACH (string, strings) {
        json_array_append_new(array, json_text(*string));
    }
    return array;
}

static void print_json_bytes(const char *start, const char *end) {
    const char *plain = start;
    for (const char *at = start; at < end; at++) {
        unsigned point = *at & 0x80 ? bidirectional_control((const unsigned char *)at) : 0;
        if (point) {
            printf("%.*s\\u%04X", (int)(at - plain), plain, point);
            plain = at + utf8_length(at);
        }
    }
    (void)fwrite(plain, 1, (size_t)(end - plain), stdout);
}

/* Such a bracket or control can only be in a string, where an escape means the same. */
static void print_json(json_t *value, size_t flags) {
    char *text = json_dumps(value, flags);
    const char *rest = text ? text : "";
    const char *end = rest + strlen(rest);
    for (const char *mark; (mark = ci_bracket(rest, (size_t)(end - rest))); rest = mark + 1) {
        print_json_bytes(rest, mark);
        fputs("\\u005B", stdout);
    }
    print_json_bytes(rest, end);
    free(text);
    json_decref(value);
}

void json_print_new(json_t *value) {
    print_json(value, JSON_INDENT(2));
    putchar('\n');
}

void json_print_after(const char *prefix, json_t *value) {
    fputs(prefix, stdout);
    print_json(value, 0);
}

PRINTF_LIKE(2, 0) static void print_line(const char *kind, const char *pattern, va_list arguments) {
    Arena arena = {0};
    const char *line = printable(&arena, format_list(&arena, pattern, arguments));
    (void)fprintf(stderr, "neoncheck: %s: %s\n", kind, inert(&arena, line));
    arena_close(&arena);
}

void print_failure(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    print_line("error", pattern, arguments);
    va_end(arguments);
}

void print_notice(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    print_line("note", pattern, arguments);
    va_end(arguments);
}
