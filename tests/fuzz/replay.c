/* Gives each named file to a fuzz target, in builds without libFuzzer. */
#include "tests/fuzz/fuzz.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

static bool replay(const char *path) {
    Arena arena = {0};
    Buffer file;
    bool is_read = file_read(&arena, path, &file);
    /* A block of just that size, so that ASan sees a read past its end. */
    uint8_t *data = is_read ? malloc(file.size ? file.size : 1) : NULL;
    bool is_ready = data != NULL;
    if (is_ready) {
        memcpy(data, file.bytes, file.size);
        LLVMFuzzerTestOneInput(data, file.size);
    } else {
        perror(path);
    }
    free(data);
    arena_close(&arena);
    return is_ready;
}

int main(int count, char **paths) {
    if (count < 2) {
        fprintf(stderr, "%s: no inputs; each target needs some in tests/fuzz/inputs/\n", paths[0]);
        return EXIT_FAILURE;
    }
    for (int index = 1; index < count; index++) {
        fprintf(stderr, "replaying %s\n", paths[index]);
        if (!replay(paths[index])) {
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
