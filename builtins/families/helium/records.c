#include "builtins/families/helium/records.h"

#include "builtins/arch/arm/features.h"
#include "support/text.h"

#include <string.h>

const Intrinsic *helium_named(const char *name) {
    return catalog_find(&helium_catalog, name, strlen(name));
}

static const char *builtin_name(const Callee *callee) {
    return callee->intrinsic ? callee->intrinsic->uses->builtin : callee->name;
}

const char *helium_full_name(const Callee *callee) {
    const char *name = after_prefix(builtin_name(callee), HELIUM_PREFIX);
    return name ? name : callee->name;
}

/* Clang's records name no feature: only the header's #if tells the two apart. */
FeatureSet helium_needs(Arena *arena, const Callee *callee, const Arch *arch, FeatureSet enabled) {
    (void)arch;
    const Builtin *record = registry_find(callee->registry, builtin_name(callee));
    const Intrinsic *intrinsic =
        callee->intrinsic ? callee->intrinsic : helium_named(helium_full_name(callee));
    if (!record && !intrinsic) {
        return 0;
    }
    bool is_floating = intrinsic && strstr(intrinsic->condition, "__ARM_FEATURE_MVE & 2");
    return FEATURE_BIT(MVE) | (is_floating ? FEATURE_BIT(MVE_FP) : 0) |
           (record ? features_needed(arena, &arm_features, record->features, enabled) : 0);
}

/* What the records of --records lack is taken from the embedded ones. */
const ImmediateCheck *helium_immediate(const Callee *callee, unsigned index) {
    helium_unpack();
    const Builtin *record = registry_find(callee->registry, builtin_name(callee));
    if (!record || !record->immediate_count) {
        record = registry_find(&helium_registry, builtin_name(callee));
    }
    for (size_t at = 0; record && at < record->immediate_count; at++) {
        if (record->immediates[at].argument == index) {
            return &record->immediates[at];
        }
    }
    return NULL;
}
