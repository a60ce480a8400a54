/* Where execution goes after an instruction, read from the disassembler's text. */
#ifndef NEONCHECK_SEMA_DECODE_FLOW_H
#define NEONCHECK_SEMA_DECODE_FLOW_H

#include "sema/decode/disassembler.h"

typedef enum {
    FLOW_NEXT,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_JUMP_INDIRECT,
    FLOW_CALL_INDIRECT,
    FLOW_RETURN,
    FLOW_TRAP,
} FlowKind;

typedef struct {
    FlowKind kind;
    bool is_conditional; /* it may do nothing: b.ne, cbz, or A32's addeq */
    /* It names a place `offset` bytes from the program counter: a branch, adr or a literal load.
     * adrp counts from its page. */
    bool is_relative;
    int64_t offset;
    bool opens_address; /* so it does, or on 32-bit Arm it is movw or reads the program counter */
} ControlTransfer;

static inline bool a32_is_conditional(uint32_t bits) {
    return bits >> 28 < 0xE;
}

ControlTransfer flow_of(Word word, const char *text);

/* Whether the text's first word is one of the words, which spaces separate. In 32-bit code a
 * condition and a suffix such as ".w" or ".i32" may follow. */
bool mnemonic_is(InstructionSet set, const char *text, const char *words);

#endif
