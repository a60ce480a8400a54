/* A variable of a built file may be several that lie side by side. Most users of one that keeps
 * answers then have to do only with their neighbours. */
#ifndef NEONCHECK_SEMA_SOLVER_NEIGHBOURS_H
#define NEONCHECK_SEMA_SOLVER_NEIGHBOURS_H

#include "sema/solver/slice.h"

typedef LIST(int64_t) OffsetList;

typedef enum {
    CONCERN_NONE,       /* it only reads integers beside the answers */
    CONCERN_NEIGHBOURS, /* it may write there, or read a pointer */
    CONCERN_ANSWERS
} Concern;

/* Whether the user is lifted code, which says where in the variable it reaches. */
bool has_known_touches(const Symbol *user, const Symbol *variable);
/* Where such a user may write, or read a pointer from. NO_END stands for all places. */
OffsetList places_exposed(Arena *arena, const Slice *slice, const Symbol *user,
                          const Symbol *variable);
/* What one of the variable's users does with it. */
Concern concern_of(const Slice *slice, const Symbol *user, const Symbol *variable);
/* The data of a linked file that an offset outside `from` lies in, or NULL. The offset is made
 * relative to that. `from` may be NULL. */
Symbol *neighbour_at(const Slice *slice, const Symbol *from, int32_t *offset);
/* Whether the reference of a built table is to data behind it that may be more of its rows. */
bool is_row_behind(const Symbol *table, size_t reference);

/* Like an answer, a pointer to one has a place of its own. Rust on Windows reads each cache so.
 * `target` may be NULL. */
bool is_way_to_answers(const Symbol *holder, const Symbol *target);

#endif
