/* Which code and which pointers name each place in a file's data, from the quick scan. */
#ifndef NEONCHECK_SEMA_LIFT_DATA_USERS_H
#define NEONCHECK_SEMA_LIFT_DATA_USERS_H

#include "sema/lift/call_graph.h"

typedef struct {
    const ImageSection *section;
    uint64_t address;
    MentionKind kind;
    Procedure *procedure; /* NULL for a pointer in data */
    const ImageSection *holder;
    uint64_t held_at; /* where that pointer lies in `holder` */
} DataUser;

typedef LIST(DataUser) DataUsers;

/* By place. */
DataUsers data_users_find(Arena *arena, const ProcedureGraph *graph);

/* Each of these points into `all`. This gives those up to `reach` bytes before the place. */
DataUsers data_users_near(DataUsers all, Spot place, uint64_t reach);
/* Those from the start of the table that holds the place: the nearest address that is taken. */
DataUsers data_users_of_table(DataUsers all, Spot place);

#endif
