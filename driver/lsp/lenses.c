#include "driver/lsp/lenses.h"

#include "support/text.h"

/* "2 entries proved, 1 unguarded" */
static const char *entries_phrase(Arena *arena, EntryCounts counts) {
    static const EntryVerdict order[] = {ENTRY_PROVED, ENTRY_UNGUARDED, ENTRY_UNVERIFIED};
    StringList parts = {0};
    for (size_t index = 0; index < COUNT_OF(order); index++) {
        size_t count = counts.of[order[index]];
        const char *noun = count == 1 ? "entry " : "entries ";
        if (count) {
            PUSH(arena, parts,
                 format(arena, "%zu %s%s", count, parts.count ? "" : noun,
                        verdict_name(order[index])));
        }
    }
    return parts.count ? strings_join(arena, parts, ", ") : "no entry from baseline code";
}

static bool has_several_arches(const DispatchMap *map) {
    EACH (kernel, map->kernels) {
        if (kernel->arch != map->kernels.items[0].arch) {
            return true;
        }
    }
    return false;
}

void lenses_add(Arena *arena, const DispatchMap *map, BufferList files, LensList *lenses) {
    bool names_arch = has_several_arches(map);
    EACH (kernel, map->kernels) {
        if (!buffer_find(files, kernel->span.file)) {
            continue;
        }
        Lens lens = {kernel->span};
        EntryCounts counts = {0};
        EACH (index, kernel->entries) {
            const GateEntry *entry = &map->entries.items[*index];
            counts.of[entry->verdict]++;
            PUSH(arena, lens.entries, entry->span);
        }
        lens.title = format(arena, "needs %s%s: %s",
                            features_phrase(arena, kernel->arch->features, kernel->needs),
                            names_arch ? format(arena, " on %s", kernel->arch->title) : "",
                            entries_phrase(arena, counts));
        PUSH(arena, *lenses, lens);
    }
}
