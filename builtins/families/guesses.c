#include "builtins/families/guesses.h"

#include "support/spelling.h"
#include "support/text.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *name;
    size_t distance;
    StringList nearest;
} Guesses;

static void consider(Guesses *guesses, const char *candidate) {
    /* To leave off a last letter that chooses a form, as in svadd_s8_x, is the commonest slip. */
    const char *rest = after_prefix(candidate, guesses->name);
    bool is_form = rest && rest[0] == '_' && strlen(rest) == 2;
    bool is_meant = is_form || strcasecmp(guesses->name, candidate) == 0;
    size_t distance = is_meant ? 0 : edit_distance(guesses->name, candidate, guesses->distance);
    if (distance < guesses->distance) {
        *guesses = (Guesses){guesses->arena, guesses->name, distance};
    }
    if (distance == guesses->distance) {
        strings_add_once(guesses->arena, &guesses->nearest, candidate);
    }
}

/* Of equally near names, the likeliest has the same lane type and no letter that is new. */
static int unlikeliness(const char *name, const char *candidate) {
    const char *suffix = strrchr(name, '_');
    return 2 * !(suffix && ends_with(candidate, suffix)) +
           (candidate[strspn(candidate, name)] != 0);
}

StringList family_guesses(Arena *arena, const Family *family, const Registry *given,
                          const Arch *arch, const char *name) {
    enum { MOST_GUESSES = 3, RANKS = 4, BUILTIN_TYPOS = 3 };
    Guesses guesses = {arena, name, BUILTIN_TYPOS};
    if (starts_with(name, family->builtin_prefix)) {
        const Registry *registry = family_registry(family, given);
        for (size_t index = 0; index < registry->count; index++) {
            consider(&guesses, registry->builtins[index].name);
        }
    } else if (family->catalog && family->typo_limit && family->typo_limit(name)) {
        guesses.distance = family->typo_limit(name);
        const Catalog *catalog = catalog_unpacked(family->catalog);
        EACH (each, *catalog) {
            if (each->arches & ARCH_BIT(arch->id)) {
                consider(&guesses, each->name);
            }
        }
    } else if (family->macros_for && family->typo_limit && family->typo_limit(name)) {
        guesses.distance = family->typo_limit(name);
        StringList macros = family->macros_for(arena, NULL);
        EACH (macro, macros) {
            consider(&guesses, *macro);
        }
    }
    StringList likeliest = {0};
    for (int rank = 0; rank < RANKS && !likeliest.count; rank++) {
        EACH (guess, guesses.nearest) {
            if (unlikeliness(name, *guess) == rank && likeliest.count < MOST_GUESSES) {
                PUSH(arena, likeliest, *guess);
            }
        }
    }
    return likeliest;
}

const Family *family_meant(Arena *arena, const Registry *given, const Target *target,
                           const char *name) {
    const Arch *arch = target->arch;
    const Family *owner = family_of_name_for(target, name);
    if (owner) {
        return owner;
    }
    /* A name of Helium's on AArch64. */
    const Intrinsic *stray = intrinsic_named(name, strlen(name));
    const Family *replaced = stray ? stray->header->family->replaces : NULL;
    if (replaced && (replaced->arches & ARCH_BIT(arch->id))) {
        return stray->header->family;
    }
    /* svadd_s8 is nearer to vadd_s8 than to svadd_s8_x, but its start tells what was meant. */
    enum { OTHER_START = 100 };
    size_t least = SIZE_MAX;
    EACH_FAMILY(family, arch) {
        StringList guesses = families_serving(target) >> family->id & 1
                                 ? family_guesses(arena, family, given, arch, name)
                                 : (StringList){0};
        if (guesses.count) {
            size_t distance =
                edit_distance(name, guesses.items[0], strlen(name)) +
                (family->name_start && starts_with(name, family->name_start) ? 0 : OTHER_START);
            owner = distance < least ? family : owner;
            least = distance < least ? distance : least;
        }
    }
    return owner;
}
