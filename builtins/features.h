/* The architecture features that we know, by Clang's names, and sets of them. */
#ifndef NEONCHECK_BUILTINS_FEATURES_H
#define NEONCHECK_BUILTINS_FEATURES_H

#include "support/list.h"

#include <stdint.h>

/* Bit n stands for feature_table[n]. */
typedef uint64_t FeatureSet;

typedef struct {
    const char *name;
    const char *macro; /* the ACLE macro that guards it, or NULL */
    const char *description;
} Feature;

extern const Feature feature_table[];
extern const size_t feature_count;

/* Takes Clang's name or a -march spelling. 0 if it is unknown. */
FeatureSet feature_named(const char *name);
/* Sorted. */
StringList feature_names(Arena *arena, FeatureSet set);
/* The set and all that the architecture guarantees along with it. */
FeatureSet features_implied(FeatureSet set);
/* The features of the expression's alternative that `enabled` is nearest to meeting. */
FeatureSet features_needed(Arena *arena, const char *expression, FeatureSet enabled);

#endif
