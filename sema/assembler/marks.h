/* A script as text for the assembler, with marks that tell afterwards where each statement went. */
#ifndef NEONCHECK_SEMA_ASSEMBLER_MARKS_H
#define NEONCHECK_SEMA_ASSEMBLER_MARKS_H

#include "sema/assembler/assembler.h"
#include "sema/assembler/statements.h"
#include "sema/disassembly/abi.h"

typedef struct {
    const Statement *statement; /* outside all macros' bodies; NULL if it is not known */
    const Statement *in_macro;  /* what that one led to in a body, or NULL */
} StatementOrigin;

typedef struct {
    const ImageSection *section;
    uint64_t address;
    size_t order;
    StatementOrigin origin;
} Mark;

typedef LIST(Mark) MarkList;

/* As it is, but for a comment that numbers each statement. */
AssemblerOutput run_unmarked(Arena *arena, const Script *script);
/* Gives ELF whatever the target's format. A widened run has every feature throughout. */
AssemblerOutput run_marked(Arena *arena, const Script *script, bool is_widened);

StatementOrigin complaint_origin(const Script *script, const Complaint *complaint);
/* The statement that it is about, with a macro's arguments filled in. */
const char *complaint_text(Arena *arena, const Complaint *complaint);

/* Sorted by section and address. Empties the section that holds them. */
MarkList marks_take(Arena *arena, const Script *script, Image *image);
StatementOrigin origin_at(MarkList marks, const ImageSection *section, uint64_t address);

#endif
