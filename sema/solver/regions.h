/* The memory that all activations share. A region holds all that is ever stored in it, in no order.
 */
#ifndef NEONCHECK_SEMA_SOLVER_REGIONS_H
#define NEONCHECK_SEMA_SOLVER_REGIONS_H

#include "sema/solver/solver.h"

#define NO_END ((int64_t)INT32_MAX)

static inline Access access_at(int64_t offset, uint32_t size) {
    return (Access){offset, offset + size, 0, size};
}

/* Some of the bytes of a value. Those of a pointer are unknown. */
const Value *value_extract(Values *values, const Value *value, uint32_t whole, uint32_t skipped,
                           uint32_t size);
const Value *value_append(Values *values, const Value *low, uint32_t low_size, const Value *high,
                          uint32_t size);
/* An integer of that size, of which each byte is the value. */
const Value *value_repeat(Values *values, const Value *byte, uint32_t size);

/* What the program's file holds. `mention` stands for the places of its items, unless it is 0. */
const Value *initial_read(Solver *solver, const Symbol *variable, Access access, uint32_t mention);
/* The member at an offset of a variable, or 0. */
uint32_t initial_member(Solver *solver, const Symbol *variable, int64_t offset, uint32_t *inner);
/* NULL unless it points into constant text. */
const char *initial_string(Solver *solver, Arena *arena, const Atom *pointer);

typedef enum { READ_ALL, READ_EARLY, READ_STORES } ReadKind;

const Value *region_read(Solver *solver, Activation *reader, Region *region, Access access,
                         ReadKind kind);

typedef enum {
    WRITE_USUAL,
    WRITE_WORK, /* the same on all CPUs that run its function, and not taken for flags */
    WRITE_FINAL /* likewise, but left by a function that has the answers: no test is to follow it */
} WriteKind;

/* The value holds no pointer to a private object. */
void region_write(Solver *solver, Region *region, Access access, const Cond *when,
                  const Value *value, WriteKind kind);
/* In a built file, the bytes keep a setting of the user's, or the state of a test. */
void region_keep_apart(Solver *solver, Region *region, Access access);
/* What it holds once the initialisers have run, in place of its first value. */
void region_start(Solver *solver, Region *region, Access access, const Value *value);
/* The address of that byte, or with NO_END of any, went where it is not followed. */
void region_lose(Solver *solver, Region *region, int64_t offset);
/* Whether stores through unknown pointers may have changed the bytes. */
bool region_is_lost(Solver *solver, Activation *reader, Region *region, Access access);
/* Whether the address of that very byte was lost. */
bool region_is_lost_at(Solver *solver, Activation *reader, Region *region, int64_t offset);

#endif
