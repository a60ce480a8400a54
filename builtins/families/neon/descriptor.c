/* NEON, with the scalar half-precision intrinsics that go with it. */
#include "builtins/arch/arm/features.h"
#include "builtins/families/family.h"
#include "builtins/families/neon/intrinsics.h"
#include "builtins/families/neon/meaning.h"
#include "builtins/families/neon/type_code.h"
#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

static FeatureSet needs(Arena *arena, const Callee *callee, const Arch *arch, FeatureSet enabled) {
    const Intrinsic *intrinsic = callee->intrinsic;
    if (intrinsic) {
        const char *expression = intrinsic_features(arena, callee->registry, intrinsic);
        return features_needed(arena, &arm_features, expression, enabled) |
               intrinsic->header->needs | condition_features(intrinsic, arch->id);
    }
    return callee->builtin
               ? features_needed(arena, &arm_features, callee->builtin->features, enabled)
               : 0;
}

/* Streaming mode has no NEON without FA64, and Clang refuses its builtins even then. */
static ModeVerdict in_mode(Arena *arena, const Callee *callee, Mode mode, FeatureSet enabled) {
    const Intrinsic *intrinsic = callee->intrinsic;
    bool is_builtin = callee->builtin || (intrinsic && intrinsic->is_macro && intrinsic->use_count);
    bool is_vector = intrinsic && intrinsic->header == neon_catalog.headers;
    return (ModeVerdict){.needs = needs(arena, callee, arches[ARCH_AARCH64], enabled),
                         .is_forbidden =
                             mode != MODE_NORMAL &&
                             (is_builtin || (is_vector && !(enabled & FEATURE_BIT(SME_FA64))))};
}

static bool range_of(const Callee *callee, const Constant *arguments, unsigned index,
                     Range *range) {
    if (callee->intrinsic) {
        return callee->intrinsic->parameters[index].is_immediate &&
               intrinsic_range(callee->registry, callee->intrinsic, index, range);
    }
    Constant last = arguments[callee->signature->parameters.count - 1];
    int code = last.is_known ? allowed_type_code(callee->builtin, last.value) : -1;
    return (code >= 0 || !callee->builtin->is_overloaded) &&
           builtin_range(callee->builtin, index, code, range);
}

static bool refuses(Arena *arena, const Callee *callee, const Target *target,
                    const Constant *arguments, unsigned index, Refusal *refusal) {
    (void)target;
    Range range;
    long long value = arguments[index].value;
    if (!range_of(callee, arguments, index, &range) ||
        (value >= range.low && value <= range.high)) {
        return false;
    }
    refusal->valid = range.low == range.high
                         ? format(arena, "%d", range.low)
                         : format(arena, "from %d to %d", range.low, range.high);
    refusal->is_missed_by_clang =
        callee->intrinsic && intrinsic_range_correction(callee->registry, callee->intrinsic, index);
    refusal->help = format(
        arena, "the valid range is %d..%d%s", range.low, range.high,
        refusal->is_missed_by_clang ? " by Arm's specification, though Clang may accept more" : "");
    return true;
}

static bool is_name_piece(const char *word, size_t size) {
    bool is_start = word[0] == 'v' && (word[size - 1] == '_' || word[size - 1] == 'q');
    bool is_end = size >= 3 && size <= 5 && word[0] == '_' && strchr("sufp", word[1]) &&
                  strchr("1368", word[2]);
    return is_start || is_end;
}

static size_t typo_limit(const char *name) {
    bool has_suffix = fnmatch("*_?(b)[sufpi]+([0-9])?(_x[0-9])", name, FNM_EXTMATCH) == 0;
    if (name[0] != 'v') {
        return has_suffix ? 1 : 0;
    }
    if (has_suffix) {
        return strlen(name) > 12 ? 3 : 2;
    }
    return strlen(name) < 9 ? 1 : 2;
}

/* Clang declares every builtin everywhere, and crashes on one that only AArch64's intrinsics use.
 */
static bool is_aarch64_builtin(const char *name) {
    bool is_used = false;
    EACH (each, neon_catalog) {
        for (unsigned use = 0; use < each->use_count; use++) {
            if (equal(each->uses[use].builtin, name) && (each->arches & ARCH_BIT(ARCH_ARM32))) {
                return false;
            }
            is_used |= equal(each->uses[use].builtin, name);
        }
    }
    return is_used;
}

static bool is_absent(const Callee *callee, const Arch *arch) {
    if (callee->builtin) {
        return arch->id == ARCH_ARM32 && is_aarch64_builtin(callee->name);
    }
    return !callee->intrinsic && catalog_find(&neon_catalog, callee->name, strlen(callee->name));
}

static const char *immediate_role(const Callee *callee, unsigned index) {
    static const struct {
        const char *pattern, *role;
    } roles[] = {
        {"vcopy*", NULL},    {"*_lane*", "lane"},     {"vcvt*_n_*", "count of fraction bits"},
        {"v*_n_*", "shift"}, {"vext*", "start lane"}, {"vxar*", "rotation"}};
    for (size_t row = 0; row < COUNT_OF(roles) && callee->intrinsic; row++) {
        if (fnmatch(roles[row].pattern, callee->name, 0) == 0) {
            return roles[row].role ? roles[row].role : index == 1 ? "target lane" : "source lane";
        }
    }
    bool is_code = callee->builtin && callee->builtin->is_overloaded &&
                   index + 1 == callee->signature->parameters.count;
    return is_code ? "type code" : NULL;
}

static const char *variable_form(const Callee *callee) {
    return fnmatch("v?(q|r)sh[lr]?(q)_n_*", callee->name, FNM_EXTMATCH) == 0
               ? "for a count that varies, use the vshl family, which shifts right by a negative "
                 "one"
               : NULL;
}

static long long access_size(const Callee *callee) {
    const Intrinsic *intrinsic = callee->intrinsic;
    bool is_load = starts_with(intrinsic->name, "vld");
    VectorType data;
    if ((!is_load && (!starts_with(intrinsic->name, "vst") || intrinsic->parameter_count < 2)) ||
        !neon_type_parse(is_load ? intrinsic->result : intrinsic->parameters[1].type, &data)) {
        return 0;
    }
    bool is_one_lane =
        !data.lanes || strstr(intrinsic->name, "_lane_") || strstr(intrinsic->name, "_dup_");
    unsigned lanes = (data.vectors > 1 ? data.vectors : 1) * (is_one_lane ? 1 : data.lanes);
    return (long long)lanes * data.lane_bits / 8;
}

static bool owns_vector(const char *spelling, VectorType *type) {
    bool is_poly = strstr(spelling, "neon_polyvector_type");
    type->kind = is_poly ? LANE_POLY : type->kind;
    return is_poly || strstr(spelling, "neon_vector_type");
}

static const char *vector_from(Arena *arena, VectorType type, bool is_from_number) {
    const char *quad = type.lanes * type.lane_bits == 128 ? "q" : "";
    return format(
        arena, is_from_number ? "fill a vector with vdup%s_n_%s" : "load the vector with vld1%s_%s",
        quad, neon_type_suffix(arena, type));
}

const Family family_neon = {
    .id = FAMILY_NEON,
    .title = "NEON",
    .arches = ARCH_BIT(ARCH_AARCH64) | ARCH_BIT(ARCH_ARM32),
    .base = FEATURE_BIT(NEON),
    .is_in_gcc_model = true,
    .builtin_prefix = "__builtin_neon_",
    .records = registry_embedded,
    .catalog = &neon_catalog,
    .name_start = "v",
    .needs = needs,
    .refuses = refuses,
    .is_name_piece = is_name_piece,
    .access_size = access_size,
    .typo_limit = typo_limit,
    .is_absent = is_absent,
    .immediate_role = immediate_role,
    .variable_form = variable_form,
    .meaning = neon_meaning,
    .in_mode = in_mode,
    .owns_vector = owns_vector,
    .vector_from = vector_from,
    .type_named = neon_type_parse,
    .type_name = neon_type_name,
};
