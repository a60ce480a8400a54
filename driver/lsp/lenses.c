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

/* Kernels that a macro or a template makes share a line, and so a lens. */
typedef struct {
    const Kernel *first;
    size_t kernels;
    EntryCounts counts;
    Lens lens;
} Group;

void lenses_add(Arena *arena, const DispatchMap *map, BufferList files, LensList *lenses) {
    LIST(Group *) groups = {0};
    Map by_key = {0};
    EACH (kernel, map->kernels) {
        if (!kernel->span.file || !buffer_find(files, kernel->span.file)) {
            continue;
        }
        const char *key = format(arena, "%s %s %u %s", kernel->arch->name,
                                 features_phrase(arena, kernel->arch->features, kernel->needs),
                                 kernel->span.line, kernel->span.file);
        Group *group = map_get(&by_key, key);
        if (!group) {
            group = arena_copy(arena, &(Group){kernel, .lens.span = kernel->span}, sizeof *group);
            map_put(arena, &by_key, key, group);
            PUSH(arena, groups, group);
        }
        group->kernels++;
        EACH (index, kernel->entries) {
            const GateEntry *entry = &map->entries.items[*index];
            group->counts.of[entry->verdict]++;
            PUSH(arena, group->lens.entries, entry->span);
        }
    }
    bool names_arch = has_several_arches(map);
    EACH (each, groups) {
        Group *group = *each;
        const Arch *arch = group->first->arch;
        group->lens.title =
            format(arena, "%s %s%s: %s",
                   group->kernels > 1 ? format(arena, "%zu kernels need", group->kernels) : "needs",
                   features_phrase(arena, arch->features, group->first->needs),
                   names_arch ? format(arena, " on %s", arch->title) : "",
                   entries_phrase(arena, group->counts));
        PUSH(arena, *lenses, group->lens);
    }
}
