/* What an instruction reads, writes and does to memory, from its mnemonic and its operands. */
#ifndef NEONCHECK_SEMA_DECODE_EFFECTS_H
#define NEONCHECK_SEMA_DECODE_EFFECTS_H

#include "sema/decode/operands.h"

/* What the punctuation says beyond the operands. */
typedef struct {
    bool has_address;
    size_t first_list_end; /* if a list is the first operand */
    uint32_t marked;       /* the general registers that "!" follows */
} Punctuation;

/* Completes operands that were just parsed. */
void effects_add(Operands *operands, ControlTransfer flow, Punctuation punctuation);

#endif
