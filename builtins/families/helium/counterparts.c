#include "builtins/families/helium/counterparts.h"

#include "builtins/families/helium/records.h"
#include "builtins/families/neon/intrinsics.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

static const struct {
    const char *neon, *helium, *difference;
} rows[] = {
#define COUNTERPART(...) {__VA_ARGS__},
#include "data/counterparts.def"
#undef COUNTERPART
};

static bool has(const Catalog *catalog, const char *name) {
    return catalog_find(catalog, name, strlen(name)) != NULL;
}

/* The name itself if the other set has it too, or else what the rows make of it. */
static const char *translated(Arena *arena, const char *name, const Catalog *into) {
    const char *suffix = strrchr(name, '_');
    if (!suffix || has(into, name)) {
        return suffix ? name : NULL;
    }
    const char *stem = copy_bytes(arena, name, (size_t)(suffix - name));
    bool is_to_helium = into == &helium_catalog;
    StringList names = {0};
    const char *difference = NULL;
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        const char *other =
            format(arena, "%s%s", is_to_helium ? rows[row].helium : rows[row].neon, suffix);
        /* The rows of gathers and scatters hold for bytes alone. */
        if (equal(stem, is_to_helium ? rows[row].neon : rows[row].helium) && has(into, other) &&
            (!strstr(rows[row].helium, "_offset") || (is_to_helium && ends_with(name, "8")))) {
            PUSH(arena, names, other);
            difference = rows[row].difference;
        }
    }
    const char *list = names.count ? strings_join(arena, names, " or ") : NULL;
    return difference ? format(arena, "%s (%s)", list, difference) : list;
}

const char *helium_counterpart(Arena *arena, const char *neon_name) {
    const char *direct = translated(arena, neon_name, &helium_catalog);
    int stem = (int)strcspn(neon_name, "_");
    const char *quad = format(arena, "%.*sq%s", stem, neon_name, neon_name + stem);
    const char *wide = direct ? NULL : translated(arena, quad, &helium_catalog);
    return wide ? format(arena, "%s, on vectors of 128 bits", wide) : direct;
}

/* Removes the words between underscores that are among `words`. */
static const char *without(Arena *arena, const char *name, const char *words) {
    StringList parts = strings_split(arena, name, "_");
    StringList kept = {0};
    EACH (part, parts) {
        if (!is_among(*part, words)) {
            PUSH(arena, kept, *part);
        }
    }
    return strings_join(arena, kept, "_");
}

/* A load or store that neither widens nor narrows is NEON's plain one. */
static const char *as_plain_access(Arena *arena, const char *name) {
    bool is_plain = is_among(name, "vldrbq_s8 vldrbq_u8 vldrhq_s16 vldrhq_u16 vldrhq_f16 "
                                   "vldrwq_s32 vldrwq_u32 vldrwq_f32 vstrbq_s8 vstrbq_u8 "
                                   "vstrhq_s16 vstrhq_u16 vstrhq_f16 vstrwq_s32 vstrwq_u32 "
                                   "vstrwq_f32");
    return is_plain ? format(arena, "%.3s1q%s", name, strchr(name, '_')) : name;
}

const char *neon_counterpart(Arena *arena, const Callee *of_helium) {
    const char *name = helium_full_name(of_helium);
    const char *plain = as_plain_access(arena, without(arena, name, "m x p z"));
    const char *found = translated(arena, plain, &neon_catalog);
    /* In a shift or a conversion the number is an immediate, and not a value for each lane. */
    if (!found && !is_among(plain, "vsh* vqsh* vrsh* vqrsh* vcvt*")) {
        found = translated(arena, without(arena, plain, "n"), &neon_catalog);
        found = found ? format(arena, "%s, with vdupq_n for the number", found) : NULL;
    }
    if (!found) {
        return NULL;
    }
    if (of_helium->intrinsic->is_overloaded) {
        return format(arena, "a name that tells the lanes' type, such as %s", found);
    }
    if (equal(name, without(arena, name, "m x p z"))) {
        return found;
    }
    return is_among(name, "vld* vst*")
               ? format(arena, "%s, which touches all lanes", found)
               : format(arena, "%s, with vbslq in place of the predicate", found);
}
