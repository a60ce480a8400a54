#include "sema/lift/struct_stores.h"

/* In units of a store's size. Beyond it, the offset is first put into a register. */
enum { FARTHEST_PLAIN_STORE = 4095 };

typedef struct {
    Arena *arena;
    Map unstored; /* for each word that lifted code uses, a bool */
    StructWords stored;
} StoreSearch;

static void note_stored(StoreSearch *search, StructWord word) {
    bool *is_unstored = map_get_bytes(&search->unstored, &word, sizeof word);
    if (is_unstored && *is_unstored) {
        *is_unstored = false;
        PUSH(search->arena, search->stored, word);
    }
}

/* Where the scan cannot rule a store out, there is one. */
static void note_used(StoreSearch *search, const SsaBody *body, bool can_scan) {
    EACH (access, body->instructions) {
        StructWord word = struct_word_accessed(body, access);
        if (!word.bits || map_get_bytes(&search->unstored, &word, sizeof word)) {
            continue;
        }
        map_put_bytes(search->arena, &search->unstored, &word, sizeof word,
                      arena_copy(search->arena, &(bool){true}, sizeof(bool)));
        if (!can_scan || (uint32_t)word.offset > FARTHEST_PLAIN_STORE * (word.bits / 8)) {
            note_stored(search, word);
        }
    }
}

static void scan(StoreSearch *search, const Procedure *procedure) {
    const ImageFunction *function = procedure->function;
    Word word = {SET_A64};
    for (uint64_t at = function->start;
         at < function->end &&
         word_read(procedure->image, function->section, at, function->end, &word);
         at += 4) {
        PlainStore store = bits_store_plainly(word.bits);
        for (unsigned index = 0; index < store.count; index++) {
            note_stored(search,
                        (StructWord){store.offset + (int32_t)(index * store.size), 8 * store.size});
        }
    }
}

StructWords struct_stores_unlifted(Linkage *linkage, size_t first) {
    ProcedureList unlifted = {0};
    EACH (each, linkage->graph.procedures) {
        if (*each == (*each)->whole && !(*each)->is_dead &&
            detail_of(linkage, *each) != DETAIL_LIFTED) {
            PUSH(linkage->arena, unlifted, *each);
        }
    }
    StoreSearch search = {linkage->arena};
    bool can_scan = abi_of(linkage->code->images.items[0])->set == SET_A64;
    for (size_t index = first; unlifted.count && index < linkage->summaries->count; index++) {
        note_used(&search, &linkage->summaries->items[index].body, can_scan);
    }
    EACH (procedure, can_scan ? unlifted : (ProcedureList){0}) {
        scan(&search, *procedure);
    }
    return search.stored;
}
