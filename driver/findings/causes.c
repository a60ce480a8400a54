#include "driver/findings/causes.h"

#include "support/map.h"
#include "support/text.h"

#include <string.h>

/* The message without the cause that ends it. */
static const char *subject_of(Arena *arena, const Finding *finding) {
    const char *ending = format(arena, ": %s", finding->cause);
    return ends_with(finding->message, ending)
               ? copy_bytes(arena, finding->message, strlen(finding->message) - strlen(ending))
               : finding->message;
}

static Finding joined(Arena *arena, FindingList group) {
    const Finding *first = group.items;
    Finding whole = *first;
    whole.message = format(arena, "%zu places are unverified: %s", group.count, first->cause);
    whole.notes = (NoteList){0};
    whole.targets = (StringList){0};
    EACH (note, first->notes) {
        PUSH(arena, whole.notes, *note);
    }
    EACH (finding, group) {
        PUSH(arena, whole.notes, (Note){finding->span, subject_of(arena, finding)});
        whole.arch = whole.arch ? whole.arch : finding->arch;
        if (finding->arch && arches_are_kin(whole.arch, finding->arch)) {
            whole.features |= finding->features;
        }
        EACH (target, finding->targets) {
            strings_add_once(arena, &whole.targets, *target);
        }
    }
    strings_sort(&whole.targets);
    return whole;
}

void findings_group(Arena *arena, FindingList *findings) {
    Arena scratch = {0};
    Map groups = {0};
    size_t kept = 0;
    EACH (finding, *findings) {
        FindingList *group = finding->cause ? map_get(&groups, finding->cause) : NULL;
        if (!group) {
            findings->items[kept++] = *finding;
        }
        if (!group && finding->cause) {
            group = NEW(&scratch, FindingList);
            map_put(&scratch, &groups, finding->cause, group);
        }
        if (group) {
            PUSH(&scratch, *group, *finding);
        }
    }
    findings->count = kept;
    EACH (finding, *findings) {
        const FindingList *group = finding->cause ? map_get(&groups, finding->cause) : NULL;
        if (group && group->count > 1) {
            *finding = joined(arena, *group);
        }
    }
    arena_close(&scratch);
}
