#include "driver/text/json_file.h"

#include "driver/text/output.h"

#include <string.h>

/* jansson keeps no positions, but it does keep the order of members. So a value is found by
 * walking the tree and the text side by side. */
typedef struct {
    const char *at, *end;
    const json_t *wanted;
    const char *token;
} JsonWalk;

static const char punctuation[] = " \t\r\n,:]}";

/* Steps over an opening bracket, a key or a plain value. */
static void next_token(JsonWalk *walk) {
    walk->token = walk->at += strspn(walk->at, punctuation);
    if (*walk->at == '{' || *walk->at == '[') {
        walk->at++;
    } else if (*walk->at == '"') {
        for (walk->at++; walk->at < walk->end && *walk->at != '"'; walk->at++) {
            walk->at += *walk->at == '\\';
        }
        walk->at++;
    } else {
        walk->at += strcspn(walk->at, punctuation);
    }
}

static bool walk_to_wanted(JsonWalk *walk, json_t *value) {
    next_token(walk);
    if (value == walk->wanted) {
        return true;
    }
    const char *key = NULL;
    json_t *child = NULL;
    json_object_foreach (value, key, child) {
        next_token(walk);
        if (child == walk->wanted || walk_to_wanted(walk, child)) {
            return true;
        }
    }
    size_t index = 0;
    json_array_foreach (value, index, child) {
        if (walk_to_wanted(walk, child)) {
            return true;
        }
    }
    return false;
}

Span json_file_span(const JsonFile *file, const json_t *value) {
    const Buffer *text = &file->source.text;
    JsonWalk walk = {.at = text->bytes + file->source.line_starts.items[0],
                     .end = text->bytes + text->size,
                     .wanted = value};
    walk_to_wanted(&walk, file->root);
    return source_span(&file->source, (size_t)(walk.token - text->bytes),
                       (size_t)(walk.at - text->bytes));
}

static bool fail_at(JsonFile *file, unsigned line, unsigned column, const char *message) {
    file->error = format(file->arena, "%s:%u:%u: %s",
                         display_path(file->arena, file->source.text.path), line, column, message);
    return false;
}

bool json_file_fail(JsonFile *file, const json_t *value, const char *message) {
    Span span = json_file_span(file, value);
    return fail_at(file, span.line, span.column, message);
}

static bool check_version(JsonFile *file, int newest) {
    const json_t *version = json_object_get(file->root, "version");
    if (version && (!json_is_integer(version) || json_integer_value(version) < 1)) {
        return json_file_fail(file, version,
                              format(file->arena, "\"version\" must be the number %d", newest));
    }
    if (json_integer_value(version) > newest) {
        return json_file_fail(file, version,
                              format(file->arena,
                                     "version %" JSON_INTEGER_FORMAT " needs a newer neoncheck; "
                                     "this one reads up to version %d",
                                     json_integer_value(version), newest));
    }
    return true;
}

static const char *syntax_advice(const json_error_t *error) {
    if (json_error_code(error) == json_error_invalid_utf8) {
        return "; save the file as UTF-8";
    }
    if (ends_with(error->text, "near '/'") || ends_with(error->text, "near '#'")) {
        return "; JSON has no comments";
    }
    if (ends_with(error->text, "string or '}' expected near '}'") ||
        ends_with(error->text, "unexpected token near ']'")) {
        return "; JSON allows no comma after the last item";
    }
    return "";
}

bool json_file_open(JsonFile *file, Arena *arena, Buffer text, int newest_version) {
    *file = (JsonFile){.arena = arena, .source = source_index(arena, text)};
    size_t start = file->source.line_starts.items[0];
    json_error_t error;
    file->root = json_loadb(text.bytes + start, text.size - start, JSON_REJECT_DUPLICATES, &error);
    if (!file->root) {
        return fail_at(file, error.line > 0 ? (unsigned)error.line : 1,
                       error.column > 0 ? (unsigned)error.column : 1,
                       format(arena, "not valid JSON: %s%s", error.text, syntax_advice(&error)));
    }
    if (!json_is_object(file->root)) {
        return json_file_fail(file, file->root, "the file must hold a JSON object");
    }
    return check_version(file, newest_version);
}

void json_file_close(JsonFile *file) {
    json_decref(file->root);
    file->root = NULL;
}
