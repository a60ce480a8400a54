/* Any bytes give a reason why they cannot be checked, or summaries that say what they are of. */
#include "tests/fuzz/fuzz.h"

#include "sema/built/built.h"

#include <stdlib.h>

static bool is_sound(const FunctionSummary *summary) {
    EACH (reference, summary->references) {
        if (!reference->symbol) {
            return false;
        }
    }
    return summary->symbol && summary->name && summary->span.file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Unit unit = {.file = "/nonexistent/fuzz.a"};
    Result result = built_read_bytes(&arena, &unit, (Bytes){arena_copy(&arena, data, size), size});
    EACH (summary, result.functions) {
        if (!is_sound(summary)) {
            abort();
        }
    }
    if (!result.failure && !result.arch && !result.members.count) {
        abort();
    }
    arena_close(&arena);
    return 0;
}
