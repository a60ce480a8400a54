/* The scalar intrinsics of arm_acle.h, and the builtins of both of Arm's architectures. */
#include "builtins/arch/arm/features.h"
#include "builtins/families/acle/operations.h"
#include "builtins/families/acle/sheet.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

static const Registry *records(void) {
    return &acle_records;
}

static const char *header_of(const char *name) {
    const Intrinsic *intrinsic = acle_named(name);
    return intrinsic ? intrinsic->header->name : NULL;
}

static bool refuses(Arena *arena, const Callee *callee, const Target *target,
                    const Constant *arguments, unsigned index, Refusal *refusal) {
    (void)target;
    const AcleImmediate *immediate = acle_immediate(callee, index);
    long long value = arguments[index].value;
    if (!immediate || (value >= immediate->low && value <= immediate->high)) {
        return false;
    }
    refusal->valid = format(arena, "from %d to %d", immediate->low, immediate->high);
    refusal->is_missed_by_clang = refusal->needs_emission = !immediate->is_checked_by_parser;
    refusal->help = format(arena, "the valid range is %d..%d%s", immediate->low, immediate->high,
                           refusal->is_missed_by_clang ? ", though Clang may accept more" : "");
    return true;
}

static const char *immediate_role(const Callee *callee, unsigned index) {
    const AcleImmediate *immediate = acle_immediate(callee, index);
    return immediate                                  ? immediate->role
           : index == 0 && strstr(callee->name, "sr") ? "register"
                                                      : NULL;
}

/* The name of a system register. */
static unsigned folded_arguments(const Callee *callee) {
    return is_among(callee->name, ACLE_PREFIX "rsr* " ACLE_PREFIX "wsr*");
}

static Misfit misfit(Arena *arena, const Callee *callee, unsigned index,
                     const PassedValue *operand) {
    (void)arena;
    const char *type = callee->intrinsic ? callee->intrinsic->parameters[index].type
                                         : callee->signature->parameters.items[index].spelling;
    bool is_of_tags =
        is_among(callee->name, "__builtin_arm_irg __builtin_arm_addg __builtin_arm_gmi "
                               "__builtin_arm_ldg __builtin_arm_stg");
    if (is_of_tags && index == 0 && !operand->is_pointer) {
        return (Misfit){MISFIT_KIND, "a pointer"};
    }
    /* Clang judges a number in a pointer's place, which may be a null pointer, and a structure. */
    bool fits =
        strchr(type, '*') ? !operand->shape.lanes : operand->is_number || equal(type, "data512_t");
    return fits ? (Misfit){MISFIT_NONE} : (Misfit){MISFIT_KIND, type};
}

static bool is_absent(const Callee *callee, const Arch *arch) {
    ArchSet having = acle_arches(callee->name);
    return having && !(having & ARCH_BIT(arch->id));
}

static Lack absence(Arena *arena, const Callee *callee, const Target *target) {
    const char *cores = acle_reserved_for(callee, target);
    return cores ? (Lack){format(arena, "does not exist on %s", target->name),
                          format(arena, "its instruction is in %s", cores)}
                 : (Lack){0};
}

/* Most names are short, and many projects and compilers have their own that are much alike. */
static size_t typo_limit(const char *name) {
    return starts_with(name, "__arm_") ? 2 : starts_with(name, "__") && strlen(name) > 6;
}

/* The header's types of packed lanes are plain numbers. */
static bool type_named(const char *name, VectorType *type) {
    if (!is_among(name, "int8x4_t int16x2_t uint8x4_t uint16x2_t")) {
        return false;
    }
    *type = (VectorType){name[0] == 'u' ? LANE_UINT : LANE_INT, 32, 0, 1};
    return true;
}

static FeatureSet type_needs(VectorType type) {
    (void)type;
    return FEATURE_BIT(SIMD32);
}

const Family family_acle = {
    .id = FAMILY_ACLE,
    .title = "ACLE",
    .article = "an",
    .arches = ARCH_BIT(ARCH_AARCH64) | ARCH_BIT(ARCH_ARM32),
    .builtin_prefix = ACLE_PREFIX,
    .records = records,
    .needs = acle_needs,
    .refuses = refuses,
    .resolve = acle_resolve,
    .header_of = header_of,
    .header_guard = "__ARM_ACLE_H",
    .typo_limit = typo_limit,
    .is_absent = is_absent,
    .absence = absence,
    .immediate_role = immediate_role,
    .misfit = misfit,
    .folded_arguments = folded_arguments,
    .macros_for = acle_names_for,
    .describe = acle_sheet,
    .type_named = type_named,
    .type_needs = type_needs,
};
