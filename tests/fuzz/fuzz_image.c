/* The readers of formats and packages alone, which is far quicker than with the decoder. All that
 * an image points to must lie within its file. */
#include "tests/fuzz/fuzz.h"

#include "sema/built/container.h"
#include "sema/built/debug_file.h"
#include "sema/built/formats.h"
#include "sema/built/package.h"
#include "sema/built/universal.h"

#include <stdlib.h>
#include <string.h>

static bool is_sound(const Image *image, Bytes file) {
    bool holds = true;
    EACH (section, image->sections) {
        holds &=
            !section->bytes || (section->bytes >= file.data && section->size <= file.size &&
                                (size_t)(section->bytes - file.data) <= file.size - section->size);
    }
    EACH (symbol, image->symbols) {
        holds &= strlen(symbol->name) <= file.size + SNIFFED_SIZE;
    }
    EACH (function, image->functions) {
        holds &= section_is_code(function->section) &&
                 section_holds(function->section, function->start) &&
                 section_holds(function->section, function->end - 1);
    }
    return holds;
}

static void read_images(Arena *arena, Bytes bytes) {
    Container container = {arena};
    container_open(&container, bytes);
    EACH (member, container.members) {
        if (!is_sound(&(*member)->image, bytes)) {
            abort();
        }
    }
}

static void visit(void *context, const char *name, Bytes bytes) {
    (void)name;
    UniversalSlices slices = {0};
    if (is_universal(bytes) && universal_list(context, bytes, &slices)) {
        EACH (slice, slices) {
            read_images(context, slice->bytes);
        }
    }
    read_images(context, bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Bytes bytes = {arena_copy(&arena, data, size), size};
    if (is_package(bytes)) {
        package_walk_bytes(&arena, "fuzz", bytes, (PackageVisitor){&arena, looks_built, visit});
    } else {
        visit(&arena, NULL, bytes);
        debug_file_without_zstd(&arena, bytes);
    }
    arena_close(&arena);
    return 0;
}
