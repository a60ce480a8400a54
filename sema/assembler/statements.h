/* Cuts assembly text into statements, so that each can be traced through the assembler. */
#ifndef NEONCHECK_SEMA_ASSEMBLER_STATEMENTS_H
#define NEONCHECK_SEMA_ASSEMBLER_STATEMENTS_H

#include "sema/assembler/assembler_target.h"

/* A label is a statement of its own. */
typedef struct {
    const char *text; /* without block comments and outer blanks */
    const char *head; /* its first word, in lower case; "" for a label */
    size_t line;      /* the caller's number for its line */
    size_t offset;    /* in that line */
    bool is_in_macro; /* between .macro and .endm */
} Statement;

/* Start from {arena, target}. */
typedef struct {
    Arena *arena;
    const AssemblerTarget *target;
    LIST(Statement) statements;
    bool is_in_comment;
    size_t comment_line, comment_offset; /* where that began */
    unsigned macro_depth;
} Script;

void script_add_line(Script *script, const char *bytes, size_t size, size_t number);

/* A comment that was never closed becomes a statement, for the assembler to refuse. */
void script_finish(Script *script);

/* What follows the first word. */
const char *statement_operands(const Statement *statement);
/* .arch, .arch_extension, .cpu or .fpu. */
bool statement_chooses_features(const Statement *statement);
/* False for labels, and for the directives that are known to put no code anywhere. */
bool statement_may_emit(const Statement *statement);

#endif
