#include "driver/reports/snippet.h"

#include "driver/text/output.h"

#include <string.h>
#include <wchar.h>

enum { TAB_WIDTH = 8, LONGEST_EXCERPT = 160, CONTEXT_BEFORE = 60 };

static int width_of(const char *character) {
    wchar_t wide = 0;
    mbstate_t state = {0};
    size_t size = strlen(character);
    int width = mbrtowc(&wide, character, size, &state) == size ? wcwidth(wide) : 1;
    return width < 0 ? 1 : width;
}

/* Adds the character at `bytes` to the code, and returns how many columns it takes. */
static int add_character(Text *code, const char *bytes, size_t length, size_t column) {
    if (*bytes == '\t') {
        int width = TAB_WIDTH - (int)(column % TAB_WIDTH);
        text_printf(code, "%*s", width, "");
        return width;
    }
    if (*bytes >= ' ' && *bytes <= '~') {
        text_add_bytes(code, bytes, 1);
        return 1;
    }
    const char *shown =
        printable(code->arena, *bytes ? copy_bytes(code->arena, bytes, length) : " ");
    text_add(code, shown);
    return *shown == '<' ? (int)strlen(shown) : width_of(shown);
}

Snippet snippet_of(Arena *arena, TextSlice line, size_t start, size_t end) {
    start = start < line.size ? start : line.size;
    size_t first =
        line.size > LONGEST_EXCERPT && start > LONGEST_EXCERPT / 2 ? start - CONTEXT_BEFORE : 0;
    while (first > 0 && first < start && (line.bytes[first] & 0xC0) == 0x80) {
        first++;
    }
    Text code = {.arena = arena};
    Text marks = {.arena = arena};
    text_add(&code, first > 0 ? "..." : "");
    text_add(&marks, first > 0 ? "   " : "");
    size_t column = code.size;
    size_t at = first;
    bool has_caret = false;
    while (at < line.size && at < first + LONGEST_EXCERPT) {
        size_t length = utf8_length(line.bytes + at);
        length = length ? length : 1;
        for (int width = add_character(&code, line.bytes + at, length, column); width > 0;
             width--) {
            if (at < start) {
                text_add(&marks, " ");
            } else if (!has_caret || at < end) {
                text_add(&marks, has_caret ? "~" : "^");
                has_caret = true;
            }
            column++;
        }
        at += length;
    }
    text_add(&code, at < line.size ? "..." : "");
    text_add(&marks, has_caret ? "" : "^");
    return (Snippet){text_string(&code), text_string(&marks)};
}
