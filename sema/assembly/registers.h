/* Registers by the names that inline assembly gives them. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_REGISTERS_H
#define NEONCHECK_SEMA_ASSEMBLY_REGISTERS_H

#include "sema/decode/operands.h"

/* Bit n is cell n of operands.h. SVE's predicate registers follow the last cell. */
__extension__ typedef unsigned __int128 RegisterSet;

enum { PREDICATE_COUNT = 16 };

#define GENERAL_REGISTERS (registers_from(0, GENERAL_CELLS))
#define VECTOR_REGISTERS (registers_from(GENERAL_CELLS, CELL_COUNT - GENERAL_CELLS))
#define PREDICATE_REGISTERS (registers_from(CELL_COUNT, PREDICATE_COUNT))

static inline RegisterSet registers_from(unsigned first, unsigned count) {
    return (((RegisterSet)1 << count) - 1) << first;
}

/* The set must not be empty. */
unsigned first_cell(RegisterSet set);

/* Empty if the word names no register. */
RegisterSet register_named(InstructionSet set, const char *word, size_t size);
/* All that a text names, with what ranges such as {d0-d3} span. */
RegisterSet registers_mentioned(InstructionSet set, const char *text);
RegisterSet registers_clobbered(InstructionSet set, StringList clobbers);
/* As a list of clobbers spells them. */
StringList register_names(Arena *arena, InstructionSet set, RegisterSet registers);

#endif
