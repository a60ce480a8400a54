/* Arm's features. AArch64 and 32-bit Arm share the table. */
#ifndef NEONCHECK_BUILTINS_ARCH_ARM_FEATURES_H
#define NEONCHECK_BUILTINS_ARCH_ARM_FEATURES_H

#include "builtins/arch/features.h"

enum {
#define FEATURE(id, ...) FEATURE_INDEX_##id,
#include "data/features.def"
#undef FEATURE
    FEATURE_COUNT
};

/* The set of one feature: FEATURE_BIT(NEON). */
#define FEATURE_BIT(id) ((FeatureSet)1 << FEATURE_INDEX_##id)
/* What every AArch64 CPU has, and a 32-bit one may lack. */
#define AARCH64_FEATURES                                                                           \
    (FEATURE_BIT(NEON) | FEATURE_BIT(FP16CONV) | FEATURE_BIT(VFP4) | FEATURE_BIT(FP_ARMV8))

/* The groups of rows in data/features.def. Every Armv8 CPU has all of the first. */
#define ARM32_STEPS ((FEATURE_BIT(NEON) - 1) | FEATURE_BIT(V8))
#define DSP_FEATURES (FEATURE_BIT(V6) - 1) /* these are among the steps */
#define HELIUM_FEATURES (FEATURE_BIT(MVE) | FEATURE_BIT(MVE_FP))
#define M_PROFILE_FEATURES (FEATURE_BIT(M_PROFILE) | FEATURE_BIT(V8_1M) | HELIUM_FEATURES)
#define SCALABLE_EXTENSIONS (FEATURE_BIT(LOR) - FEATURE_BIT(F32MM))
#define ASSEMBLY_ONLY_FEATURES (ARM32_STEPS | (((FeatureSet)1 << FEATURE_COUNT) - FEATURE_BIT(LOR)))
/* The condition of a feature that no #if can test. */
#define NO_MACRO "0"

extern const FeatureTable arm_features;

/* The N of the smallest armv8.N-a that the set can be added to. */
unsigned features_base(FeatureSet set);
/* What armv8.N-a adds to armv8-a. */
FeatureSet features_of_architecture(unsigned minor);

#endif
