/* What memory.c shares with copies.c. */
#ifndef NEONCHECK_SEMA_SOLVER_PLACES_H
#define NEONCHECK_SEMA_SOLVER_PLACES_H

#include "sema/solver/frame.h"

enum { MOST_WEAK_CELLS = 64 };

/* Where an access through one atom goes. */
typedef struct {
    uint32_t object; /* 0 if it is not known */
    Symbol *symbol;  /* NULL unless it is a variable */
    Access access;   /* within the object */
    uint32_t member;
    Access in_member;
} MemoryPlace;

MemoryPlace place_of(Frame *frame, const Atom *atom, uint32_t size);
bool place_is_constant(const MemoryPlace *place);
bool place_is_escaped(const Frame *frame, const MemoryPlace *place);
/* A null pointer, or a member of it, is not followed, unless it is all that there is. */
bool is_skipped_null(const Part *part, const Atom *atom);
/* Writes what the path's cells do not keep. */
void write_shared(Frame *frame, const MemoryPlace *place, const Cond *when, const Value *value);
/* Makes the regions the only truth about an object that others can reach. */
void release_cells(Frame *frame, const MemoryPlace *place);
/* Any of the bytes may now be as the pattern says. */
void blur_range(Frame *frame, uint32_t object, int64_t offset, int64_t end, const Value *byte);
void notice_thread(Frame *frame, const MemoryPlace *place);
bool is_only_target(const Part *part);

#endif
