#include "sema/assembler/assembler_target.h"

#include "builtins/arch/arch.h"
#include "builtins/arch/arm/unannounced.h"
#include "support/words.h"

#include <string.h>

#define FPU_FEATURES (AARCH64_FEATURES | FEATURE_BIT(VFP2) | FEATURE_BIT(VFP3) | FEATURE_BIT(D32))
#define CRYPTO (FEATURE_BIT(AES) | FEATURE_BIT(SHA2))

static void change(Arena *arena, AssemblerTarget *target, char sign, FeatureSet features) {
    Text text = {.arena = arena};
    text_add(&text, target->features);
    llvm_add_features(&text, target->set, sign, features);
    target->features = text_string(&text);
    target->available = sign == '+' ? target->available | features : target->available & ~features;
}

/* LLVM's own names bring the system registers and other things that the table does not track. */
static void add_by_llvm_name(Arena *arena, AssemblerTarget *target, const char *word) {
    const char *name = equal(word, "profile")    ? "spe"
                       : equal(word, "pmuv3")    ? "perfmon"
                       : equal(word, "predres2") ? "specres2"
                                                 : word;
    if (target->set == SET_A64 && starts_with(word, "armv") && ends_with(word, "-a")) {
        name = format(arena, "%.*sa", (int)strlen(word) - 5, word + 3);
    }
    if (llvm_has_feature(target->set, name) && !feature_named(&arm_features, word)) {
        target->features = format(arena, "%s,+%s", target->features, name);
    }
}

static FeatureSet fpu_features(const char *name) {
    static const struct {
        const char *part;
        FeatureSet features;
    } parts[] = {{"vfp", FEATURE_BIT(VFP2)},   {"vfpv3", FEATURE_BIT(VFP3)},
                 {"vfpv4", FEATURE_BIT(VFP4)}, {"-fp16", FEATURE_BIT(FP16CONV)},
                 {"neon", FEATURE_BIT(NEON)},  {"fp-armv8", FEATURE_BIT(FP_ARMV8)},
                 {"crypto-", CRYPTO}};
    FeatureSet features = 0;
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        features |= strstr(name, parts[index].part) ? parts[index].features : 0;
    }
    if (features & ~FEATURE_BIT(VFP2)) {
        features |= strstr(name, "d16") ? FEATURE_BIT(VFP3) : FEATURE_BIT(D32);
    }
    return features;
}

static FeatureSet architecture_features(const char *name) {
    if (is_among(name, "armv8* armv9*")) {
        return ARM32_STEPS | AARCH64_FEATURES | features_of_architecture(architecture_minor(name)) |
               (starts_with(name, "armv9") ? FEATURE_BIT(SVE2) : 0);
    }
    return starts_with(name, "armv7ve")  ? FEATURE_BIT(VIRTUALIZATION) | FEATURE_BIT(MP)
           : starts_with(name, "armv7")  ? FEATURE_BIT(V7)
           : starts_with(name, "armv6t") ? FEATURE_BIT(V6T2)
           : starts_with(name, "armv6")  ? FEATURE_BIT(V6K)
                                         : 0;
}

void assembler_target_add(Arena *arena, AssemblerTarget *target, const char *words) {
    StringList list = strings_split(arena, words, "+,= \t\"");
    FeatureSet features = 0;
    EACH (word, list) {
        if (llvm_has_cpu(target->set, *word) && !equal(*word, "generic") &&
            !(word > list.items && equal(word[-1], "tune"))) {
            target->cpu = *word;
        } else if (target->set != SET_A64 && is_among(*word, "arm thumb")) {
            target->set = equal(*word, "arm") ? SET_A32 : SET_T32;
        } else {
            add_by_llvm_name(arena, target, *word);
            features |= feature_named(&arm_features, *word) | architecture_features(*word) |
                        (target->set == SET_A64 ? 0 : fpu_features(*word));
        }
    }
    if (strings_contain(list, "crypto") && (features | target->available) & FEATURE_BIT(FLAGM)) {
        features |= FEATURE_BIT(SHA3) | FEATURE_BIT(SM4);
    }
    change(arena, target, '+', features_required(&arm_features, features) & ~target->available);
}

/* Returns the features that its "+no..." name. */
static FeatureSet add_core(Arena *arena, AssemblerTarget *target, const char *value) {
    StringList parts = strings_split(arena, value ? value : "", "+");
    FeatureSet removed = 0;
    EACH (part, parts) {
        if (part == parts.items && llvm_has_cpu(target->set, *part)) {
            target->cpu = *part;
        } else if (starts_with(*part, "no")) {
            removed |= feature_named(&arm_features, *part + 2);
        } else {
            add_by_llvm_name(arena, target, *part);
        }
    }
    return removed;
}

static void read_flags(Arena *arena, AssemblerTarget *target, StringList flags) {
    EACH (flag, flags) {
        if (starts_with(*flag, "-mimplicit-it=") &&
            is_among(strchr(*flag, '=') + 1, "always never arm thumb")) {
            target->implicit_it = strchr(*flag, '=') + 1;
        } else if (is_among(*flag, "-march=* -mcpu=* -mfpu=*")) {
            assembler_target_add(arena, target, strchr(*flag, '=') + 1);
        } else if (equal(*flag, "-mthumb") && target->set != SET_A64) {
            target->set = SET_T32;
        } else if (equal(*flag, "-fno-integrated-as")) {
            target->is_for_gnu = true;
        }
    }
}

AssemblerTarget assembler_target(Arena *arena, const Target *target, StringList flags,
                                 bool is_for_gnu, bool is_inline) {
    /* A triple may be all that names the M profile, which has its own system registers. */
    bool is_microcontroller =
        target->arch->id == ARCH_ARM32 && !target_defines(target, "__ARM_ARCH_ISA_ARM");
    const char *system = target->triple + strcspn(target->triple, is_microcontroller ? "v-" : "-");
    ObjectFormat format = target_defines(target, "__ELF__")    ? FORMAT_ELF
                          : target_defines(target, "__MACH__") ? FORMAT_MACH_O
                          : target_defines(target, "_WIN32")   ? FORMAT_COFF
                                                               : FORMAT_ELF;
    bool is_thumb = target_defines(target, "__thumb__") &&
                    (is_inline || format == FORMAT_COFF || is_microcontroller);
    InstructionSet set = target->arch->id == ARCH_AARCH64 ? SET_A64 : is_thumb ? SET_T32 : SET_A32;
    AssemblerTarget made = {set,
                            format,
                            target->is_big_endian,
                            system,
                            "",
                            llvm_base_features(set),
                            .implicit_it = "arm",
                            .is_for_gnu = is_for_gnu,
                            .is_inline = is_inline};
    FeatureSet removed = FPU_FEATURES | add_core(arena, &made, target_option(target, "-mcpu=")) |
                         add_core(arena, &made, target_option(target, "-march="));
    if (format == FORMAT_MACH_O && set == SET_A64 && !made.cpu[0] && target_minor(target) &&
        !target_option(target, "-march=")) {
        made.cpu = "apple-m1";
    }
    removed |= set == SET_A64 ? 0 : CRYPTO;
    change(arena, &made, '-', removed & ~target->instructions);
    change(arena, &made, '+', target->instructions);
    read_flags(arena, &made, flags);
    /* GCC's 32-bit code has its IT blocks written by the assembler. */
    made.implicit_it = made.is_for_gnu ? "always" : made.implicit_it;
    return made;
}

AssemblerTarget assembler_target_in(Arena *arena, AssemblerTarget unit, const Target *target,
                                    FunctionTarget function, StringList pragmas) {
    if (function.attribute) {
        assembler_target_add(arena, &unit, function.attribute);
    }
    EACH (pragma, pragmas) {
        assembler_target_add(arena, &unit, *pragma);
    }
    if (function.features != target->features) {
        change(arena, &unit, '-', target->features & ~function.features);
        change(arena, &unit, '+', function.features & ~unit.available);
    }
    return unit;
}

AssemblerTarget assembler_target_widened(Arena *arena, AssemblerTarget target) {
    if (target.set == SET_A64) {
        target.features = "+all";
    } else {
        change(arena, &target, '+', ~(FeatureSet)0);
    }
    target.available = ~(FeatureSet)0;
    return target;
}

const char *directive_adding(Arena *arena, const Target *target, FeatureSet features) {
    StringList flags =
        strings_split(arena, target->arch->flags_adding(arena, target, features), " ");
    StringList directives = {0};
    EACH (flag, flags) {
        if (equal(*flag, "-march=armv7ve")) {
            PUSH(arena, directives,
                 features & FEATURE_BIT(MP)               ? ".arch_extension mp"
                 : features & FEATURE_BIT(VIRTUALIZATION) ? ".arch_extension virt"
                                                          : ".arch_extension idiv");
        } else if (is_among(*flag, "-march=* -mcpu=* -mfpu=*")) {
            const char *value = strchr(*flag, '=');
            PUSH(arena, directives,
                 format(arena, ".%.*s %s", (int)(value - *flag - 2), *flag + 2, value + 1));
        }
    }
    return strings_join(arena, directives, " and ");
}

const char *assembler_triple(Arena *arena, const AssemblerTarget *target) {
    static const char *const names[SET_COUNT][2] = {
        {"aarch64", "aarch64_be"}, {"arm", "armeb"}, {"thumb", "thumbeb"}};
    return format(arena, "%s%s", names[target->set][target->is_big_endian], target->system);
}

bool machine_reserves_x18(const char *triple, StringList flags) {
    return strstr(triple, "-apple") || strstr(triple, "-windows") || strstr(triple, "-w64") ||
           strstr(triple, "-android") || strstr(triple, "-fuchsia") || strstr(triple, "-ohos") ||
           strings_contain(flags, "-ffixed-x18");
}
