/* The features that one instruction needs. */
#ifndef NEONCHECK_SEMA_DECODE_NEED_H
#define NEONCHECK_SEMA_DECODE_NEED_H

#include "sema/decode/disassembler.h"

enum { MOST_ALTERNATIVES = 4 };

/* Any one of the sets will do. There is at least one, which may be empty. */
typedef struct {
    FeatureSet alternatives[MOST_ALTERNATIVES];
    size_t count;
} Need;

bool needs_are_equal(const Need *left, const Need *right);
bool need_is_met(const Need *need, FeatureSet available);
/* The alternative of which `available` lacks the least. Of equals, the first. */
FeatureSet need_nearest(const Need *need, FeatureSet available);
/* What is lacking, for a sentence: "sve2 or sme". */
const char *need_phrase(Arena *arena, const Need *need, FeatureSet available);

/* The smallest sets under which the word reads as `text`. False if the table has none. */
bool need_search(Disassemblers *all, Word word, const char *text, Need *need);
/* Whether the word reads as `text` under each of the alternatives. */
bool need_suffices(Disassemblers *all, Word word, const char *text, const Need *need);

#endif
