/* The flags and the made-up files with which Clang reads a unit. */
#ifndef NEONCHECK_SEMA_PARSE_INPUT_H
#define NEONCHECK_SEMA_PARSE_INPUT_H

#include "sema/target/pass.h"

typedef struct {
    StringList flags;
    BufferList buffers;
} ParserInput;

/* `headers` stand in for files. The `forced` ones are read before the unit, unless they are empty.
 */
ParserInput parser_input(Arena *arena, const Pass *pass, BufferList headers, BufferList forced);

#endif
