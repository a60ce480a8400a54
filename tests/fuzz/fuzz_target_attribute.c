/* The text of a target attribute, on both architectures. */
#include "tests/fuzz/fuzz.h"

#include "sema/function_target.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* Each item may cost a parse by Clang. */
enum { LONGEST_ATTRIBUTE = 200 };

static void try_on(Arena *arena, Prober *prober, const char *name, const char *attribute) {
    const char *error = NULL;
    const Target *target = target_from_name(prober, name, &error);
    FeatureSet features = attribute_features(arena, prober, target, attribute);
    bool may_remove = strstr(attribute, "no") || !target->is_aarch64;
    if (features >> FEATURE_COUNT || (!may_remove && (target->features & ~features))) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Prober *prober = prober_open();
    const char *attribute =
        copy_bytes(&arena, (const char *)data, size < LONGEST_ATTRIBUTE ? size : LONGEST_ATTRIBUTE);
    try_on(&arena, prober, "armv8.2-a+fp16", attribute);
    try_on(&arena, prober, "armv7-a", attribute);
    prober_close(prober);
    arena_close(&arena);
    return 0;
}
