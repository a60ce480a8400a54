#include "sema/lower/spans.h"

#include "support/text.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

static const char *path_of(Module *module, LLVMMetadataRef file) {
    const char *path = file ? object_map_get(&module->files, file) : NULL;
    if (!path && file) {
        unsigned length = 0;
        const char *bytes = LLVMDIFileGetFilename(file, &length);
        const char *name = copy_bytes(module->scratch, length ? bytes : "", length);
        bytes = LLVMDIFileGetDirectory(file, &length);
        const char *folder = length ? copy_bytes(module->scratch, bytes, length) : "/";
        path = path_canonical(module->arena, folder, name);
        object_map_put(module->scratch, &module->files, file, path);
    }
    return path;
}

Location ir_location(Module *module, LLVMValueRef value) {
    if (LLVMIsAFunction(value)) {
        LLVMMetadataRef function = LLVMGetSubprogram(value);
        unsigned line = function ? LLVMDISubprogramGetLine(function) : 0;
        return (Location){line ? path_of(module, LLVMDIScopeGetFile(function)) : NULL, line};
    }
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(value);
    unsigned line = place ? LLVMDILocationGetLine(place) : 0;
    return line ? (Location){path_of(module, LLVMDIScopeGetFile(LLVMDILocationGetScope(place))),
                             line, LLVMDILocationGetColumn(place)}
                : (Location){0};
}

Span location_span(Location location) {
    unsigned column = location.column ? location.column : 1;
    return (Span){location.path, location.line, column, location.line, column};
}

static Source *source_at(Module *module, const char *path) {
    Source *source = map_get(&module->sources, path);
    if (!source) {
        const Buffer *unsaved = buffer_find(module->pass->checks->buffers, path);
        Buffer text = {0};
        if (unsaved) {
            text = *unsaved;
        } else if (!is_regular_file(path) || !file_read(module->scratch, path, &text)) {
            text = (Buffer){.bytes = ""};
        }
        source = NEW(module->scratch, Source);
        *source =
            (Source){module->scratch, copy_string(module->arena, path), text.bytes, text.size};
        place_line((Place){source, 0});
        map_put(module->scratch, &module->sources, path, source);
    }
    return source;
}

/* Without a source if the text has no such place, as after #line. */
static Place place_of(Module *module, Location location) {
    Source *source = source_at(module, location.path);
    if (location.line > source->line_starts.count) {
        return (Place){0};
    }
    /* Clang counts a byte-order mark among the columns. */
    unsigned start = location.line == 1 ? 0 : source->line_starts.items[location.line - 1];
    unsigned offset = start + (location.column ? location.column - 1 : 0);
    return offset < source->size ? (Place){source, offset} : (Place){0};
}

static bool take(SpanFinder *finder, Token token, const char *name) {
    if (token.kind != TOKEN_WORD || !token_is(token, name) ||
        object_map_get(&finder->taken, token.start)) {
        return false;
    }
    object_map_put(finder->arena, &finder->taken, token.start, token.start);
    return true;
}

static Span span_of(Place place, const char *token) {
    return token_span((Place){place.source, (unsigned)(token - place.source->bytes)});
}

Span span_of_callee(SpanFinder *finder, Location location, const char *name) {
    Place place = place_of(finder->module, location);
    if (!place.source) {
        return location_span(location);
    }
    Lexer lexer = place_lexer(place);
    Token token = lexer_next(&lexer);
    if (token_is(token, name)) {
        return token_span(place);
    }
    /* Past its qualifiers, or among the arguments of a macro. */
    int depth = 0;
    for (Token last = token; (token = lexer_next(&lexer)).kind; last = token) {
        bool is_qualified = token_is(token, "::") || token_is(last, "::");
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth <= 0 && !is_qualified) {
            break;
        }
        if (take(finder, token, name)) {
            return span_of(place, token.start);
        }
    }
    return token_span(place);
}

/* Up to the end of the statement, or for a while. */
static const char *search(SpanFinder *finder, Lexer lexer, const char *name) {
    enum { MOST_TOKENS = 2000 };
    for (int count = 0, depth = 0; count < MOST_TOKENS; count++) {
        Token token = lexer_next(&lexer);
        depth += token_is(token, "(") - token_is(token, ")");
        if (!token.kind || (depth <= 0 && token_is(token, ";"))) {
            break;
        }
        if (take(finder, token, name)) {
            return token.start;
        }
    }
    return NULL;
}

Span span_of_mention(SpanFinder *finder, Location location, const char *name) {
    Place place = place_of(finder->module, location);
    if (!place.source) {
        return location_span(location);
    }
    Lexer lexer = place_lexer(place);
    const char *found = NULL;
    if (finder->start == lexer.at) {
        found = search(finder, (Lexer){finder->resume, lexer.end, true}, name);
    }
    found = found ? found : search(finder, lexer, name);
    if (!found) {
        return token_span(place);
    }
    finder->start = lexer.at;
    finder->resume = found;
    return span_of(place, found);
}

Span span_of_first(Module *module, Location location, const char *name) {
    enum { MOST_TOKENS = 20000 };
    Place place = place_of(module, (Location){location.path, location.line});
    Lexer lexer = place_lexer(place);
    Token token = lexer_next(&lexer);
    for (int count = 0; place.source && token.kind && count < MOST_TOKENS;
         count++, token = lexer_next(&lexer)) {
        if (token_is(token, name)) {
            return span_of(place, token.start);
        }
    }
    return location_span(location);
}

Span definition_span(Module *module, const Definition *definition) {
    Span span = definition->span;
    const char *path = object_map_get(&module->files, span.file);
    if (!path) {
        path = copy_string(module->arena, span.file);
        object_map_put(module->scratch, &module->files, span.file, path);
    }
    span.file = path;
    return span;
}

static bool follows_member_access(Place place) {
    const char *start = place.source->bytes;
    const char *at = start + place.offset;
    while (at > start && isspace((unsigned char)at[-1])) {
        at--;
    }
    return at - start >= 2 && (at[-1] == '.' || (at[-1] == '>' && at[-2] == '-'));
}

const char *member_named_at(SpanFinder *finder, Location location, const char *name) {
    Place place = place_of(finder->module, location);
    Token token = place_token(place);
    bool is_member = place.source && token.kind == TOKEN_WORD &&
                     (finder->module->is_cpp ? strncmp(name, token.start, token.size) == 0
                                             : follows_member_access(place));
    return is_member ? copy_bytes(finder->arena, token.start, token.size) : NULL;
}
