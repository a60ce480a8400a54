#include "builtins/arch/arch.h"

#include "support/text.h"
#include "support/words.h"

#include <ctype.h>
#include <string.h>

const Arch *const arches[ARCH_COUNT] = {
#define ARCH(id, descriptor) &(descriptor),
#include "builtins/arch/arches.def"
#undef ARCH
};

const Arch *arch_named(const char *name) {
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        if (equal(arches[id]->name, name)) {
            return arches[id];
        }
    }
    return NULL;
}

const Arch *arch_of_triple(const char *triple) {
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        if (is_among(triple, arches[id]->triples)) {
            return arches[id];
        }
    }
    return NULL;
}

const Arch *arch_of_compiler(const char *name) {
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        if (arches[id]->compilers && is_among(name, arches[id]->compilers)) {
            return arches[id];
        }
    }
    return NULL;
}

bool arches_are_kin(const Arch *left, const Arch *right) {
    return left->features == right->features;
}

const Target *target_from_name(Prober *prober, const char *name, const char **error) {
    Arena *arena = &prober->arena;
    if (strchr(name, ' ')) {
        *error = format(arena, "'%s' is no known architecture, CPU or device", name);
        return NULL;
    }
    char *lower = copy_string(arena, name);
    for (char *letter = lower; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    const Target *target = NULL;
    const char *cause = NULL;
    for (size_t id = ARCH_COUNT; id-- > 0 && !target && !cause;) {
        target = arches[id]->target_named(prober, lower, &cause);
    }
    if (!target) {
        *error = cause;
        return NULL;
    }
    Target *named = arena_copy(arena, target, sizeof *target);
    named->name = lower;
    return named;
}

const Target *target_on(Prober *prober, const Target *named, const Arch *arch) {
    if (!(named->arch->also_runs & ARCH_BIT(arch->id))) {
        return named->arch == arch ? named : NULL;
    }
    const char *error = NULL;
    return target_from_name(prober, format(&prober->arena, "%s:%s", arch->triple, named->name),
                            &error);
}

const char *smallest_target_flags(Arena *arena, const Arch *arch, FeatureSet features) {
    return arch->flags_adding(arena, &(Target){.arch = arch}, features);
}

bool named_features_add(NamedFeatures *named, const char *name) {
    bool is_known = false;
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        FeatureSet features = feature_named(arches[id]->features, name);
        named->on[id] |= features;
        is_known |= features != 0;
    }
    return is_known;
}

NamedFeatures named_features_of(const Arch *arch, FeatureSet features) {
    NamedFeatures named = {0};
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        named.on[id] = arches[id]->features == arch->features ? features : 0;
    }
    return named;
}

bool named_features_are_empty(const NamedFeatures *named) {
    return memcmp(named, &(NamedFeatures){0}, sizeof *named) == 0;
}

StringList named_features_names(Arena *arena, const NamedFeatures *named) {
    StringList names = {0};
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        EACH_FEATURE (feature, arches[id]->features, named->on[id]) {
            strings_add_once(arena, &names, feature->name);
        }
    }
    strings_sort(&names);
    return names;
}

CODER(ArchRef) {
    const char *name = *value ? (*value)->name : NULL;
    code_string(codec, &name);
    if (codec->is_reading) {
        *value = arch_named(name);
    }
}

CODER(NamedFeatures) {
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        CODE(codec, FeatureSet, &value->on[id]);
    }
}
