/* A file has millions of instructions but few mnemonics, so each keeps the answers that it gave. */
#ifndef NEONCHECK_SEMA_DECODE_MNEMONICS_H
#define NEONCHECK_SEMA_DECODE_MNEMONICS_H

#include "support/map.h"

#include <stdbool.h>

typedef struct Mnemonic Mnemonic;

/* Start from {arena}. */
typedef struct {
    Arena *arena;
    Map by_name;
} Mnemonics;

Mnemonic *mnemonic_named(Mnemonics *all, const char *name);
/* As is_among. A question is known by its address, so `words` must be a string literal. */
bool mnemonic_is_among(Mnemonic *mnemonic, const char *words);

#endif
