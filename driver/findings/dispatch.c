#include "driver/findings/dispatch.h"

#include "driver/text/output.h"

#include <string.h>

static int compare_numbers(size_t left, size_t right) {
    return (left > right) - (left < right);
}

/* Entries at one place stay in the solver's order. */
static int compare_entries(const void *left_item, const void *right_item) {
    const DispatchEntry *left = *(const DispatchEntry *const *)left_item;
    const DispatchEntry *right = *(const DispatchEntry *const *)right_item;
    int order = strcmp(left->span.file, right->span.file);
    const char *members[] = {left->function->unit->member, right->function->unit->member};
    order = order || !members[0] || !members[1] ? order : strcmp(members[0], members[1]);
    order = order ? order : compare_numbers(left->span.line, right->span.line);
    order = order ? order : compare_numbers(left->span.column, right->span.column);
    order = order ? order : strcmp(left->callee, right->callee);
    return order ? order : (left > right) - (left < right);
}

static const char *reason_of(Arena *arena, const DispatchEntry *entry) {
    if (entry->verdict == ENTRY_UNGUARDED) {
        return format(
            arena, "no test gives %s",
            features_phrase(arena, entry->function->unit->arch->features, entry->missing));
    }
    return entry->is_dead ? "no CPU gets there" : entry->reason;
}

/* The solver does not enter a kernel that no CPU gets to, so it has not added up its helpers. */
static FeatureSet needs_with_helpers(Arena *arena, const ProjectFunction *kernel) {
    FeatureSet needs = 0;
    Map seen = {0};
    LIST(const ProjectFunction *) pending = {0};
    PUSH(arena, pending, kernel);
    while (pending.count) {
        const ProjectFunction *function = pending.items[--pending.count];
        needs |= function->reach;
        EACH (reference, function->summary->references) {
            const FunctionList *targets =
                function->targets[reference - function->summary->references.items];
            const ProjectFunction *callee = targets->count ? targets->items[0] : NULL;
            if (callee && reference->kind == REFERENCE_CALL && !callee->summary->is_exported &&
                !map_get(&seen, reference->symbol)) {
                map_put(arena, &seen, reference->symbol, callee);
                PUSH(arena, pending, callee);
            }
        }
    }
    return needs & ~kernel->unit->baseline;
}

static GateEntry plain_entry(Arena *arena, const DispatchEntry *entry) {
    GateEntry plain = {entry->verdict,
                       entry->kind,
                       entry->function->unit->arch,
                       entry->span,
                       entry->function->summary->name,
                       entry->callee,
                       entry->needs | entry->missing,
                       .tested = entry->tested,
                       .excluded = entry->excluded,
                       .is_dead = entry->is_dead,
                       .member = entry->function->unit->member,
                       .assumptions = entry->assumptions,
                       .reason = reason_of(arena, entry)};
    if (entry->is_dead && entry->target) {
        plain.needs |= needs_with_helpers(arena, entry->target);
    }
    EACH (test, entry->tests) {
        PUSH(arena, plain.tests, (GateTest){test->span, test->gives});
    }
    return plain;
}

static Kernel *kernel_for(Arena *arena, DispatchMap *map, Map *indices,
                          const ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    const char *key = format(
        arena, "%s %s(%s):%u:%s", function->unit->arch->name, summary->span.file,
        function->unit->member ? function->unit->member : "", summary->span.line, summary->name);
    const size_t *index = map_get(indices, key);
    if (!index || !map->kernels.items) {
        index = arena_copy(arena, &map->kernels.count, sizeof *index);
        map_put(arena, indices, key, index);
        PUSH(arena, map->kernels,
             (Kernel){summary->name, summary->span, function->unit->arch,
                      .member = function->unit->member});
    }
    map->kernels.items[*index].is_referred_to |= function->users.count > 0;
    return &map->kernels.items[*index];
}

DispatchMap dispatch_map_of(const Project *project) {
    Arena *arena = project->arena;
    DispatchMap map = {0};
    Map indices = {0};
    EACH (function, project->functions) {
        FeatureSet needs = (*function)->reach & ~(*function)->unit->baseline;
        if (needs && (*function)->is_dispatched) {
            kernel_for(arena, &map, &indices, *function)->needs |= needs;
        }
    }
    LIST(const DispatchEntry *) sorted = {0};
    EACH (entry, project->entries) {
        PUSH(arena, sorted, entry);
    }
    SORT(sorted, compare_entries);
    EACH (entry, sorted) {
        PUSH(arena, map.entries, plain_entry(arena, *entry));
        if ((*entry)->target) {
            Kernel *kernel = kernel_for(arena, &map, &indices, (*entry)->target);
            kernel->needs |= LAST(map.entries).needs;
            PUSH(arena, kernel->entries, map.entries.count - 1);
        }
    }
    return map;
}

EntryCounts dispatch_count(GateEntryList entries) {
    EntryCounts counts = {0};
    EACH (entry, entries) {
        counts.of[entry->verdict]++;
    }
    return counts;
}

const char *verdict_name(EntryVerdict verdict) {
    static const char *const names[] = {[ENTRY_PROVED] = "proved",
                                        [ENTRY_UNVERIFIED] = "unverified",
                                        [ENTRY_UNGUARDED] = "unguarded"};
    return names[verdict];
}

json_t *entry_json(Arena *arena, const GateEntry *entry) {
    const FeatureTable *table = entry->arch->features;
    json_t *tests = json_array();
    EACH (test, entry->tests) {
        if (test->span.file) {
            json_array_append_new(tests,
                                  json_pack("{so si so}", "file",
                                            json_text(display_path(arena, test->span.file)), "line",
                                            test->span.line, "gives",
                                            json_texts(feature_names(arena, table, test->gives))));
        }
    }
    return json_pack("{so si so so so ss so so so so*}", "file",
                     json_text(display_path(arena, entry->span.file)), "line", entry->span.line,
                     "function", json_text(entry->function), "callee", json_text(entry->callee),
                     "needs", json_texts(feature_names(arena, table, entry->needs)), "verdict",
                     verdict_name(entry->verdict), "tests", tests, "assumes",
                     json_texts(entry->assumptions), "reason", json_text(entry->reason), "member",
                     entry->member ? json_text(entry->member) : NULL);
}
