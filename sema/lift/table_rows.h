/* A stripped file does not say where a table ends, and code may also name one of its rows. */
#ifndef NEONCHECK_SEMA_LIFT_TABLE_ROWS_H
#define NEONCHECK_SEMA_LIFT_TABLE_ROWS_H

#include "sema/disassembly/addresses.h"
#include "sema/ssa/ssa.h"

/* Whether the body adds an index to the value, or walks on from it in a loop. The result is by
 * reference, for the addresses among the body's instructions. */
bool *addresses_indexed(Arena *arena, const SsaBody *body, size_t reference_count);

/* The least size in which the pointers from `start` to `end` repeat, with two whole rows before
 * `cut`. 0 if there is none. */
uint64_t size_of_rows(const Image *image, const ImageSection *section, uint64_t start, uint64_t cut,
                      uint64_t end);

#endif
