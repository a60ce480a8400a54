/* Cuts the client's stream into messages, and finds its footing again after a bad one. */
#ifndef NEONCHECK_DRIVER_LSP_FRAMING_H
#define NEONCHECK_DRIVER_LSP_FRAMING_H

#include "support/text.h"

enum { LARGEST_MESSAGE = 64 * 1024 * 1024 };

typedef enum { FRAME_UNFINISHED, FRAME_MESSAGE, FRAME_MALFORMED, FRAME_OVERSIZED } FrameKind;

typedef struct {
    FrameKind kind;
    const char *body; /* of a message: terminated, and valid until the next call */
    size_t size;
} FramedMessage;

/* An all-zero Framer is ready for use. */
typedef struct {
    char line[128]; /* the end of the header line so far */
    size_t line_size;
    bool has_header, has_length;
    bool is_lost; /* a fault was reported, and no message has come since */
    size_t length;
    Arena arena;
    char *body; /* NULL while in a header */
    size_t body_size;
} Framer;

/* Takes bytes up to the end of the first frame, and returns how many. */
size_t framer_feed(Framer *framer, const char *bytes, size_t size, FramedMessage *frame);
void framer_close(Framer *framer);

#endif
