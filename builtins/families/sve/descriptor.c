/* SVE with SVE2 and their extensions, and SME. They differ only in their tables. */
#include "builtins/arch/arm/features.h"
#include "builtins/families/sve/meaning.h"
#include "builtins/families/sve/modes.h"
#include "builtins/families/sve/records.h"
#include "builtins/families/sve/tables.h"
#include "support/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static const Registry *sve_records(void) {
    sve_unpack();
    return &sve_registry;
}

static const Registry *sme_records(void) {
    sve_unpack();
    return &sme_registry;
}

static FeatureSet needs(Arena *arena, const Callee *callee, const Arch *arch, FeatureSet enabled) {
    return features_needed(arena, arch->features, sve_record(callee).features, enabled);
}

static const char *values_phrase(Arena *arena, Range range) {
    if (!range.step) {
        return range.low == range.high ? format(arena, "%d", range.low)
                                       : format(arena, "from %d to %d", range.low, range.high);
    }
    StringList values = {0};
    for (int value = range.low; value < range.high; value += range.step) {
        PUSH(arena, values, format(arena, "%d", value));
    }
    return format(arena, "%s or %d", strings_join(arena, values, ", "), range.high);
}

static bool refuses(Arena *arena, const Callee *callee, const Target *target,
                    const Constant *arguments, unsigned index, Refusal *refusal) {
    (void)target;
    Range range;
    long long value = arguments[index].value;
    if (!sve_range(callee, index, &range, &refusal->is_missed_by_clang) ||
        (value >= range.low && value <= range.high &&
         (!range.step || (value - range.low) % range.step == 0))) {
        return false;
    }
    refusal->valid = values_phrase(arena, range);
    refusal->help =
        range.step ? format(arena, "the instruction encodes only %s", refusal->valid)
                   : format(arena, "the valid range is %d..%d%s", range.low, range.high,
                            refusal->is_missed_by_clang ? ", though Clang may accept more" : "");
    if (strstr(callee->name, "_lane") && !range.step && !strstr(callee->name, "_za")) {
        refusal->help = format(arena, "%s; a lane is counted within each 128 bits", refusal->help);
    }
    return true;
}

static bool is_name_piece(const char *word, size_t size) {
    return size >= 2 && word[0] == 's' && word[1] == 'v' && (size == 2 || word[size - 1] == '_');
}

static size_t typo_limit(const char *name) {
    if (!starts_with(name, "sv")) {
        return 0;
    }
    return strlen(name) > 14 ? 3 : strlen(name) > 7 ? 2 : 1;
}

static const char *immediate_role(const Callee *callee, unsigned index) {
    static const struct {
        const char *pattern, *role;
    } roles[] = {{"sv@(get|set)[234]*", "vector index"},
                 {"svext?(q)?(_*)", "start lane"},
                 {"svxar*", "rotation"},
                 {"sv@(asrd|sli|sri|?(r)sra|?(q)?(r)sh[lr])*", "shift"},
                 {"svzero_mask_za", "mask of tiles"},
                 {"sv*_lane*", "lane"},
                 {"sv*_za[0-9]*", "tile"}};
    Range range;
    bool is_corrected = false;
    if (!callee->intrinsic || !sve_range(callee, index, &range, &is_corrected)) {
        return NULL;
    }
    const char *type = callee->intrinsic->parameters[index].type;
    if (starts_with(type, "enum")) {
        return ends_with(type, "pattern") ? "pattern" : "kind of prefetch";
    }
    if (range.step) {
        return range.step >= 90 ? "rotation" : "number of vectors";
    }
    if (callee->family->id == FAMILY_SME && strstr(callee->name, "_zt")) {
        return NULL;
    }
    for (size_t row = 0; row < COUNT_OF(roles); row++) {
        if (fnmatch(roles[row].pattern, callee->name, FNM_EXTMATCH) == 0) {
            return roles[row].role;
        }
    }
    return NULL;
}

static const char *variable_form(const Callee *callee) {
    if (fnmatch("svext?(_*)", callee->name, FNM_EXTMATCH) == 0) {
        return "for a start that varies, use svsplice or svtbl";
    }
    return starts_with(callee->name, "svptrue_pat") ? "for a count that varies, use svwhilelt"
                                                    : NULL;
}

/* Clang calls svint8_t __SVInt8_t, and svint8x2_t __clang_svint8x2_t. */
static const char *sizeless_name(Arena *arena, const char *spelling) {
    const char *qualified = after_prefix(spelling, "const ");
    spelling = qualified ? qualified : spelling;
    const char *name = starts_with(spelling, "__clang_sv") ? spelling + strlen("__clang_")
                       : starts_with(spelling, "__SV")     ? spelling + strlen("__")
                                                           : spelling;
    if (tolower((unsigned char)name[0]) != 's' ||
        fnmatch("sv@(?(u)int|?(b|m)float|bool|count)*([0-9x])_t", name,
                FNM_EXTMATCH | FNM_CASEFOLD) != 0) {
        return NULL;
    }
    char *lower = copy_string(arena, name);
    for (char *letter = lower; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return lower;
}

/* "f32" for svfloat32_t, or NULL for a predicate or a tuple. */
static const char *suffix_of(Arena *arena, const char *type) {
    const char *digits = strpbrk(type, "0123456789");
    if (!digits || strchr(type, 'x')) {
        return NULL;
    }
    const char *kind = type[2] == 'i' ? "s" : type[2] == 'b' ? "bf" : type[2] == 'm' ? "mf" : NULL;
    return format(arena, "%.*s%.*s", kind ? 2 : 1, kind ? kind : type + 2,
                  (int)strspn(digits, "0123456789"), digits);
}

static const char *sizeless_from(Arena *arena, const char *wanted, const char *given) {
    const char *suffix = suffix_of(arena, wanted);
    if (equal(wanted, "svbool_t")) {
        return "a predicate comes from svptrue, svwhilelt or a comparison";
    }
    if (!suffix || equal(given, "svbool_t")) {
        return NULL;
    }
    if (!sizeless_name(arena, given)) {
        return strchr(given, '*')
                   ? "load the vector with svld1"
                   : format(arena, "fill a vector with svdup_n_%s, or use the _n form", suffix);
    }
    return suffix_of(arena, given)
               ? format(arena, "if the bits are right as they are, say so with svreinterpret_%s",
                        suffix)
               : "pick one of its vectors with svget2, svget3 or svget4";
}

static const char *sve_lacked_in(Arena *arena, const char *complaint, FeatureSet *features) {
    const char *type = after_prefix(complaint, "SVE vector type '");
    *features = FEATURE_BIT(SVE);
    return type && strstr(type, " cannot be used in a ")
               ? format(arena, "the type %.*s", (int)strcspn(type, "'"), type)
               : NULL;
}

static const char *sme_lacked_in(Arena *arena, const char *complaint, FeatureSet *features) {
    (void)arena;
    bool is_second = ends_with(complaint, "requires 'sme2'");
    *features = is_second ? FEATURE_BIT(SME2) : FEATURE_BIT(SME);
    if (!is_second && !ends_with(complaint, "requires 'sme'")) {
        return NULL;
    }
    return strstr(complaint, "ZT0")         ? "ZT0 state"
           : strstr(complaint, "ZA")        ? "ZA state"
           : starts_with(complaint, "call") ? "a call of a streaming function"
                                            : "streaming mode";
}

#define SHARED_MEMBERS                                                                             \
    .article = "an", .arches = ARCH_BIT(ARCH_AARCH64), .name_start = "sv", .needs = needs,         \
    .refuses = refuses, .is_name_piece = is_name_piece, .typo_limit = typo_limit,                  \
    .immediate_role = immediate_role, .variable_form = variable_form, .in_mode = sve_in_mode

const Family family_sve = {
    .id = FAMILY_SVE,
    .title = "SVE",
    .base = FEATURE_BIT(SVE),
    .builtin_prefix = "__builtin_sve_",
    .records = sve_records,
    .catalog = &sve_catalog,
    .lacked_in = sve_lacked_in,
    .sizeless_name = sizeless_name,
    .sizeless_from = sizeless_from,
    .meaning = sve_meaning,
    SHARED_MEMBERS,
};

const Family family_sme = {
    .id = FAMILY_SME,
    .title = "SME",
    .base = FEATURE_BIT(SME),
    .builtin_prefix = "__builtin_sme_",
    .records = sme_records,
    .catalog = &sme_catalog,
    .lacked_in = sme_lacked_in,
    SHARED_MEMBERS,
};
