/* Assembly that defines its own functions: a file of it, or what a C file has at file scope. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_WHOLE_H
#define NEONCHECK_SEMA_ASSEMBLY_WHOLE_H

#include "sema/assembler/assembly.h"
#include "sema/assembly/script_reader.h"
#include "sema/facts/assembly.h"

/* Where the reading of a unit's assembly goes. */
typedef struct {
    Arena *arena;
    const Pass *pass;
    Decoder *decoder;
    Dependencies *dependencies; /* may be NULL */
    Result *result;             /* gets summaries and unread code, but not in a pass as GCC */

    AssemblyFacts facts;
    size_t instructions;
    /* What was read bears on code after it, or depends on that. */
    bool needs_whole_unit;
} AssemblyReading;

bool is_assembly_unit(const Unit *unit);
/* Reads the pass's own file. Sets the result's failure if it cannot. */
void assembly_read_file(AssemblyReading *reading);
/* Assembles all that the reader has gathered. */
void assembly_read_whole(AssemblyReading *reading, const ScriptReader *reader, bool is_inline);

Refused refused_at(const ScriptReader *reader, const Rejection *refusal, bool is_inline);
/* Counts the place as unread. Returns the reason for the gate. */
const char *note_doubt(AssemblyReading *reading, Place place, const char *cause);
const char *doubt_cause(Arena *arena, const Rejection *doubt);

#endif
