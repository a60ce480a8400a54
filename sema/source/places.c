#include "sema/source/places.h"

#include "sema/ast/tree.h"

const char *places_path(Places *places, const char *name) {
    const char *path = map_get(&places->paths, name);
    if (!path) {
        path = path_canonical(places->arena, places->directory, name);
        map_put(places->arena, &places->paths, name, path);
    }
    return path;
}

static Buffer contents_of(Places *places, CXFile file, const char *name, const char *path) {
    const Buffer *known = buffer_find(places->known, name);
    known = known ? known : buffer_find(places->known, path);
    if (known) {
        return *known;
    }
    Buffer contents = {0};
    contents.bytes = clang_getFileContents(places->unit, file, &contents.size);
    return contents.bytes ? contents : (Buffer){.bytes = ""};
}

Source *places_source(Places *places, CXFile file) {
    if (!file) {
        return NULL;
    }
    Source *source = map_get_bytes(&places->sources, (const void *)&file, sizeof file);
    if (source) {
        return source;
    }
    const char *name = take_string(places->arena, clang_getFileName(file));
    const char *path = places_path(places, name);
    /* libclang has a handle for each name by which a file was reached. */
    source = map_get(&places->sources, path);
    if (!source) {
        source = NEW(places->arena, Source);
        Buffer contents = contents_of(places, file, name, path);
        *source = (Source){file, path, contents.bytes, contents.size};
        map_put(places->arena, &places->sources, path, source);
    }
    map_put_bytes(places->arena, &places->sources, (const void *)&file, sizeof file, source);
    return source;
}

Place place_at(Places *places, CXSourceLocation location) {
    CXFile file = NULL;
    Place place = {0};
    clang_getFileLocation(location, &file, NULL, NULL, &place.offset);
    place.source = places_source(places, file);
    if (place.source && place.offset > place.source->size) {
        place.offset = (unsigned)place.source->size;
    }
    return place;
}

Lexer place_lexer(Place place) {
    const char *bytes = place.source ? place.source->bytes : "";
    return (Lexer){bytes + (place.source ? place.offset : 0),
                   bytes + (place.source ? place.source->size : 0), .is_mid_line = true};
}

Token place_token(Place place) {
    Lexer lexer = place_lexer(place);
    const char *start = lexer.at;
    Token token = lexer_next(&lexer);
    return token.start == start ? token : (Token){.start = start};
}

static void index_lines(Arena *arena, Source *source) {
    const char *bytes = source->bytes;
    PUSH(arena, source->line_starts, (unsigned)byte_order_mark_size(bytes, source->size));
    for (unsigned at = 0; at < source->size; at++) {
        bool is_last = at + 1 == source->size;
        if (bytes[at] == '\n' || (bytes[at] == '\r' && (is_last || bytes[at + 1] != '\n'))) {
            PUSH(arena, source->line_starts, at + 1);
        }
    }
}

unsigned place_line(Places *places, Place place) {
    if (!place.source->line_starts.count) {
        index_lines(places->arena, place.source);
    }
    size_t low = 0;
    size_t high = place.source->line_starts.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(place.source->line_starts.items[middle] <= place.offset ? &low : &high) = middle;
    }
    return (unsigned)low + 1;
}

static unsigned column_on(const Source *source, unsigned line, size_t offset) {
    unsigned start = source->line_starts.items[line - 1];
    return offset < start ? 1 : (unsigned)offset - start + 1;
}

Span span_between(Places *places, Source *source, size_t start, size_t end) {
    Span span = {.file = source->path,
                 .line = place_line(places, (Place){source, (unsigned)start}),
                 .end_line = place_line(places, (Place){source, (unsigned)end})};
    span.column = column_on(source, span.line, start);
    span.end_column = column_on(source, span.end_line, end);
    return span;
}

Span span_of_token(Places *places, Place place) {
    if (!place.source) {
        const char *name =
            take_string(places->arena, clang_getTranslationUnitSpelling(places->unit));
        return (Span){path_canonical(places->arena, places->directory, name), 1, 1, 1, 1};
    }
    return span_between(places, place.source, place.offset, place.offset + place_token(place).size);
}

Span place_of_name(Places *places, CXCursor cursor) {
    return span_of_token(places, place_at(places, clang_getCursorLocation(cursor)));
}
