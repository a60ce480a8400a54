/* From a word of machine code to its text and features. Answers are remembered. */
#ifndef NEONCHECK_SEMA_DECODE_DECODER_H
#define NEONCHECK_SEMA_DECODE_DECODER_H

#include "builtins/arch/target.h"
#include "sema/decode/flow.h"
#include "sema/decode/mnemonics.h"
#include "sema/decode/need.h"

typedef struct {
    Word word;
    /* "sdot v0.4s, v1.16b, v2.16b"; NULL if the word is no instruction that LLVM knows. A T32
     * instruction reads as it does outside an IT block. */
    const char *text;
    /* NULL if the word is unverified: it has no text, or needs what the table does not track.
     * Equal needs share one address. */
    const Need *need;
    ControlTransfer flow;
    /* For operands_of, which parses each text once. */
    Mnemonics *mnemonics;
    const struct Operands *operands;
} Decoded;

typedef struct Decoder Decoder;

/* Costs nothing until it is used. */
Decoder *decoder_open(void);
void decoder_close(Decoder *decoder);
/* The decoder for a target's code: itself, or one that it owns. Helium and NEON share encodings. */
Decoder *decoder_for(Decoder *decoder, const Target *target);
Decoder *decoder_for_m_profile(Decoder *decoder);

/* The answer lives as long as the decoder. `kind` is NULL, or an instruction that has the same need
 * and flow if the word is one at all. */
const Decoded *decode_of_kind(Decoder *decoder, Word word, const Decoded *kind);

static inline const Decoded *decode(Decoder *decoder, Word word) {
    return decode_of_kind(decoder, word, NULL);
}

#endif
