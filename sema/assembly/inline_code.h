/* One asm statement of a function, as instructions. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_INLINE_CODE_H
#define NEONCHECK_SEMA_ASSEMBLY_INLINE_CODE_H

#include "sema/assembler/assembler_target.h"
#include "sema/assembly/template.h"
#include "sema/facts/assembly.h"

#define NO_TARGET UINT64_MAX

typedef struct {
    const Decoded *decoded;
    Place place;
    const char *symbol; /* that it names, or NULL */
    bool is_conditional, falls_through, is_in_it_block;
    uint64_t address;
    uint64_t target; /* of a branch in its own section, or else NO_TARGET */
} InlineInstruction;

typedef struct InlineCode {
    AsmStatement *statement;
    AssemblerTarget target;
    ExpandedTemplate expansion;
    LIST(InlineInstruction) instructions; /* those in other sections come last */
    size_t in_line;                       /* how many lie in the function itself */
    LIST(Refused) refused;
    bool is_rejected; /* the build stops at it, for want of a feature */
    const char *unreadable;
} InlineCode;

/* The index of the instruction in line at the address, or `in_line` if there is none. */
size_t inline_index_of(const InlineCode *code, uint64_t address);

#endif
