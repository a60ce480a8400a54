/* However the stream is cut into reads, it gives the same frames. */
#include "driver/lsp/framing.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static Text frames_of(Arena *arena, const char *bytes, size_t size, size_t read_size) {
    Text frames = {.arena = arena};
    Framer framer = {0};
    text_add(&frames, "");
    for (size_t done = 0; done < size;) {
        FramedMessage frame;
        size_t offered = size - done < read_size ? size - done : read_size;
        size_t used = framer_feed(&framer, bytes + done, offered, &frame);
        if (used == 0 || used > offered || (frame.body && frame.body[frame.size] != '\0')) {
            abort();
        }
        done += used;
        if (frame.kind != FRAME_UNFINISHED) {
            text_printf(&frames, "%d at %zu:", (int)frame.kind, done);
            text_add_bytes(&frames, frame.body, frame.size);
        }
    }
    framer_close(&framer);
    return frames;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Text whole = frames_of(&arena, (const char *)data, size, size);
    Text pieces = frames_of(&arena, (const char *)data, size, 1 + size % 7);
    if (whole.size != pieces.size || memcmp(whole.bytes, pieces.bytes, whole.size) != 0) {
        abort();
    }
    arena_close(&arena);
    return 0;
}
