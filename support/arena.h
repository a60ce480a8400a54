/* Memory that is freed in bulk. Allocation never returns NULL: it aborts when memory runs out. */
#ifndef NEONCHECK_SUPPORT_ARENA_H
#define NEONCHECK_SUPPORT_ARENA_H

#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

/* An all-zero Arena is empty and ready for use. */
typedef struct {
    ArenaBlock *newest;
} Arena;

/* Returns zeroed memory. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
void arena_close(Arena *arena);

#define NEW(arena, Type) ((Type *)arena_alloc((arena), sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc((arena), sizeof(Type) * (count)))

#endif
