/* Does to an asm statement what the compiler does: chooses registers and fills in the operands. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_TEMPLATE_H
#define NEONCHECK_SEMA_ASSEMBLY_TEMPLATE_H

#include "sema/assembly/statement.h"

typedef struct {
    const char *text;
    const unsigned *offsets; /* as the statement's, for each byte of the text */
    const char *unreadable;  /* why the text could not be made, or NULL */
    bool is_guessed;         /* a value or a type is not known yet, so one was made up */
    bool is_crowded;         /* some operand shares a register that it would not share */
} ExpandedTemplate;

/* Each operand gets registers of its own, which the template and the clobbers do not name. `number`
 * stands for %=. */
ExpandedTemplate template_expand(Arena *arena, Decoder *decoder, InstructionSet set,
                                 AsmStatement *statement, size_t number);

#endif
