/* Whether the compiler hands a function's assembly to the assembler, and with which features. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_CALLERS_H
#define NEONCHECK_SEMA_ASSEMBLY_CALLERS_H

#include "sema/ast/reading.h"
#include "sema/decode/need.h"

/* Start from {reading}. */
typedef struct {
    Reading *reading;
    Map by_function; /* filled on first use */
    bool is_filled;
} Callers;

/* An inline function that nothing uses is never assembled, unless it is the main file's, where it
 * is meant to be used. One that is inlined gets its callers' features, which may meet `need`. That
 * may be NULL. */
bool reaches_assembler(Callers *callers, const Function *function, const Need *need);

typedef struct {
    unsigned copies; /* of its code in the unit, if all that may be inlined is; counted up to 2 */
    Place last_call;
    bool is_forced;
} InlineCopies;

InlineCopies copies_of(Callers *callers, const Function *function);

#endif
