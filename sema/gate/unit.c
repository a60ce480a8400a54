#include "sema/gate/unit.h"

#include <xxhash.h>

PackedSummaries summaries_pack(Arena *arena, SummaryList functions) {
    if (!functions.count) {
        return (PackedSummaries){0};
    }
    Codec writer = codec_writer(arena);
    CODE(&writer, SummaryList, &functions);
    Text text = writer.output;
    return (PackedSummaries){
        text.size, XXH3_64bits(text.bytes, text.size), {text.bytes, text.size}};
}

void result_sum_up(Arena *arena, const char *file, Result *result) {
    unread_add_functions(arena, file, result->functions, &result->unread);
    EACH (function, result->functions) {
        result->has_breaches |= function->breaches.count || function->wide_uses.count;
    }
}
