#include "sema/solver/worlds.h"

#include "builtins/arch/arm/features.h"

#include <string.h>

enum { FIXED_WORLDS = 4 };

void worlds_open(WorldTable *table, const FeatureTable *features, FeatureSet baseline) {
    *table = (WorldTable){features, baseline, FIXED_WORLDS};
}

static Worlds world_that_lacks(WorldTable *table, FeatureSet features) {
    for (unsigned world = FIXED_WORLDS; world < table->count; world++) {
        if (table->lacks[world] == features) {
            return (Worlds)1 << world;
        }
    }
    if (table->count == MOST_WORLDS) {
        return WORLD_ANY;
    }
    table->lacks[table->count] = features;
    return (Worlds)1 << table->count++;
}

/* A CPU with only SME may answer yes for an extension of SVE, so that also needs the test for SVE.
 */
static Worlds worlds_lacking_sve_for(WorldTable *table, const Feature *feature) {
    FeatureSet below = features_required(table->features, feature->requires) & ~table->baseline;
    return table->features == &arm_features && below & FEATURE_BIT(SVE)
               ? world_that_lacks(table, FEATURE_BIT(SVE))
               : 0;
}

Worlds worlds_lacking(WorldTable *table, FeatureSet features) {
    Worlds worlds = 0;
    if (!features) {
        return 0;
    }
    EACH_FEATURE (feature, table->features, features) {
        if (!table->of_feature[feature->row]) {
            table->of_feature[feature->row] = world_that_lacks(table, feature_bit(feature)) |
                                              worlds_lacking_sve_for(table, feature);
            table->modelled |= feature_bit(feature);
        }
        worlds |= table->of_feature[feature->row];
    }
    return features & FEATURE_UNKNOWN ? worlds | WORLD_ANY : worlds;
}

/* A CPU fails if it lacks one feature of each alternative. */
static Worlds fail_from(WorldTable *table, const FeatureUse *use, FeatureSet given, size_t index,
                        FeatureSet lacks) {
    if (index > use->alternatives.count) {
        return features_count(lacks) == 1 ? worlds_lacking(table, lacks)
                                          : world_that_lacks(table, lacks);
    }
    FeatureSet needs = (index ? use->alternatives.items[index - 1] : use->features) & ~given;
    if (needs & lacks) {
        return fail_from(table, use, given, index + 1, lacks);
    }
    Worlds worlds = 0;
    EACH_FEATURE (feature, table->features, needs) {
        worlds |= fail_from(table, use, given, index + 1, lacks | feature_bit(feature));
    }
    return worlds;
}

Worlds worlds_failing(WorldTable *table, const FeatureUse *use, FeatureSet given) {
    return use->alternatives.count ? fail_from(table, use, given, 0, 0)
                                   : worlds_lacking(table, use->features & ~given);
}

Worlds worlds_without(const WorldTable *table, FeatureSet features) {
    Worlds worlds = (features & ~table->baseline ? WORLD_BARE : 0) | (features ? WORLD_MUTE : 0);
    for (unsigned world = FIXED_WORLDS; world < table->count; world++) {
        worlds |= table->lacks[world] & features ? (Worlds)1 << world : 0;
    }
    return worlds;
}

FeatureSet worlds_prove(const WorldTable *table, Worlds worlds) {
    FeatureSet proved = 0;
    if (worlds == ALL_WORLDS || !worlds) {
        return 0;
    }
    EACH_FEATURE (feature, table->features, table->modelled) {
        proved |= table->of_feature[feature->row] & worlds ? 0 : feature_bit(feature);
    }
    return proved;
}

FeatureSet worlds_affirm(const WorldTable *table, Worlds worlds) {
    FeatureSet affirmed = 0;
    for (unsigned world = FIXED_WORLDS; worlds && world < table->count; world++) {
        bool is_single = features_count(table->lacks[world]) == 1;
        affirmed |= is_single && !(worlds >> world & 1) ? table->lacks[world] : 0;
    }
    return affirmed;
}

void worlds_add_having(WorldTable *table, FeatureSet features) {
    EACH_FEATURE (feature, table->features, features) {
        if (table->count < MOST_WORLDS) {
            table->has[table->count++] = feature_bit(feature);
        }
    }
}

Worlds worlds_with(const WorldTable *table, FeatureSet features) {
    Worlds worlds = WORLD_BEST;
    for (unsigned world = FIXED_WORLDS; features && world < table->count; world++) {
        if (table->has[world] &&
            !(features & ~features_required(table->features, table->has[world]))) {
            worlds |= (Worlds)1 << world;
        }
    }
    return worlds;
}

FeatureSet worlds_exclude(const WorldTable *table, Worlds worlds) {
    FeatureSet excluded = 0;
    for (unsigned world = FIXED_WORLDS; world < table->count; world++) {
        excluded |= worlds >> world & 1 ? 0 : table->has[world];
    }
    return excluded;
}

Cond cond_graded(Worlds worlds, Grade grade, CauseId why) {
    Cond cond = NEVER;
    for (Grade each = 0; each <= grade; each++) {
        cond.at[each] = worlds;
    }
    if (grade < GRADE_SURE) {
        cond.why[grade] = why;
    }
    return cond;
}

static Worlds exactly(const Cond *cond, Grade grade) {
    return cond->at[grade] & ~cond->at[grade + 1];
}

static void explain(Cond *cond, const Cond *first, const Cond *second) {
    for (Grade grade = 0; grade < GRADE_SURE; grade++) {
        Worlds worlds = exactly(cond, grade);
        bool yields = first->why[grade] & ~second->why[grade] & CAUSE_IS_FAINT &&
                      worlds & exactly(second, grade);
        cond->why[grade] = !worlds                                     ? 0
                           : worlds & exactly(first, grade) && !yields ? first->why[grade]
                                                                       : second->why[grade];
    }
}

Cond cond_and(const Cond *left, const Cond *right) {
    Cond both;
    for (Grade grade = 0; grade < GRADE_COUNT; grade++) {
        both.at[grade] = left->at[grade] & right->at[grade];
    }
    explain(&both, right, left);
    return both;
}

Cond cond_or(const Cond *left, const Cond *right) {
    Cond either;
    for (Grade grade = 0; grade < GRADE_COUNT; grade++) {
        either.at[grade] = left->at[grade] | right->at[grade];
    }
    explain(&either, left, right);
    return either;
}

Cond cond_within(const Cond *cond, Worlds worlds) {
    Cond within = *cond;
    for (Grade grade = 0; grade < GRADE_COUNT; grade++) {
        within.at[grade] &= worlds;
    }
    return within;
}

Cond cond_given(const Cond *cond, const Cond *base) {
    Worlds weaker = 0;
    for (Grade grade = 1; grade < GRADE_COUNT; grade++) {
        weaker |= base->at[grade] & ~cond->at[grade];
    }
    Cond given = *cond;
    for (Grade grade = 1; grade < GRADE_COUNT; grade++) {
        given.at[grade] |= cond_worlds(cond) & ~weaker;
    }
    return given;
}

Cond cond_trusted(const Cond *cond, Grade least) {
    Cond trusted = *cond;
    for (Grade grade = least; grade < GRADE_SURE; grade++) {
        trusted.at[grade + 1] = cond->at[least];
    }
    return trusted;
}

Cond cond_having_asked(const Cond *path) {
    Cond asked = *path;
    Worlds early = path->at[GRADE_EARLY] & ~path->at[GRADE_COLD];
    asked.at[GRADE_COLD] |= early;
    asked.at[GRADE_SURE] |= early;
    return asked;
}

CauseId cond_cause(const Cond *cond) {
    for (Grade grade = GRADE_SURE; grade-- > 0;) {
        if (exactly(cond, grade)) {
            return cond->why[grade];
        }
    }
    return 0;
}

bool cond_equal(const Cond *left, const Cond *right) {
    return !memcmp(left->at, right->at, sizeof left->at);
}
