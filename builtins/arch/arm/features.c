#include "builtins/arch/arm/features.h"

#include "build_info.h"

#include <limits.h>

#define OPTIONAL UINT_MAX
#define HAS FEATURE_BIT
/* Before Clang 19, records do not ask for "neon". */
#define NEON_BUILTIN (NEONCHECK_CLANG_MAJOR >= 19 ? "__builtin_neon_vabs_v" : NULL)

static const Feature rows[] = {
#define FEATURE(id, ...) {FEATURE_INDEX_##id, __VA_ARGS__},
#include "data/features.def"
#undef FEATURE
};
_Static_assert(FEATURE_COUNT < sizeof(FeatureSet) * CHAR_BIT, "a FeatureSet is too narrow");

unsigned features_base(FeatureSet set) {
    unsigned base = 0;
    EACH_FEATURE (feature, &arm_features, set) {
        base = feature->base > base ? feature->base : base;
    }
    return base;
}

FeatureSet features_of_architecture(unsigned minor) {
    FeatureSet set = 0;
    for (const Feature *row = rows; row < rows + FEATURE_COUNT; row++) {
        set |= row->mandatory <= minor ? feature_bit(row) : 0;
    }
    return set;
}

static FeatureSet add_guaranteed(FeatureSet set) {
    if (set & M_PROFILE_FEATURES) {
        return set |
               (set & HELIUM_FEATURES ? FEATURE_BIT(V7) : 0); /* the rest is the A profile's */
    }
    set |= features_of_architecture(features_base(set));
    /* All features but these came with Armv8. */
    FeatureSet of_armv7 = FEATURE_BIT(V8) - 1;
    if (set & ~of_armv7) {
        return set | ARM32_STEPS | (set & ~ARM32_STEPS ? AARCH64_FEATURES : 0);
    }
    set |= set & FEATURE_BIT(NEON) ? FEATURE_BIT(D32) | DSP_FEATURES : 0;
    FeatureSet from_vfp3 =
        FEATURE_BIT(VFP3) | FEATURE_BIT(D32) | FEATURE_BIT(FP16CONV) | FEATURE_BIT(VFP4);
    return set & from_vfp3 ? set | FEATURE_BIT(VFP3) | FEATURE_BIT(V7) : set;
}

const FeatureTable arm_features = {
    .rows = rows,
    .count = FEATURE_COUNT,
    .only_on_request = FEATURE_BIT(CRC) | FEATURE_BIT(AES) | FEATURE_BIT(SHA2) | FEATURE_BIT(SM4) |
                       FEATURE_BIT(JSCONV) | FEATURE_BIT(SME) | FEATURE_BIT(LUT) |
                       FEATURE_BIT(FP8) | FEATURE_BIT(FP8DOT2) | FEATURE_BIT(FP8DOT4) |
                       FEATURE_BIT(FP8FMA) | FEATURE_BIT(F8F16MM) | FEATURE_BIT(F8F32MM) |
                       FEATURE_BIT(M_PROFILE) | SCALABLE_EXTENSIONS |
                       (ASSEMBLY_ONLY_FEATURES & ~DSP_FEATURES & ~FEATURE_BIT(V7)),
    .group = "crypto",
    .grouped = FEATURE_BIT(AES) | FEATURE_BIT(SHA2),
    .add_guaranteed = add_guaranteed,
};
