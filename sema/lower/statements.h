/* An asm statement as the IR has it, and its instructions. */
#ifndef NEONCHECK_SEMA_LOWER_STATEMENTS_H
#define NEONCHECK_SEMA_LOWER_STATEMENTS_H

#include "sema/lower/spans.h"

typedef struct {
    const char *text;
    bool is_output;
    LLVMValueRef argument; /* NULL for a label, and for an output that is a result */
} Constraint;

typedef struct {
    const char *template;
    LIST(Constraint) constraints; /* C's operands, and then an input for each "+" */
    StringList clobbers;
    bool is_volatile;
    const AsmOutline *code;
} IrStatement;

/* One that the walk did not meet is assembled here, for the function's `target`. */
IrStatement statement_of(Module *module, LLVMValueRef call, Location location,
                         FunctionTarget target);
/* NULL unless it assembles to one instruction, under some features. */
const Decoded *instruction_of_text(Module *module, const char *text, FunctionTarget target);

#endif
