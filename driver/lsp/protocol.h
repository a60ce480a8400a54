/* The protocol's messages, URIs and positions. */
#ifndef NEONCHECK_DRIVER_LSP_PROTOCOL_H
#define NEONCHECK_DRIVER_LSP_PROTOCOL_H

#include "driver/text/output.h"
#include "driver/text/source_text.h"

typedef enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    SERVER_NOT_INITIALIZED = -32002,
    REQUEST_CANCELLED = -32800,
    CONTENT_MODIFIED = -32801,
} ErrorCode;

typedef enum { MESSAGE_ERROR = 1, MESSAGE_WARNING, MESSAGE_INFO } MessageType;

/* These write to standard output, and release `result` and `params`. `id` may be NULL, and
 * so may a request's `params`. */
void send_result(json_t *id, json_t *result);
void send_error(json_t *id, ErrorCode code, const char *message);
void send_request(const char *id, const char *method, json_t *params);
void send_notification(const char *method, json_t *params);
void send_log(MessageType type, const char *message);
/* Shown to the user, where send_log only keeps a record. */
void send_alert(const char *message);

/* Follows a dotted path of keys. NULL if any is absent. */
json_t *json_at(json_t *value, const char *keys);
bool json_array_has(json_t *array, const char *string);

/* As it is spelled, not canonical. NULL unless it is a file: URI of this machine. */
const char *uri_to_path(Arena *arena, const char *uri);
const char *uri_from_path(Arena *arena, const char *path);

typedef enum { ENCODING_UTF16, ENCODING_UTF8 } Encoding;

/* A position past the end of its line, or of the text, means that end. False if it is malformed. */
bool position_to_offset(const SourceText *source, Encoding encoding, json_t *position,
                        size_t *offset);
json_t *position_from_offset(const SourceText *source, Encoding encoding, size_t offset);

#endif
