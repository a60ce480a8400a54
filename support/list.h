/* Growing arrays in an arena. An all-zero list is empty. PUSH may move the items. */
#ifndef NEONCHECK_SUPPORT_LIST_H
#define NEONCHECK_SUPPORT_LIST_H

#include "support/arena.h"

#include <stdbool.h>

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define PUSH(arena, list, ...)                                                                     \
    ((list).items = (__typeof__((list).items))list_reserve((arena), (void *)(list).items,          \
                                                           (list).count, &(list).capacity,         \
                                                           sizeof(__typeof__(*(list).items))),     \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* Loops with `item` pointing at each element. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define EACH(item, list)                                                                           \
    for (__typeof__((list).items + 0) item = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define LAST(list) ((list).items[(list).count - 1])
#define SORT(list, compare)                                                                        \
    list_sort((void *)(list).items, (list).count, sizeof(__typeof__(*(list).items)), (compare))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef LIST(const char *) StringList;

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);

static inline void *list_reserve(Arena *arena, void *items, size_t count, size_t *capacity,
                                 size_t item_size) {
    return count < *capacity ? items : list_grow(arena, items, count, capacity, item_size);
}

void list_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *));

bool strings_contain(StringList list, const char *string);
void strings_add_once(Arena *arena, StringList *list, const char *string);
void strings_append(Arena *arena, StringList *list, StringList more);
StringList strings_copy(Arena *arena, StringList list);
void strings_sort(StringList *list);
/* Empty pieces are left out. */
StringList strings_split(Arena *arena, const char *text, const char *separators);
const char *strings_join(Arena *arena, StringList list, const char *separator);

#endif
