#include "builtins/families/family.h"

#include "builtins/families/unjudged.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

const Family *const families[FAMILY_COUNT] = {
#define FAMILY(id, descriptor) &(descriptor),
#include "builtins/families/families.def"
#undef FAMILY
};

const Family *family_after(const Family *family, const Arch *arch) {
    for (size_t id = family ? family->id + 1 : 0; id < FAMILY_COUNT; id++) {
        if (!arch || (families[id]->arches & ARCH_BIT(arch->id))) {
            return families[id];
        }
    }
    return NULL;
}

/* This runs for every word of every file, so the first bytes sort most of them out. */
static const Intrinsic *intrinsic_in(const Family *family, const char *name, size_t length) {
    if (!family->catalog || !length) {
        return NULL;
    }
    bool may_be = (name[0] == family->name_start[0] && length > strlen(family->name_start) &&
                   starts_with(name, family->name_start)) ||
                  (family->other_starts && is_among(name, family->other_starts));
    return may_be ? catalog_find(family->catalog, name, length) : NULL;
}

const Intrinsic *intrinsic_among(FamilySet set, const char *name, size_t length) {
    const Intrinsic *intrinsic = NULL;
    for (size_t id = 0; id < FAMILY_COUNT && !intrinsic; id++) {
        intrinsic = set >> id & 1 ? intrinsic_in(families[id], name, length) : NULL;
    }
    return intrinsic;
}

const Intrinsic *intrinsic_named(const char *name, size_t length) {
    return intrinsic_among(~0U, name, length);
}

/* The family that takes another's place on the target, or NULL. */
static const Family *replacement_on(const Target *target) {
    EACH_FAMILY(family, target->arch) {
        if (family->replaces && (target->features & family->base)) {
            return family;
        }
    }
    return NULL;
}

FamilySet families_serving(const Target *target) {
    const Family *replacement = replacement_on(target);
    FamilySet set = ~0U;
    EACH_FAMILY(family, NULL) {
        if (family->replaces) {
            set &= ~(1U << (family == replacement ? family->replaces->id : family->id));
        }
    }
    return set;
}

const Intrinsic *intrinsic_for(const Target *target, const char *name, size_t length) {
    return intrinsic_among(families_serving(target), name, length);
}

Lack callee_absence(Arena *arena, const Callee *callee, const Target *target) {
    const Family *replacement = replacement_on(target);
    const Family *judge =
        replacement && replacement->replaces == callee->family ? replacement : callee->family;
    return judge->absence ? judge->absence(arena, callee, target) : (Lack){0};
}

const char *family_header_of(const Family *family, const char *name) {
    return family->header_of ? family->header_of(name) : NULL;
}

const Family *family_of_builtin(const Arch *arch, const char *name) {
    EACH_FAMILY(family, arch) {
        if (starts_with(name, family->builtin_prefix)) {
            return unjudged_builtin(name) ? NULL : family;
        }
        /* A few records lack their family's prefix. */
        if (arch && !family->catalog && registry_find(family->records(), name)) {
            return family;
        }
    }
    return NULL;
}

const Family *family_of_name(const Arch *arch, const char *name) {
    EACH_FAMILY(family, arch) {
        if (intrinsic_in(family, name, strlen(name)) || family_header_of(family, name)) {
            return family;
        }
    }
    return family_of_builtin(arch, name);
}

const Family *family_of_name_for(const Target *target, const char *name) {
    const Family *replacement = replacement_on(target);
    return replacement && intrinsic_in(replacement, name, strlen(name))
               ? replacement
               : family_of_name(target->arch, name);
}

const Family *family_of_type(const Arch *arch, const char *name, VectorType *type) {
    EACH_FAMILY(family, arch) {
        if (family->type_named && family->type_named(name, type)) {
            return family;
        }
    }
    return NULL;
}

const Family *family_of_type_for(const Target *target, const char *name, VectorType *type) {
    const Family *owner = family_of_type(target->arch, name, type);
    const Family *replacement = replacement_on(target);
    return replacement && replacement->replaces == owner ? replacement : owner;
}

const Family *family_of_sizeless(Arena *arena, const char *spelling, const char **name) {
    EACH_FAMILY(family, NULL) {
        const char *own = family->sizeless_name ? family->sizeless_name(arena, spelling) : NULL;
        if (own) {
            *name = own;
            return family;
        }
    }
    return NULL;
}

const Registry *family_registry(const Family *family, const Registry *given) {
    bool is_loaded = given != registry_embedded();
    for (size_t index = 0; is_loaded && index < given->count; index++) {
        if (starts_with(given->builtins[index].name, family->builtin_prefix) &&
            family_of_builtin(NULL, given->builtins[index].name) == family) {
            return given;
        }
    }
    return family->records();
}

Callee callee_named(Arena *arena, const Family *family, const Registry *given, const Arch *arch,
                    const char *name) {
    Callee callee = {family, name, family_registry(family, given),
                     definition_for(intrinsic_in(family, name, strlen(name)), arch)};
    callee.arch = arch;
    if (family->resolve) {
        family->resolve(arena, &callee);
    } else {
        callee.builtin = registry_find(callee.registry, name);
    }
    if (callee.builtin && !family->resolve) {
        Signature *signature = NEW(arena, Signature);
        const char *error = NULL;
        callee.signature =
            type_string_decode(arena, callee.builtin->type, signature, &error) ? signature : NULL;
    }
    if (callee.builtin && family->macros_for) {
        callee.macros = family->macros_for(arena, name);
    }
    return callee;
}

const char *callee_full_name(const Callee *callee) {
    const Intrinsic *intrinsic = callee->intrinsic;
    const Family *family = callee->family;
    bool has_other = intrinsic && intrinsic->use_count &&
                     (intrinsic->is_overloaded || starts_with(callee->name, "__arm_"));
    const char *name =
        has_other ? after_prefix(intrinsic->uses[0].builtin, family->builtin_prefix) : NULL;
    return name && family->catalog && catalog_find(family->catalog, name, strlen(name))
               ? name
               : callee->name;
}
