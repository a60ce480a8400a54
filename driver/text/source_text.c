#include "driver/text/source_text.h"

#include "driver/text/output.h"
#include "sema/built/formats.h"

enum { MILESTONE_INTERVAL = 128 };

/* Moves on to the first character that starts at or after `end`. */
static Milestone advanced(const Buffer *text, Milestone place, size_t end) {
    while (place.offset < end && place.offset < text->size) {
        size_t length = utf8_length(text->bytes + place.offset);
        place.offset += length ? length : 1;
        place.units += length == 4 ? 2 : 1;
    }
    return place;
}

static size_t units_before(const SourceText *source, size_t offset) {
    Milestone nearest = source->milestones.items[offset / MILESTONE_INTERVAL];
    return advanced(&source->text, nearest, offset).units;
}

size_t source_utf16_size(const SourceText *source, size_t start, size_t end) {
    return source->milestones.count ? units_before(source, end) - units_before(source, start)
                                    : end - start;
}

SourceText source_index(Arena *arena, Buffer text) {
    SourceText source = {.text = text};
    bool is_ascii = true;
    size_t start = byte_order_mark_size(text.bytes, text.size);
    PUSH(arena, source.line_starts, start);
    for (size_t at = start; at < text.size; at++) {
        is_ascii &= (unsigned char)text.bytes[at] < 0x80;
        bool precedes_feed = at + 1 < text.size && text.bytes[at + 1] == '\n';
        if (text.bytes[at] == '\n' || (text.bytes[at] == '\r' && !precedes_feed)) {
            PUSH(arena, source.line_starts, at + 1);
        }
    }
    Milestone place = {0};
    for (size_t at = 0; (!is_ascii || start > 0) && at <= text.size; at += MILESTONE_INTERVAL) {
        place = advanced(&text, place, at);
        PUSH(arena, source.milestones, place);
    }
    return source;
}

TextSlice source_line(const SourceText *source, unsigned line) {
    if (line == 0 || line > source->line_starts.count) {
        return (TextSlice){.bytes = ""};
    }
    const char *bytes = source->text.bytes;
    size_t start = source->line_starts.items[line - 1];
    size_t end =
        line < source->line_starts.count ? source->line_starts.items[line] : source->text.size;
    while (end > start && (bytes[end - 1] == '\n' || bytes[end - 1] == '\r')) {
        end--;
    }
    return (TextSlice){bytes + start, end - start};
}

const char *source_line_end(const SourceText *source) {
    TextSlice first = source_line(source, 1);
    return source->line_starts.count > 1 && first.bytes[first.size] == '\r' ? "\r\n" : "\n";
}

bool source_offset(const SourceText *source, unsigned line, unsigned column, size_t *offset) {
    if (line == 0 || line > source->line_starts.count || column == 0 ||
        column - 1 > source_line(source, line).size) {
        return false;
    }
    *offset = source->line_starts.items[line - 1] + column - 1;
    return true;
}

static void locate(const SourceText *source, size_t offset, unsigned *line, unsigned *column) {
    size_t low = 0;
    size_t high = source->line_starts.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(source->line_starts.items[middle] <= offset ? &low : &high) = middle;
    }
    *line = (unsigned)low + 1;
    *column = (unsigned)(offset - source->line_starts.items[low]) + 1;
}

Span source_span(const SourceText *source, size_t start, size_t end) {
    Span span = {.file = source->text.path};
    locate(source, start, &span.line, &span.column);
    locate(source, end, &span.end_line, &span.end_column);
    return span;
}

bool sources_read(const Sources *sources, Arena *arena, const char *path, Buffer *text) {
    const Buffer *buffer = buffer_find(sources->buffers, path);
    if (buffer) {
        *text = *buffer;
        return true;
    }
    /* A pipe has been drained by the check, and opening it again would wait for ever. */
    return is_regular_file(path) && file_read(arena, path, text);
}

const SourceText *sources_get(Sources *sources, const char *path) {
    SourceText *source = map_get(&sources->by_path, path);
    if (!source) {
        source = NEW(sources->arena, SourceText);
        Buffer text;
        if (!is_built_file(path) && sources_read(sources, sources->arena, path, &text)) {
            *source = source_index(sources->arena, text);
        }
        map_put(sources->arena, &sources->by_path, path, source);
    }
    return source;
}
