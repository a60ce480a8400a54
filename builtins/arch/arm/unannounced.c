#include "builtins/arch/arm/unannounced.h"

#include "builtins/arch/arch.h"
#include "builtins/arch/arm/features.h"
#include "support/text.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

enum { ARMV9_MINOR = 5 };

typedef struct {
    const char *name;
    unsigned minor;
    const char *features;
} Cpu;

static const Cpu cpus[] = {
#define CPU(...) {__VA_ARGS__},
#include "data/cpus.def"
#undef CPU
};

unsigned architecture_minor(const char *architecture) {
    const char *digits = after_prefix(architecture, "armv8.");
    digits = digits ? digits : after_prefix(architecture, "armv9.");
    unsigned minor = digits ? (unsigned)strtoul(digits, NULL, 10) : 0;
    return starts_with(architecture, "armv9") ? minor + ARMV9_MINOR : minor;
}

/* NULL if a -march decides. */
static const Cpu *cpu_of(const Target *target) {
    const char *name = target_option(target, "-mcpu=");
    bool is_mac = strstr(target->triple, "-macos") || strstr(target->triple, "-darwin");
    name = name ? name : is_mac ? "apple-m1" : "";
    size_t length = strcspn(name, "+");
    for (size_t index = 0; index < COUNT_OF(cpus) && !target_option(target, "-march="); index++) {
        if (strncmp(cpus[index].name, name, length) == 0 && !cpus[index].name[length]) {
            return &cpus[index];
        }
    }
    return NULL;
}

unsigned target_minor(const Target *target) {
    const Cpu *cpu = cpu_of(target);
    const char *architecture = target_option(target, "-march=");
    return cpu ? cpu->minor : architecture ? architecture_minor(architecture) : 0;
}

static FeatureSet without(FeatureSet set, FeatureSet removed) {
    EACH_FEATURE (feature, &arm_features, set) {
        if (features_required(&arm_features, feature_bit(feature)) & removed) {
            set &= ~feature_bit(feature);
        }
    }
    return set;
}

static FeatureSet from_flags(Arena *arena, const Target *target) {
    const Cpu *cpu = cpu_of(target);
    FeatureSet set = features_of_architecture(target_minor(target)) |
                     features_listed(&arm_features, cpu ? cpu->features : "");
    const char *core = target_option(target, "-march=");
    core = core ? core : target_option(target, "-mcpu=");
    StringList parts = strings_split(arena, core ? core : "", "+");
    for (size_t index = 1; index < parts.count; index++) {
        const char *removed = after_prefix(parts.items[index], "no");
        FeatureSet named = feature_named(&arm_features, removed ? removed : parts.items[index]);
        set = removed ? without(set, named) : set | features_required(&arm_features, named);
    }
    return set;
}

static FeatureSet arm32_steps(const Target *target) {
    static const struct {
        const char *macro;
        FeatureSet features;
    } announced[] = {
        {"__ARM_FEATURE_SIMD32", FEATURE_BIT(V6)},
        {"__ARM_ARCH_6K__", FEATURE_BIT(V6K)},
        {"__ARM_ARCH_6KZ__", FEATURE_BIT(V6K)},
        {"__ARM_ARCH_6T2__", FEATURE_BIT(V6T2)},
        {"__ARM_ARCH_PROFILE", FEATURE_BIT(V7)},
        {"__ARM_FEATURE_IDIV", FEATURE_BIT(VIRTUALIZATION) | FEATURE_BIT(MP)},
        {"__ARM_FEATURE_NUMERIC_MAXMIN", FEATURE_BIT(V8)},
        {"__ARM_ARCH_8A__", FEATURE_BIT(V8)},
        {"__ARM_VFPV2__", FEATURE_BIT(VFP2)},
        {"__ARM_VFPV3__", FEATURE_BIT(VFP3)},
        {"__ARM_NEON", FEATURE_BIT(D32)},
    };
    FeatureSet set = target_minor(target) ? FEATURE_BIT(V8) : 0;
    for (size_t index = 0; index < COUNT_OF(announced); index++) {
        set |= target_defines(target, announced[index].macro) ? announced[index].features : 0;
    }
    const char *fpu = target_option(target, "-mfpu=");
    const char *cpu = target_option(target, "-mcpu=");
    if (set & FEATURE_BIT(VFP3) && fpu && !strstr(fpu, "d16") && !strstr(fpu, "xd")) {
        set |= FEATURE_BIT(D32);
    }
    set |= cpu && is_among(cpu, "cortex-a5 cortex-a5+* cortex-a9*") ? FEATURE_BIT(MP) : 0;
    if (target->hardware & FEATURE_BIT(M_PROFILE) && set & FEATURE_BIT(VIRTUALIZATION)) {
        set = (set & ~(FEATURE_BIT(VIRTUALIZATION) | FEATURE_BIT(MP))) | FEATURE_BIT(HWDIV);
    }
    return features_required(&arm_features, set);
}

void add_unannounced_features(Arena *arena, Target *target) {
    FeatureSet read = from_flags(arena, target);
    if (target->arch->id == ARCH_ARM32) {
        target->instructions = target->hardware | arm32_steps(target) | (read & FEATURE_BIT(SB));
        return;
    }
    FeatureSet lacking = (FEATURE_BIT(SVE) | FEATURE_BIT(SME)) & ~target->hardware;
    FeatureSet scalable = without(read, lacking) & SCALABLE_EXTENSIONS;
    target->features |= scalable;
    target->hardware |= scalable;
    /* SVE includes FCMA, though Clang 16 and 19 define no macro for it on the A64FX. */
    FeatureSet with_sve = target->hardware & FEATURE_BIT(SVE) ? FEATURE_BIT(V8_3A) : 0;
    FeatureSet of_rows_with_macros = FEATURE_BIT(JSCONV) | FEATURE_BIT(RCPC) | FEATURE_BIT(MOPS) |
                                     FEATURE_BIT(CSSC) | FEATURE_BIT(V8_1A) | FEATURE_BIT(V8_3A) |
                                     FEATURE_BIT(V8_5A);
    target->instructions = target->hardware | ARM32_STEPS | with_sve |
                           (read & (ASSEMBLY_ONLY_FEATURES | of_rows_with_macros));
}
