/* What the text of target("...") does to a function's features. Clang adds to those of the command
 * line, even for arch= and cpu=; only "no" takes away. */
#include "builtins/arch/arm/members.h"

#include "build_info.h"
#include "builtins/arch/arm/features.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

enum { LAST_COMMON_BASE = 2 };

typedef struct {
    Arena *arena;
    Prober *prober;
    const Target *target;
    FeatureSet features;
} AttributeReader;

/* What one flag gives on its own. Nothing if Clang refuses it. */
static FeatureSet probe(AttributeReader *reader, const char *option, const char *value) {
    const char *flags[] = {reader->target->flags.items[0],
                           format(reader->arena, "%s%s", option, value)};
    const char *error = NULL;
    const Target *target =
        target_from_flags(reader->prober, (StringList){flags, COUNT_OF(flags)}, &error);
    return target ? target->features : 0;
}

static void disable(AttributeReader *reader, FeatureSet removed) {
    if (removed & FEATURE_BIT(FP_ARMV8)) {
        removed |= AARCH64_FEATURES;
    }
    EACH_FEATURE (feature, &arm_features, reader->features) {
        if (features_required(&arm_features, feature_bit(feature)) & removed) {
            reader->features &= ~feature_bit(feature);
        }
    }
}

/* The common extensions mean the same to every Clang, so they need no probe. */
static FeatureSet extension_features(AttributeReader *reader, const char *name) {
    if (name[0] == 'v' && (name[1] == '8' || name[1] == '9')) {
        return probe(reader, "-march=arm", name);
    }
    FeatureSet named = feature_named(&arm_features, name);
    if (!named || (named & FEATURE_BIT(V8_1A)) || features_base(named) > LAST_COMMON_BASE) {
        /* The attribute also takes LLVM's names, such as rand for rng, which -march does not. */
        const Feature *feature = feature_after(&arm_features, NULL, named);
        bool is_llvm_name = feature && feature->extension && equal(name, feature->name);
        return probe(reader, "-march=armv8-a+", is_llvm_name ? feature->extension : name);
    }
    FeatureSet simd_only = FEATURE_BIT(FP16FML) | FEATURE_BIT(BF16) | FEATURE_BIT(I8MM);
    if (NEONCHECK_CLANG_MAJOR >= 22 && (named & simd_only)) {
        named |= FEATURE_BIT(NEON);
    }
    named = features_required(&arm_features, named);
    return named & FEATURE_BIT(NEON) ? named | AARCH64_FEATURES : named;
}

/* Clang takes away only what is named as -march names it. */
static void remove_extension(AttributeReader *reader, const char *name) {
    FeatureSet named = feature_named(&arm_features, name) & ~FEATURE_BIT(V8_1A);
    if (named && (equal(name, "crypto") ||
                  equal(name, feature_after(&arm_features, NULL, named)->extension))) {
        disable(reader, named);
    }
}

static void apply_aarch64(AttributeReader *reader, const char *item) {
    const char *architecture = after_prefix(item, "arch=");
    const char *cpu = after_prefix(item, "cpu=");
    if (!architecture && !cpu && strchr(item, '=')) {
        return; /* tune=, branch-protection= */
    }
    StringList parts = strings_split(reader->arena, item, "+");
    size_t first = 0;
    if (architecture || cpu) {
        /* An extension can mean more on a later architecture, so ask for the whole first. */
        const char *option = cpu ? "-mcpu=" : "-march=";
        FeatureSet whole = probe(reader, option, cpu ? cpu : architecture);
        reader->features |= whole ? whole : probe(reader, option, strchr(parts.items[0], '=') + 1);
        first = 1;
    }
    for (size_t index = first; index < parts.count; index++) {
        const char *removed = after_prefix(parts.items[index], "no");
        if (removed) {
            remove_extension(reader, removed + (*removed == '-'));
        } else {
            reader->features |= extension_features(reader, parts.items[index]);
        }
    }
}

static void add_cc1_flag(Arena *arena, StringList *flags, const char *option, const char *value) {
    const char *words[] = {"-Xclang", option, "-Xclang", value};
    strings_append(arena, flags, (StringList){words, COUNT_OF(words)});
}

/* GCC's spellings, which Clang ignores on 32-bit Arm. Code that uses them is built by GCC. */
static FeatureSet gcc_arm32_features(AttributeReader *reader, const char *item) {
    const char *fpu = after_prefix(item, "fpu=");
    if (fpu) {
        const char *flags[] = {strstr(fpu, "armv8") ? "-march=armv8-a+nocrc" : "-march=armv7-a",
                               format(reader->arena, "-mfpu=%s", fpu), "-mfloat-abi=softfp"};
        const Target *target =
            target_with_flags(reader->prober, reader->target, (StringList){flags, COUNT_OF(flags)});
        return target ? target->features : 0;
    }
    FeatureSet features = 0;
    StringList parts = strings_split(reader->arena, item, "+");
    EACH (part, parts) {
        const char *architecture = after_prefix(*part, "arch=");
        features |=
            architecture
                ? probe(reader, "-march=", architecture) & features_of_architecture(UINT8_MAX)
                : features_implied(&arm_features, feature_named(&arm_features, *part));
    }
    return features;
}

/* On 32-bit Arm the items are LLVM's own features, so the same can be asked of the command line. */
static void apply_arm32(AttributeReader *reader, StringList items) {
    Arena *arena = reader->arena;
    StringList flags = {0};
    FeatureSet for_gcc = 0;
    EACH (item, items) {
        const char *removed = after_prefix(*item, "no-");
        if (removed && *removed == '-') {
            continue; /* names no feature, and Clang would take "--" for the end of its options */
        }
        if (starts_with(*item, "fpu=") || starts_with(*item, "arch=armv") || **item == '+') {
            for_gcc |= gcc_arm32_features(reader, *item);
        } else if (starts_with(*item, "arch=") &&
                   isalnum((unsigned char)(*item)[strlen("arch=")])) {
            add_cc1_flag(arena, &flags, "-target-cpu", *item + strlen("arch="));
        } else if (!strchr(*item, '=') && !equal(*item, "arm") && !equal(*item, "thumb")) {
            add_cc1_flag(arena, &flags, "-target-feature",
                         format(arena, "%c%s", removed ? '-' : '+', removed ? removed : *item));
        }
    }
    const Target *changed = target_with_flags(reader->prober, reader->target, flags);
    reader->features = (changed ? changed->features : reader->features) | for_gcc;
}

FeatureSet arm32_attribute_features(Arena *arena, Prober *prober, const Target *target,
                                    const char *attribute) {
    AttributeReader reader = {arena, prober, target, target->features};
    apply_arm32(&reader, strings_split(arena, attribute, ", \t"));
    return reader.features;
}

FeatureSet aarch64_attribute_features(Arena *arena, Prober *prober, const Target *target,
                                      const char *attribute) {
    AttributeReader reader = {arena, prober, target, target->features};
    StringList items = strings_split(arena, attribute, ", \t");

    EACH (item, items) {
        apply_aarch64(&reader, *item);
    }
    /* Without NEON, the probe could not see the features whose builtins need it too. */
    if (reader.features & ~target->features & FEATURE_BIT(NEON)) {
        StringList flags = {0};
        add_cc1_flag(arena, &flags, "-target-feature", "+neon");
        const Target *with_neon = target_with_flags(prober, target, flags);
        reader.features |= with_neon ? with_neon->features : 0;
    }
    return reader.features;
}
