/* Helium, the M-profile Vector Extension. Its types and 486 of its names are NEON's too, so a name
 * is Helium's where the target has Helium, and NEON's elsewhere. */
#include "builtins/arch/arm/features.h"
#include "builtins/families/helium/counterparts.h"
#include "builtins/families/helium/meaning.h"
#include "builtins/families/helium/records.h"
#include "builtins/families/helium/sheet.h"
#include "builtins/families/neon/type_code.h"
#include "support/text.h"
#include "support/words.h"

#include <fnmatch.h>
#include <string.h>

static const Registry *records(void) {
    helium_unpack();
    return &helium_registry;
}

static bool refuses(Arena *arena, const Callee *callee, const Target *target,
                    const Constant *arguments, unsigned index, Refusal *refusal) {
    (void)target;
    const ImmediateCheck *check = helium_immediate(callee, index);
    long long value = arguments[index].value;
    if (!check || immediate_allows(check, value)) {
        return false;
    }
    refusal->valid = immediate_phrase(arena, check);
    if (check->form == FORM_SHIFTED_BYTE || check->form == FORM_SHIFTED_BYTE_OR_ONES) {
        refusal->value = value > 0 ? format(arena, "0x%llx", value) : NULL;
        refusal->help = "for any other value, fill a vector with vdupq_n and use the vector form";
    } else if (check->form == FORM_POWER_OF_TWO) {
        refusal->help = "for another step, count in steps of 1 and multiply with vmulq_n";
    } else {
        refusal->help = format(arena, "the valid range is %d..%d", check->low, check->offset);
    }
    return true;
}

static const char *immediate_role(const Callee *callee, unsigned index) {
    (void)index;
    static const struct {
        const char *pattern, *role;
    } roles[] = {{"*_lane_*", "lane"},   {"vcvt*", "count of fraction bits"}, {"v?*dupq_*", "step"},
                 {"*_base_*", "offset"}, {"v@(bic|orr|mvn)q_*", "constant"},  {"*", "shift"}};
    size_t row = 0;
    while (fnmatch(roles[row].pattern, helium_full_name(callee), FNM_EXTMATCH) != 0) {
        row++;
    }
    return roles[row].role;
}

static const char *variable_form(const Callee *callee) {
    const char *name = helium_full_name(callee);
    if (fnmatch("v?(q|r)sh[lr]q_*", name, FNM_EXTMATCH) == 0) {
        return "for a count that varies, use vshlq_r and its kin, which shift right by a negative "
               "one";
    }
    return is_among(name, "vbicq_* vorrq_* vmvnq_*")
               ? "for a value that varies, fill a vector with vdupq_n and use the vector form"
               : NULL;
}

/* Which bytes a predicated access, a gather or a scatter touches depends on its data. */
static long long access_size(const Callee *callee) {
    const char *name = helium_full_name(callee);
    const Intrinsic *intrinsic = callee->intrinsic;
    VectorType data;
    if (fnmatch("v@(ld|st)@([124]|r[bhw])q_[suf]+([0-9])", name, FNM_EXTMATCH) != 0 ||
        !neon_type_parse(name[1] == 'l' ? intrinsic->result : intrinsic->parameters[1].type,
                         &data)) {
        return 0;
    }
    unsigned bytes = name[3] != 'r'   ? data.lane_bits / 8
                     : name[4] == 'b' ? 1
                     : name[4] == 'h' ? 2
                                      : 4;
    return (long long)data.vectors * data.lanes * bytes;
}

static bool is_name_piece(const char *word, size_t size) {
    return family_neon.is_name_piece(word, size) ||
           (size == strlen("__arm_") && starts_with(word, "__arm_"));
}

static size_t typo_limit(const char *name) {
    const char *plain = after_prefix(name, "__arm_");
    return family_neon.typo_limit(plain ? plain : name);
}

static Lack describe_lack(Arena *arena, const Callee *callee, const Target *target,
                          FeatureSet missing) {
    (void)callee;
    return (Lack){.help = format(arena, "compile with %s, or guard the code with #if %s",
                                 target->arch->flags_adding(arena, target, missing),
                                 missing & FEATURE_BIT(MVE_FP) ? "__ARM_FEATURE_MVE & 2"
                                                               : "__ARM_FEATURE_MVE")};
}

static Lack misplaced(Arena *arena, const Callee *callee, const Target *target, const char *own,
                      const char *counterpart) {
    return (Lack){
        format(arena, "is a %s intrinsic, but %s has %s", callee->family->title, target->name, own),
        counterpart
            ? format(arena, "in %s, use %s", own, counterpart)
            : format(arena, "no one intrinsic of %s's does the same; guard it with #ifdef %s", own,
                     callee->family == &family_neon ? "__ARM_NEON" : "__ARM_FEATURE_MVE")};
}

/* Judges NEON's names too, where Helium takes its place. */
static Lack absence(Arena *arena, const Callee *callee, const Target *target) {
    if (callee->family == &family_neon) {
        return misplaced(arena, callee, target, "Helium",
                         helium_named(callee->name) ? "the same name from <arm_mve.h>"
                                                    : helium_counterpart(arena, callee->name));
    }
    Callee named = *callee;
    named.intrinsic = callee->intrinsic ? callee->intrinsic : helium_named(callee->name);
    /* Of an overloaded name, the form on vectors alone is the one that NEON is likeliest to have.
     */
    for (const Intrinsic *form = named.intrinsic; form && strstr(helium_full_name(&named), "_n_");
         form = catalog_next_definition(form)) {
        named.intrinsic = form;
    }
    bool has_neon = target->arch->id == ARCH_AARCH64 || (target->features & FEATURE_BIT(NEON));
    return named.intrinsic && has_neon
               ? misplaced(arena, callee, target, "NEON", neon_counterpart(arena, &named))
               : (Lack){0};
}

static FeatureSet type_needs(VectorType type) {
    bool exists = (type.kind == LANE_FLOAT ? type.lane_bits < 64 : type.kind <= LANE_UINT) &&
                  (!type.lanes || (type.lanes * type.lane_bits == 128 && type.vectors != 3));
    return !exists ? 0 : type.kind == LANE_FLOAT ? FEATURE_BIT(MVE_FP) : FEATURE_BIT(MVE);
}

const Family family_helium = {
    .id = FAMILY_HELIUM,
    .title = "Helium",
    .arches = ARCH_BIT(ARCH_ARM32),
    .base = FEATURE_BIT(MVE),
    .builtin_prefix = HELIUM_PREFIX,
    .records = records,
    .needs = helium_needs,
    .refuses = refuses,
    .meaning = helium_meaning,
    .catalog = &helium_catalog,
    .name_start = "v",
    .other_starts = "__arm_* asrl* lsll* sqrshr* sqshl* srshr* uqrshl* uqshl* urshr*",
    .header_guard = "__ARM_MVE_H",
    .replaces = &family_neon,
    .is_name_piece = is_name_piece,
    .typo_limit = typo_limit,
    .absence = absence,
    .immediate_role = immediate_role,
    .variable_form = variable_form,
    .access_size = access_size,
    .describe_lack = describe_lack,
    .describe = helium_sheet,
    .type_needs = type_needs,
};
