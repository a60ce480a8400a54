#include "driver/lsp/protocol.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void send_new(json_t *message) {
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *body = json_dumps(message, JSON_COMPACT);
    if (body) {
        printf("Content-Length: %zu\r\n\r\n%s", strlen(body), body);
        (void)fflush(stdout);
    }
    free(body);
    json_decref(message);
}

void send_result(json_t *id, json_t *result) {
    send_new(json_pack("{sO?, so?}", "id", id, "result", result));
}

void send_error(json_t *id, ErrorCode code, const char *message) {
    send_new(json_pack("{sO?, s{si, so}}", "id", id, "error", "code", (int)code, "message",
                       json_text(message)));
}

void send_request(const char *id, const char *method, json_t *params) {
    send_new(json_pack("{ss, ss, so*}", "id", id, "method", method, "params", params));
}

void send_notification(const char *method, json_t *params) {
    send_new(json_pack("{ss, so}", "method", method, "params", params));
}

static void send_text(const char *method, MessageType type, const char *message) {
    send_notification(method,
                      json_pack("{si, so}", "type", (int)type, "message", json_text(message)));
}

void send_log(MessageType type, const char *message) {
    send_text("window/logMessage", type, message);
}

void send_alert(const char *message) {
    send_text("window/showMessage", MESSAGE_ERROR, message);
}

json_t *json_at(json_t *value, const char *keys) {
    while (*keys) {
        char key[64];
        size_t length = strcspn(keys, ".");
        (void)snprintf(key, sizeof key, "%.*s", (int)length, keys);
        value = json_object_get(value, key);
        keys += length + (keys[length] == '.');
    }
    return value;
}

bool json_array_has(json_t *array, const char *string) {
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (array, index, item) {
        if (equal(json_string_value(item), string)) {
            return true;
        }
    }
    return false;
}

const char *uri_to_path(Arena *arena, const char *uri) {
    if (!uri || strncasecmp(uri, "file:", strlen("file:")) != 0) {
        return NULL;
    }
    const char *at = uri + strlen("file:");
    if (starts_with(at, "//")) {
        at += strlen(starts_with(at, "//localhost/") ? "//localhost" : "//");
    }
    char *path = arena_alloc(arena, strlen(at) + 1);
    for (char *end = path; *at; end++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *end = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 3;
        } else {
            *end = *at++;
        }
        if (*end == '\0') {
            return NULL;
        }
    }
    return path[0] == '/' ? path : NULL;
}

const char *uri_from_path(Arena *arena, const char *path) {
    Text uri = {.arena = arena};
    text_add(&uri, "file://");
    for (const char *at = path; *at; at++) {
        if (is_word_byte(*at) || strchr("/.-~", *at)) {
            text_add_bytes(&uri, at, 1);
        } else {
            text_printf(&uri, "%%%02X", (unsigned char)*at);
        }
    }
    return text_string(&uri);
}

/* A character is counted at its first byte. */
static json_int_t units_of(char byte, Encoding encoding) {
    unsigned char value = (unsigned char)byte;
    if (encoding == ENCODING_UTF8) {
        return 1;
    }
    return (value & 0xC0) == 0x80 ? 0 : 1 + (value >= 0xF0);
}

bool position_to_offset(const SourceText *source, Encoding encoding, json_t *position,
                        size_t *offset) {
    json_int_t line = 0;
    json_int_t left = 0;
    if (json_unpack(position, "{sI, sI}", "line", &line, "character", &left) != 0 || line < 0 ||
        left < 0) {
        return false;
    }
    const Buffer *text = &source->text;
    size_t at =
        (size_t)line < source->line_starts.count ? source->line_starts.items[line] : text->size;
    for (; at < text->size && text->bytes[at] != '\n' && text->bytes[at] != '\r'; at++) {
        left -= units_of(text->bytes[at], encoding);
        if (left < 0) {
            break;
        }
    }
    *offset = at;
    return true;
}

json_t *position_from_offset(const SourceText *source, Encoding encoding, size_t offset) {
    json_int_t line = 0;
    json_int_t character = 0;
    if (source->line_starts.count && offset > source->line_starts.items[0]) {
        line = source_span(source, offset, offset).line - 1;
        size_t start = source->line_starts.items[line];
        character =
            (json_int_t)(encoding == ENCODING_UTF8 ? offset - start
                                                   : source_utf16_size(source, start, offset));
    }
    return json_pack("{sI, sI}", "line", line, "character", character);
}
