/* An asm statement or a file-scope asm, as Clang understood it. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_STATEMENT_H
#define NEONCHECK_SEMA_ASSEMBLY_STATEMENT_H

#include "sema/assembly/registers.h"
#include "sema/ast/reading.h"

typedef enum {
    HELD_IN_REGISTER,
    HELD_IN_MEMORY,
    HELD_AS_CONSTANT,
    HELD_IN_FLAGS,
    HELD_AS_LABEL
} OperandLocation;

typedef struct AsmOperand {
    const char *name; /* or NULL */
    const char *constraint;
    bool is_output;
    const char *fixed; /* the register of a register variable, or NULL */
    long long size;    /* in bytes; negative if a template leaves it open */
    bool is_scalable, is_pointer, has_value;
    long long value;
    Place written_at; /* its constraint's string; without a source if a macro holds that */

    /* Chosen by template.c. */
    OperandLocation location;
    RegisterSet registers;         /* that hold it, or its address */
    const struct AsmOperand *tied; /* for an input, the output whose register it has */
} AsmOperand;

typedef struct {
    Node *node;
    Site site;
    const char *unreadable; /* why there is no template */
    const char *template;
    /* For each byte of the template, where the site's file has it, or the macro that brings it. */
    const unsigned *offsets;
    LIST(AsmOperand) operands; /* outputs, inputs, labels */
    StringList clobbers;
    bool is_extended, is_volatile;
    bool is_streaming; /* its function runs in streaming mode */

    /* Where a clobber can be added, and how many of the colons come before that. Without a source
     * if a macro holds the statement. */
    Place clobbers_end;
    unsigned colons;
    bool needs_comma;
} AsmStatement;

typedef LIST(AsmStatement) AsmStatementList;

#endif
