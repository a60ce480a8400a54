#include "support/list.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    *capacity = count ? count * 2 : 4;
    void *larger = arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

void list_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *)) {
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}

bool strings_contain(StringList list, const char *string) {
    EACH (item, list) {
        if (equal(*item, string)) {
            return true;
        }
    }
    return false;
}

void strings_add_once(Arena *arena, StringList *list, const char *string) {
    if (!strings_contain(*list, string)) {
        PUSH(arena, *list, string);
    }
}

StringList strings_copy(Arena *arena, StringList list) {
    StringList copy = {0};
    EACH (string, list) {
        PUSH(arena, copy, copy_string(arena, *string));
    }
    return copy;
}

void strings_append(Arena *arena, StringList *list, StringList more) {
    EACH (item, more) {
        PUSH(arena, *list, *item);
    }
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort(StringList *list) {
    SORT(*list, compare_strings);
}

StringList strings_split(Arena *arena, const char *text, const char *separators) {
    StringList pieces = {0};
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        PUSH(arena, pieces, copy_bytes(arena, text, length));
        text += length;
    }
    return pieces;
}

const char *strings_join(Arena *arena, StringList list, const char *separator) {
    Text joined = {.arena = arena};
    EACH (item, list) {
        text_add(&joined, item == list.items ? "" : separator);
        text_add(&joined, *item);
    }
    return text_string(&joined);
}
