#include "sema/decode/mnemonics.h"

#include "support/text.h"
#include "support/words.h"

#include <stdint.h>

enum { SLOT_BITS = 7, SLOTS = 1 << SLOT_BITS, MOST_PROBES = 4 };

struct Mnemonic {
    const char *name;
    const char *questions[SLOTS];
    bool answers[SLOTS];
};

Mnemonic *mnemonic_named(Mnemonics *all, const char *name) {
    Mnemonic *mnemonic = map_get(&all->by_name, name);
    if (!mnemonic) {
        mnemonic = NEW(all->arena, Mnemonic);
        mnemonic->name = copy_string(all->arena, name);
        map_put(all->arena, &all->by_name, name, mnemonic);
    }
    return mnemonic;
}

bool mnemonic_is_among(Mnemonic *mnemonic, const char *words) {
    size_t first = (size_t)(((uintptr_t)words * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - SLOT_BITS));
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        size_t slot = (first + probe) % SLOTS;
        if (!mnemonic->questions[slot]) {
            mnemonic->questions[slot] = words;
            mnemonic->answers[slot] = is_among(mnemonic->name, words);
        }
        if (mnemonic->questions[slot] == words) {
            return mnemonic->answers[slot];
        }
    }
    return is_among(mnemonic->name, words);
}
