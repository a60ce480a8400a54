/* A body that is refused is read as if it were header lines, not skipped by its length, which may
 * be a lie. A JSON string holds no raw line end, so nothing in it can pass for the next header. */
#include "driver/lsp/framing.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char length_field[] = "Content-Length:";

void framer_close(Framer *framer) {
    arena_close(&framer->arena);
}

/* The field may follow the remains of an earlier message on its line. */
static void read_length(Framer *framer) {
    size_t name_size = strlen(length_field);
    const char *colon = memrchr(framer->line, ':', framer->line_size);
    if (!colon || (size_t)(colon + 1 - framer->line) < name_size ||
        strncasecmp(colon + 1 - name_size, length_field, name_size) != 0) {
        return;
    }
    const char *digits = colon + 1 + strspn(colon + 1, " \t");
    const char *end = digits + strspn(digits, "0123456789");
    framer->has_length = end > digits && end[strspn(end, " \t")] == '\0';
    framer->length = strtoul(digits, NULL, 10);
}

static FrameKind end_header(Framer *framer) {
    bool has_length = framer->has_length;
    bool was_lost = framer->is_lost;
    framer->has_header = framer->has_length = false;
    framer->is_lost = !has_length || framer->length > LARGEST_MESSAGE;
    if (!has_length) {
        return was_lost ? FRAME_UNFINISHED : FRAME_MALFORMED;
    }
    if (framer->is_lost) {
        return FRAME_OVERSIZED;
    }
    framer->body = arena_alloc(&framer->arena, framer->length + 1);
    framer->body_size = 0;
    return FRAME_UNFINISHED;
}

static FrameKind feed_header(Framer *framer, char byte) {
    enum { HALF = sizeof framer->line / 2 };
    if (byte != '\n') {
        if (framer->line_size == sizeof framer->line - 1) {
            memmove(framer->line, framer->line + HALF, HALF);
            framer->line_size -= HALF;
        }
        framer->line[framer->line_size] = byte;
        framer->line_size += byte != '\r';
        return FRAME_UNFINISHED;
    }
    if (framer->line_size == 0) {
        return framer->has_header ? end_header(framer) : FRAME_UNFINISHED;
    }
    framer->line[framer->line_size] = '\0';
    read_length(framer);
    framer->has_header = true;
    framer->line_size = 0;
    return FRAME_UNFINISHED;
}

size_t framer_feed(Framer *framer, const char *bytes, size_t size, FramedMessage *frame) {
    *frame = (FramedMessage){FRAME_UNFINISHED};
    if (!framer->body) {
        arena_close(&framer->arena);
    }
    size_t used = 0;
    while (used < size && !framer->body && frame->kind == FRAME_UNFINISHED) {
        frame->kind = feed_header(framer, bytes[used++]);
    }
    if (!framer->body) {
        return used;
    }
    size_t missing = framer->length - framer->body_size;
    size_t taken = size - used < missing ? size - used : missing;
    memcpy(framer->body + framer->body_size, bytes + used, taken);
    framer->body_size += taken;
    if (taken == missing) {
        *frame = (FramedMessage){FRAME_MESSAGE, framer->body, framer->body_size};
        framer->body = NULL;
    }
    return used + taken;
}
