/* AArch64 and 32-bit Arm. */
#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/members.h"
#include "builtins/arch/object_abi.h"
#include <elf.h>

static const char target_flags[] =
    "-march=* -mcpu=* -mfpu=* -mfloat-abi=* -mgeneral-regs-only -mbig-endian -mlittle-endian -EB "
    "-EL "
    "-mthumb -mno-thumb -marm -msoft-float -mhard-float -mcrc -mnocrc";

static const char switches[] =
    "-marm -mthumb -mgeneral-regs-only -mcrc -mnocrc -munaligned-access -mno-unaligned-access "
    "-mstrict-align -mno-strict-align -msve-vector-bits=*";

static const ObjectAbi aarch64_objects = {
    .word_size = 8,
    .has_addends = true,
    .unwinds_all_compiled = true,
    .relative_relocation = R_AARCH64_RELATIVE,
    .slot_relocations = {R_AARCH64_GLOB_DAT, R_AARCH64_JUMP_SLOT},
};

static const ObjectAbi arm32_objects = {
    .word_size = 4,
    .has_thumb = true,
    .has_big_endian_code = true,
    .relative_relocation = R_ARM_RELATIVE,
    .slot_relocations = {R_ARM_GLOB_DAT, R_ARM_JUMP_SLOT},
};

const Arch arch_aarch64 = {
    .id = ARCH_AARCH64,
    .name = "aarch64",
    .title = "AArch64",
    .features = &arm_features,
    .universal = AARCH64_FEATURES,
    .also_runs = ARCH_BIT(ARCH_ARM32),
    .objects = &aarch64_objects,
    .triple = AARCH64_TRIPLE,
    .macro = "__aarch64__",
    .triples = AARCH64_TRIPLES,
    /* Unless it links with compiler-rt, Clang drops the functions that have a target_version. */
    .parser_flags = "--rtlib=compiler-rt",
    .target_flags = target_flags,
    .switches = switches,
    .path_words = "aarch64 arm64 a64 neon64",
    .claims_flags = aarch64_claims_flags,
    .flags_for_clang = arm_flags_for_clang,
    .complete_target = arm_complete_target,
    .target_named = arm_target_named,
    .known_targets = arm_known_targets,
    .suggest_target = arm_suggest_target,
    .smallest_target = aarch64_smallest_target,
    .flags_adding = aarch64_flags_adding,
    .attribute_features = aarch64_attribute_features,
};

const Arch arch_arm32 = {
    .id = ARCH_ARM32,
    .name = "arm32",
    .title = "32-bit Arm",
    .features = &arm_features,
    .objects = &arm32_objects,
    .triple = ARM32_TRIPLE,
    .macro = "__arm__",
    .triples = "arm* thumb*",
    .parser_flags = "",
    .target_flags = target_flags,
    .switches = switches,
    .path_words = "aarch32 arm32 a32 neon32 armhf armv5 armv6 armv7 armv7a",
    .claims_flags = arm32_claims_flags,
    .flags_for_clang = arm_flags_for_clang,
    .complete_target = arm_complete_target,
    .target_named = arm_target_named,
    .known_targets = arm_known_targets,
    .suggest_target = arm_suggest_target,
    .smallest_target = arm32_smallest_target,
    .flags_adding = arm32_flags_adding,
    .attribute_features = arm32_attribute_features,
};
