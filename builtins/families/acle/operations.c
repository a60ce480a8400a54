#include "builtins/families/acle/operations.h"

#include "builtins/arch/arm/features.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

static bool has_wide_encodings(const Target *target) {
    return !target_defines(target, "__thumb__") || target_defines(target, "__thumb2__");
}

static bool has_barriers(const Target *target) {
    return target_defines(target, "__ARM_ARCH_PROFILE");
}

static bool has_hints(const Target *target) {
    return has_barriers(target) ||
           ((target->instructions & FEATURE_BIT(V6)) && has_wide_encodings(target));
}

static bool has_debug_hint(const Target *target) {
    return target_defines(target, "__thumb2__") ||
           (has_barriers(target) && has_wide_encodings(target));
}

static bool has_security_extension(const Target *target) {
    return target_defines(target, "__ARM_FEATURE_CMSE");
}

static bool has_exclusives(const Target *target) {
    return has_wide_encodings(target) || has_security_extension(target);
}

static bool has_acquire_release(const Target *target) {
    return (target->instructions & FEATURE_BIT(V8)) || has_security_extension(target) ||
           target_defines(target, "__ARM_ARCH_8R__") || target_defines(target, "__ARM_ARCH_9A__");
}

static bool has_fpu(const Target *target) {
    return target_defines(target, "__ARM_FP") || (target->features & FEATURE_BIT(MVE));
}

enum {
    AARCH64 = ARCH_BIT(ARCH_AARCH64),
    ARM32 = ARCH_BIT(ARCH_ARM32),
    BOTH = AARCH64 | ARM32,
};
enum { ENCODING, PARSER };

#define IMMEDIATE(...) {__VA_ARGS__},
#define ONLY_WHERE(...)
static const AcleImmediate immediates[] = {
#include "data/acle.def"
};
#undef IMMEDIATE
#undef ONLY_WHERE

#define IMMEDIATE(...)
#define ONLY_WHERE(...) {__VA_ARGS__},
static const struct {
    const char *builtins;
    bool (*holds)(const Target *target);
    const char *cores;
} restrictions[] = {
#include "data/acle.def"
};

const Intrinsic *acle_named(const char *name) {
    return starts_with(name, "__") ? catalog_find(&acle_catalog, name, strlen(name)) : NULL;
}

/* The builtin that the callee is, or that it calls; "" if it calls none. */
static const char *builtin_name(const Callee *callee) {
    const Intrinsic *intrinsic = acle_named(callee->name);
    return intrinsic ? intrinsic->uses->builtin : callee->name;
}

static const char *short_name(const Callee *callee) {
    const char *name = after_prefix(builtin_name(callee), ACLE_PREFIX);
    return name ? name : "";
}

const AcleImmediate *acle_immediate(const Callee *callee, unsigned argument) {
    const char *name = short_name(callee);
    for (const AcleImmediate *row = immediates; row < immediates + COUNT_OF(immediates); row++) {
        if (row->argument == argument && (row->arches & ARCH_BIT(callee->arch->id)) &&
            is_among(name, row->builtins)) {
            return row;
        }
    }
    return NULL;
}

const char *acle_reserved_for(const Callee *callee, const Target *target) {
    if (target->arch->id != ARCH_ARM32) {
        return NULL;
    }
    for (size_t row = 0; row < COUNT_OF(restrictions); row++) {
        if (is_among(short_name(callee), restrictions[row].builtins)) {
            return restrictions[row].holds(target) ? NULL : restrictions[row].cores;
        }
    }
    /* Clang defines the macros of these features in Thumb-1 code too, and then crashes. */
    Arena arena = {0};
    FeatureSet needs = acle_needs(&arena, callee, target->arch, target->features);
    arena_close(&arena);
    return (needs & DSP_FEATURES & target->features) && !has_wide_encodings(target)
               ? "Arm code and Thumb-2"
               : NULL;
}

ArchSet acle_arches(const char *name) {
    const Intrinsic *intrinsic = acle_named(name);
    if (intrinsic) {
        return intrinsic->arches;
    }
    return (registry_find(&acle_aarch64_records, name) ? AARCH64 : 0) |
           (registry_find(&acle_arm32_records, name) ? ARM32 : 0);
}

/* A file of --records is for one architecture, so its record counts only if it fits this one. */
static const Builtin *record_of(const Callee *callee, const char *name) {
    bool is_wide = callee->arch->id == ARCH_AARCH64;
    const Builtin *own = registry_find(is_wide ? &acle_aarch64_records : &acle_arm32_records, name);
    const Builtin *other =
        registry_find(is_wide ? &acle_arm32_records : &acle_aarch64_records, name);
    const Builtin *given = registry_find(callee->registry, name);
    bool is_others = given && other && equal(given->type, other->type) &&
                     !(own && equal(own->type, other->type));
    return given && callee->registry != &acle_records && !is_others ? given : own;
}

void acle_resolve(Arena *arena, Callee *callee) {
    const Intrinsic *intrinsic = definition_for(acle_named(callee->name), callee->arch);
    /* A function that takes an immediate is a builtin by another name. */
    bool is_alias = intrinsic && !intrinsic->is_macro && acle_immediate(callee, 0);
    callee->intrinsic = is_alias ? NULL : intrinsic;
    callee->builtin = record_of(callee, is_alias ? intrinsic->uses->builtin : callee->name);
    Signature *signature = NEW(arena, Signature);
    const char *error = NULL;
    if (!callee->builtin || !type_string_decode(arena, callee->builtin->type, signature, &error) ||
        signature->is_variadic) {
        return;
    }
    for (unsigned index = 0; index < signature->parameters.count; index++) {
        signature->parameters.items[index].is_immediate |= acle_immediate(callee, index) != NULL;
    }
    callee->signature = signature;
}

/* Many records name no feature, and only the header's #if says what they need. */
static FeatureSet header_needs(const Intrinsic *intrinsic) {
    FeatureSet needs = features_listed(&arm_features, intrinsic->features);
    EACH_FEATURE (feature, &arm_features, DSP_FEATURES | FEATURE_BIT(TME)) {
        needs |= strstr(intrinsic->condition, feature->macro) ? feature_bit(feature) : 0;
    }
    return needs;
}

/* The intrinsic that is named after a builtin, or NULL. */
static const Intrinsic *namesake_of(Arena *arena, const Callee *callee) {
    return acle_named(format(arena, "__%s", short_name(callee)));
}

FeatureSet acle_needs(Arena *arena, const Callee *callee, const Arch *arch, FeatureSet enabled) {
    Callee placed = *callee;
    placed.arch = arch;
    const char *builtin = builtin_name(callee);
    const Builtin *record = record_of(&placed, builtin);
    const Intrinsic *intrinsic = acle_named(callee->name);
    if (!record || (intrinsic && !definition_for(intrinsic, arch))) {
        return 0;
    }
    intrinsic = intrinsic ? intrinsic : namesake_of(arena, callee);
    FeatureSet needs = features_needed(arena, &arm_features, record->features, enabled);
    if (intrinsic && !*record->features) {
        needs |= header_needs(intrinsic);
    }
    /* Clang asks for all of Armv8.3, but a CPU reports this instruction on its own. */
    if (equal(builtin, ACLE_PREFIX "jcvt") && needs == FEATURE_BIT(V8_3A)) {
        return FEATURE_BIT(JSCONV);
    }
    /* It reads a register that only this feature brings. */
    return equal(callee->name, "__gcspr") ? FEATURE_BIT(GCS) : needs;
}

StringList acle_names_for(Arena *arena, const char *builtin) {
    StringList names = {0};
    EACH (intrinsic, acle_catalog) {
        if (!builtin || equal(intrinsic->uses->builtin, builtin)) {
            PUSH(arena, names, intrinsic->name);
        }
    }
    return names;
}
