#include "driver/commands/inventory/markup.h"

#include "driver/text/output.h"

#include <string.h>

const char *escaped(Arena *arena, const char *text) {
    Text html = {.arena = arena};
    for (const char *at = printable(arena, text); *at; at++) {
        /* The bracket would let a CI runner see a command. */
        if (strchr("&<>\"'[", *at)) {
            text_printf(&html, "&#%d;", *at);
        } else {
            text_add_bytes(&html, at, 1);
        }
    }
    return text_string(&html);
}

const char *place_label(Arena *arena, Span span, const char *member) {
    const char *path = span.file ? display_path(arena, span.file) : "";
    if (member) {
        return format(arena, "%s: %s", path, member);
    }
    return span.line ? format(arena, "%s:%u", path, span.line) : path;
}
