#include "sema/decode/llvm_target.h"

#include "build_info.h"
#include "llvm_names.h"

#include <llvm-c/Target.h>
#include <string.h>

/* Where LLVM's name is not the table's. */
static const struct {
    FeatureSet feature;
    const char *on_aarch64, *on_arm32;
} spellings[] = {
    {FEATURE_BIT(DSP), NULL, NULL},       /* it is among the base features */
    {FEATURE_BIT(M_PROFILE), NULL, NULL}, /* the triple or the CPU tells it */
    {FEATURE_BIT(FP16CONV), NULL, "fp16"},
    {FEATURE_BIT(VFP3), NULL, "vfp3d16"},
    {FEATURE_BIT(VFP4), NULL, "vfp4d16"},
    {FEATURE_BIT(FP_ARMV8), "fp-armv8", "fp-armv8d16"},
    {FEATURE_BIT(V8_1A), "rdm", "v8.1a"},
    {FEATURE_BIT(V8_3A), "complxnum", "v8.3a"},
    {FEATURE_BIT(V8_5A), "fptoint", NULL},
    {FEATURE_BIT(SVE_B16B16), NEONCHECK_CLANG_MAJOR < 20 ? "b16b16" : "sve-b16b16", NULL},
};

void llvm_start(void) {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
    LLVMInitializeARMTargetInfo();
    LLVMInitializeARMTargetMC();
    LLVMInitializeARMDisassembler();
}

static bool is_listed(const char *names, const char *name) {
    size_t length = strlen(name);
    for (const char *at = length ? strstr(names, name) : NULL; at; at = strstr(at + 1, name)) {
        if (at[-1] == ' ' && at[length] == ' ') {
            return true;
        }
    }
    return false;
}

bool llvm_has_feature(InstructionSet set, const char *name) {
    return !strchr(name, ' ') &&
           is_listed(set == SET_A64 ? llvm_aarch64_features : llvm_arm_features, name);
}

bool llvm_has_cpu(InstructionSet set, const char *name) {
    return !strchr(name, ' ') &&
           is_listed(set == SET_A64 ? llvm_aarch64_cpus : llvm_arm_cpus, name);
}

const char *llvm_base_features(InstructionSet set) {
    /* Whether smc runs is the firmware's matter, so it is not tracked. */
    return set == SET_A64 ? "+v8a" : "+v5te,+dsp,+trustzone";
}

const char *llvm_feature_name(InstructionSet set, const Feature *feature) {
    const char *name = feature->name;
    for (size_t index = 0; index < COUNT_OF(spellings); index++) {
        if (spellings[index].feature == feature_bit(feature)) {
            name = set == SET_A64 ? spellings[index].on_aarch64 : spellings[index].on_arm32;
        }
    }
    return name && llvm_has_feature(set, name) ? name : NULL;
}

void llvm_add_features(Text *text, InstructionSet set, char sign, FeatureSet features) {
    /* No core has both, and with Helium LLVM refuses some of NEON's forms. */
    features &= sign == '+' && (features & FEATURE_BIT(NEON)) ? ~M_PROFILE_FEATURES : features;
    EACH_FEATURE (feature, &arm_features, features) {
        const char *name = llvm_feature_name(set, feature);
        if (name) {
            text_printf(text, ",%c%s", sign, name);
        }
    }
    /* LLVM keeps Armv7's barriers apart from the rest of it. */
    if (set != SET_A64 && sign == '+' && features & (FEATURE_BIT(V7) | FEATURE_BIT(V8))) {
        text_add(text, ",+db");
    }
}
