#include "driver/inputs/omissions.h"

#include "driver/text/output.h"

#include <string.h>

static const struct {
    const char *name, *heading;
} reasons[] = {
    [LEFT_FOR_LANGUAGE] = {"language", "left out for their language"},
    [LEFT_FOR_SYNTAX] = {"syntax", "left out because they do not parse here, and include no NEON "
                                   "header; name one to see why"},
    [LEFT_FOR_HEADERS] =
        {"headers",
         "left out because headers are missing, such as their SDK's; name one to see which"},
    [LEFT_FOR_X86] = {"x86", "skipped as x86 code, for always including SSE or AVX headers"},
    [LEFT_FOR_ARCHITECTURE] = {"architecture", "left out as code for another architecture"},
    [LEFT_UNREAD] = {"unread", "left out as unverified, because they could not be read here"},
};

json_t *left_out_json(Arena *arena, LeftOutList list) {
    json_t *groups = json_array();
    EACH (group, list) {
        json_t *files = json_array();
        EACH (file, group->files) {
            json_array_append_new(files, json_text(display_path(arena, *file)));
        }
        json_array_append_new(groups, json_pack("{ss ss so sI so}", "language", group->language,
                                                "reason", reasons[group->reason].name, "target",
                                                json_text(group->target), "count",
                                                (json_int_t)group->files.count, "files", files));
    }
    return groups;
}

const char *files_in_brief(Arena *arena, StringList files) {
    strings_sort(&files);
    size_t others = 0;
    for (size_t i = 1; i < files.count; i++) {
        others += !equal(files.items[i - 1], files.items[i]);
    }
    const char *first = display_path(arena, files.items[0]);
    return others ? format(arena, "%s and %zu more", first, others) : first;
}

static int compare_groups(const void *left_item, const void *right_item) {
    const LeftOut *left = left_item;
    const LeftOut *right = right_item;
    int order = (int)left->reason - (int)right->reason;
    order = order ? order : strcmp(left->language, right->language);
    return order ? order
                 : strcmp(left->target ? left->target : "", right->target ? right->target : "");
}

void left_out_add(Arena *arena, LeftOutList *list, LeftOut kind, const char *file) {
    EACH (group, *list) {
        if (compare_groups(group, &kind) == 0) {
            PUSH(arena, group->files, file);
            return;
        }
    }
    PUSH(arena, kind.files, file);
    PUSH(arena, *list, kind);
}

static void drop_repeats(StringList *files) {
    strings_sort(files);
    size_t kept = 0;
    EACH (file, *files) {
        if (kept == 0 || !equal(files->items[kept - 1], *file)) {
            files->items[kept++] = *file;
        }
    }
    files->count = kept;
}

static const char *group_phrase(Arena *arena, const LeftOut *group) {
    return format(arena, "%s in %s%s%s (%s)", counted(arena, group->files.count, "file"),
                  group->language, group->target ? " for " : "", group->target ? group->target : "",
                  files_in_brief(arena, group->files));
}

StringList left_out_sum_up(Arena *arena, LeftOutList *list) {
    SORT(*list, compare_groups);
    StringList notes = {0};
    EACH (group, *list) {
        drop_repeats(&group->files);
        if (group > list->items && group[-1].reason == group->reason) {
            LAST(notes) = format(arena, "%s, %s", LAST(notes), group_phrase(arena, group));
        } else {
            PUSH(arena, notes,
                 format(arena, "%s: %s", reasons[group->reason].heading,
                        group_phrase(arena, group)));
        }
    }
    return notes;
}
