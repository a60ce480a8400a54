/* The disassembler names no features, so they are found by asking it under several sets. */
#include "sema/decode/need.h"

#include <string.h>

typedef struct {
    Disassemblers *all;
    Word word;
    const char *text;
} NeedSearch;

bool needs_are_equal(const Need *left, const Need *right) {
    return left->count == right->count &&
           !memcmp(left->alternatives, right->alternatives, left->count * sizeof(FeatureSet));
}

bool need_is_met(const Need *need, FeatureSet available) {
    return !(need_nearest(need, available) & ~available);
}

FeatureSet need_nearest(const Need *need, FeatureSet available) {
    FeatureSet nearest = need->alternatives[0];
    for (size_t index = 1; index < need->count; index++) {
        FeatureSet other = need->alternatives[index];
        if (features_count(other & ~available) < features_count(nearest & ~available)) {
            nearest = other;
        }
    }
    return nearest;
}

const char *need_phrase(Arena *arena, const Need *need, FeatureSet available) {
    StringList phrases = {0};
    bool has_lists = false;
    for (size_t index = 0; index < need->count; index++) {
        FeatureSet missing =
            features_essential(&arm_features, need->alternatives[index] & ~available);
        has_lists |= features_count(missing) > 1;
        strings_add_once(arena, &phrases, features_phrase(arena, &arm_features, missing));
    }
    return strings_join(arena, phrases, has_lists ? ", or " : " or ");
}

static bool reads_alike(const NeedSearch *search, FeatureSet with, FeatureSet without) {
    char text[LONGEST_INSTRUCTION];
    Disassembler *disassembler = disassembler_for(search->all, search->word.set, with, without);
    return disassemble(disassembler, search->word, text) && equal(text, search->text);
}

static FeatureSet first_rows(unsigned count) {
    return ((FeatureSet)1 << count) - 1;
}

/* Later rows build on earlier ones, so the shortest run of rows that does ends in one that is
 * needed. That one is kept, and the search goes on among those before it. */
static bool find_smallest(const NeedSearch *search, FeatureSet without, FeatureSet *found) {
    /* Armv8 dropped some of 32-bit Arm's instructions. */
    bool is_dropped = !reads_alike(search, first_rows(FEATURE_COUNT), without);
    unsigned limit = is_dropped ? FEATURE_INDEX_V8 : FEATURE_COUNT;
    if (is_dropped && !reads_alike(search, first_rows(limit), without)) {
        return false;
    }
    *found = 0;
    while (limit && !reads_alike(search, *found, without)) {
        unsigned too_few = 0;
        while (too_few + 1 < limit) {
            unsigned middle = (too_few + limit) / 2;
            if (reads_alike(search, *found | first_rows(middle), without)) {
                limit = middle;
            } else {
                too_few = middle;
            }
        }
        *found |= (FeatureSet)1 << --limit;
    }
    return true;
}

static bool is_new(const Need *need, FeatureSet candidate) {
    return !need_is_met(need, features_required(&arm_features, candidate));
}

bool need_search(Disassemblers *all, Word word, const char *text, Need *need) {
    NeedSearch search = {all, word, text};
    *need = (Need){.count = 1};
    if (!find_smallest(&search, 0, &need->alternatives[0])) {
        return false;
    }
    /* RCPC3 includes Armv8.4's ldapur and stlur, though their row comes later. */
    if (need->alternatives[0] == FEATURE_BIT(RCPC3) &&
        reads_alike(&search, FEATURE_BIT(RCPC_IMMO), 0)) {
        need->alternatives[0] = FEATURE_BIT(RCPC_IMMO);
    }
    /* Only what runs with SVE or in streaming mode has a choice. */
    FeatureSet first = features_required(&arm_features, need->alternatives[0]);
    FeatureSet scalable = first & (FEATURE_BIT(SVE) | FEATURE_BIT(SME));
    EACH_FEATURE (feature, &arm_features, scalable ? need->alternatives[0] | scalable : 0) {
        FeatureSet other = 0;
        if (need->count < MOST_ALTERNATIVES &&
            find_smallest(&search, feature_bit(feature), &other) && is_new(need, other)) {
            need->alternatives[need->count++] = other;
        }
    }
    return true;
}

bool need_suffices(Disassemblers *all, Word word, const char *text, const Need *need) {
    for (size_t index = 0; index < need->count; index++) {
        if (!reads_alike(&(NeedSearch){all, word, text}, need->alternatives[index], 0)) {
            return false;
        }
    }
    return true;
}
