/* Spells a set of features as flags that both Clang and GCC accept. */
#include "builtins/arch/arm/members.h"

#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/unannounced.h"
#include "support/text.h"

#include <string.h>

#define CRYPTO (FEATURE_BIT(AES) | FEATURE_BIT(SHA2))
#define LATER_CRYPTO (FEATURE_BIT(SHA3) | FEATURE_BIT(SM4))

enum { WIDER_CRYPTO_MINOR = 4 };

static const char *architecture_name(Arena *arena, unsigned minor) {
    return minor ? format(arena, "armv8.%u-a", minor) : "armv8-a";
}

/* A feature that no "+name" adds needs the architecture that includes it. */
static unsigned smallest_minor(FeatureSet features) {
    unsigned minor = features_base(features);
    EACH_FEATURE (feature, &arm_features, features & ASSEMBLY_ONLY_FEATURES & ~ARM32_STEPS) {
        minor = !feature->extension && feature->mandatory > minor ? feature->mandatory : minor;
    }
    return minor;
}

/* Adds "+name" for each wanted feature that neither `present` nor another one brings. */
static void add_extensions(Text *text, FeatureSet wanted, FeatureSet present, bool is_crypto_wide) {
    FeatureSet missing = wanted & ~present;
    /* GCC 12 wants +crypto for AES and SHA-2. From armv8.4-a on, Clang reads more into it. */
    if (missing & CRYPTO) {
        text_add(text, "+crypto");
        EACH_FEATURE (feature, &arm_features,
                      is_crypto_wide ? LATER_CRYPTO & ~(wanted | present) : 0) {
            text_printf(text, "+no%s", feature->extension);
        }
        missing &= ~CRYPTO;
    }
    EACH_FEATURE (feature, &arm_features, missing) {
        FeatureSet bit = feature_bit(feature);
        if (feature->extension && !(features_required(&arm_features, missing & ~bit) & bit)) {
            text_printf(text, "+%s", feature->extension);
        }
    }
}

/* Keeps the extensions of "core+a+b", but for those that switch a wanted feature off. */
static void keep_extensions(Text *text, StringList parts, FeatureSet wanted) {
    for (size_t index = 1; index < parts.count; index++) {
        const char *removed = after_prefix(parts.items[index], "no");
        if (!removed ||
            !(feature_named(&arm_features, removed) & features_implied(&arm_features, wanted))) {
            text_printf(text, "+%s", parts.items[index]);
        }
    }
}

const char *aarch64_flags_adding(Arena *arena, const Target *target, FeatureSet wanted) {
    const char *march = target_option(target, "-march=");
    const char *mcpu = march ? NULL : target_option(target, "-mcpu=");
    StringList parts = strings_split(arena, march ? march : mcpu ? mcpu : "", "+");
    FeatureSet present = target->features | AARCH64_FEATURES;
    unsigned own = march ? architecture_minor(march) : features_base(target->features);
    unsigned base = smallest_minor(wanted);
    Text text = {.arena = arena};
    if (parts.count && base <= own) {
        text_printf(&text, "%s=%s", march ? "-march" : "-mcpu", parts.items[0]);
        keep_extensions(&text, parts, wanted);
        add_extensions(&text, wanted, present, own >= WIDER_CRYPTO_MINOR);
        return text_string(&text);
    }
    base = base > own ? base : own;
    text_printf(&text, "-march=%s", architecture_name(arena, base));
    FeatureSet included = features_of_architecture(base) | AARCH64_FEATURES;
    if (march) {
        keep_extensions(&text, parts, wanted);
        add_extensions(&text, wanted, included | present, base >= WIDER_CRYPTO_MINOR);
    } else {
        add_extensions(&text, wanted | present, included, base >= WIDER_CRYPTO_MINOR);
    }
    return text_string(&text);
}

static const char *fpu_name(FeatureSet features) {
    if (!(features & ~ARM32_STEPS)) {
        return features & FEATURE_BIT(D32) ? "vfpv3" : "vfpv3-d16";
    }
    if (features & CRYPTO) {
        return "crypto-neon-fp-armv8";
    }
    if (features & FEATURE_BIT(FP_ARMV8)) {
        return "neon-fp-armv8";
    }
    if (features & FEATURE_BIT(VFP4)) {
        return "neon-vfpv4";
    }
    return features & FEATURE_BIT(FP16CONV) ? "neon-fp16" : "neon";
}

static const char *arm32_architecture(Arena *arena, FeatureSet features) {
    if (!(features_implied(&arm_features, features) & FEATURE_BIT(V8))) {
        return features_required(&arm_features, features) & (FEATURE_BIT(HWDIV) | FEATURE_BIT(MP))
                   ? "armv7ve"
                   : "armv7-a";
    }
    unsigned base = features_base(features);
    Text text = {.arena = arena};
    text_add(&text, architecture_name(arena, base));
    /* 32-bit GCC leaves out of an architecture whatever needs an FPU. */
    FeatureSet included = features_of_architecture(base) & ~FEATURE_BIT(DOTPROD);
    add_extensions(&text, features, included | AARCH64_FEATURES | CRYPTO, false);
    return text_string(&text);
}

static const char *m_profile_architecture(Arena *arena, FeatureSet features) {
    if (features & HELIUM_FEATURES) {
        return features & FEATURE_BIT(MVE_FP) ? "armv8.1-m.main+mve.fp" : "armv8.1-m.main+mve";
    }
    bool has_dsp = features & DSP_FEATURES & ~FEATURE_BIT(SAT);
    const char *fpu = features & AARCH64_FEATURES ? "+fp" : "";
    bool is_armv8_1 = features & (FEATURE_BIT(V8_1M) | FEATURE_BIT(FULLFP16));
    if (is_armv8_1 || (features & (FEATURE_BIT(V8) | FEATURE_BIT(FP_ARMV8)))) {
        return format(arena, "armv8%s-m.main%s%s", is_armv8_1 ? ".1" : "", has_dsp ? "+dsp" : "",
                      fpu);
    }
    if (has_dsp || *fpu) {
        return format(arena, "armv7e-m%s", fpu);
    }
    return features & (FEATURE_BIT(SAT) | FEATURE_BIT(V6T2) | FEATURE_BIT(HWDIV)) ? "armv7-m"
                                                                                  : "armv6-m";
}

static const char *m_profile_flags(Arena *arena, const Target *target, FeatureSet wanted) {
    FeatureSet all = wanted | target->features | (target->instructions & FEATURE_BIT(V8));
    /* Helium shares the FPU's registers, which the soft ABI forbids. */
    const char *abi = target_option(target, "-mfloat-abi=");
    bool is_soft = abi ? equal(abi, "soft") : target->triple && ends_with(target->triple, "eabi");
    return format(arena, "-march=%s%s", m_profile_architecture(arena, all),
                  is_soft && (wanted & HELIUM_FEATURES) ? " -mfloat-abi=softfp" : "");
}

const char *arm32_flags_adding(Arena *arena, const Target *target, FeatureSet wanted) {
    if ((wanted & M_PROFILE_FEATURES) ||
        ((target->features & M_PROFILE_FEATURES) && !(wanted & ~DSP_FEATURES))) {
        return m_profile_flags(arena, target, wanted);
    }
    FeatureSet all = (wanted | target->features) & ~M_PROFILE_FEATURES;
    FeatureSet missing = features_implied(&arm_features, wanted) & ~target->features;
    StringList flags = {0};
    FeatureSet of_armv7_fpus = (AARCH64_FEATURES & ~FEATURE_BIT(FP_ARMV8)) | FEATURE_BIT(VFP2) |
                               FEATURE_BIT(VFP3) | FEATURE_BIT(D32);
    bool names_core = target_option(target, "-march=") || target_option(target, "-mcpu=");
    if (!names_core || (wanted & ~target->features & ~of_armv7_fpus)) {
        PUSH(arena, flags, format(arena, "-march=%s", arm32_architecture(arena, all)));
    }
    if (!flags.count || (missing & (AARCH64_FEATURES | CRYPTO)) ||
        !target_option(target, "-mfpu=")) {
        PUSH(arena, flags,
             format(arena, "-mfpu=%s", fpu_name(features_implied(&arm_features, all))));
    }
    const char *abi = target_option(target, "-mfloat-abi=");
    bool may_default_to_soft = !abi && target->triple && ends_with(target->triple, "eabi") &&
                               !(target->features & FEATURE_BIT(NEON));
    if (may_default_to_soft || equal(abi, "soft") ||
        strings_contain(target->flags, "-msoft-float")) {
        PUSH(arena, flags, "-mfloat-abi=softfp");
    }
    return strings_join(arena, flags, " ");
}

const char *aarch64_smallest_target(Arena *arena, FeatureSet features) {
    return after_prefix(aarch64_flags_adding(arena, &(Target){0}, features), "-march=");
}

const char *arm32_smallest_target(Arena *arena, FeatureSet features) {
    if (features & M_PROFILE_FEATURES) {
        return m_profile_architecture(arena, features);
    }
    if (!(features & FEATURE_BIT(NEON))) {
        return "armv7-a+fp";
    }
    const char *march = arm32_architecture(arena, features);
    const char *fpu = fpu_name(features_implied(&arm_features, features));
    if (equal(march, "armv7-a")) {
        return equal(fpu, "neon") ? march : format(arena, "%s+%s", march, fpu);
    }
    return format(arena, ARM32_TRIPLE ":%s%s", march, starts_with(fpu, "crypto") ? "+crypto" : "");
}
