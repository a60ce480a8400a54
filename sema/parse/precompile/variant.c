#include "sema/parse/precompile/variant.h"

#include "builtins/families/family.h"
#include "sema/parse/dependencies.h"
#include "sema/source/lexer.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

/* The macros that -march changes without changing what a declaration means. */
#define FEATURE_MACROS                                                                             \
    "__ARM_FEATURE_* __ARM_ARCH __ARM_BF16_FORMAT_ALTERNATIVE __ARM_NEON_SVE_BRIDGE"

static uint64_t features_key(Arena *arena, const Pass *pass) {
    const Target *target = pass->target;
    const Unit *unit = pass->unit;
    bool heeds_gcc = unit->is_built_by_gcc || pass->compiler == AS_GCC;
    FeatureSet features[] = {target->features, target->hardware, target->instructions};
    Text text = {.arena = arena};
    text_printf(&text, "%s\n%s", target->name,
                heeds_gcc ? strings_join(arena, unit->gcc_flags, "\n") : "");
    text_add_bytes(&text, features, sizeof features);
    return contents_hash(text.bytes, text.size);
}

Variant variant_of(Arena *arena, const Pass *pass) {
    const Unit *unit = pass->unit;
    Variant variant = {.features_key = features_key(arena, pass), pass->target};
    Text rest = {.arena = arena};
    /* A disguise makes macros of its own from the features. */
    text_printf(&rest, "%x %d %d %p %jx\n", (unsigned)families_serving(pass->target),
                unit->is_built_by_gcc, pass->compiler, (const void *)pass->gcc,
                (uintmax_t)(pass->compiler == AS_CLANG ? 0 : variant.features_key));
    EACH (flag, unit->flags) {
        Lexer text = {*flag, *flag + strlen(*flag)};
        if ((starts_with(*flag, "-D") || starts_with(*flag, "-U")) && !lexer_may_err(text)) {
            bool is_bare = starts_with(*flag, "-D") && !strchr(*flag, '=');
            PUSH(arena, variant.macros, format(arena, "%s%s", *flag, is_bare ? "=1" : ""));
        } else if (!starts_with(*flag, "-march=") || strings_contain(unit->flags, "-undef")) {
            text_add_bytes(&rest, *flag, strlen(*flag) + 1);
        }
    }
    variant.key = contents_hash(rest.bytes, rest.size);
    return variant;
}

uint64_t variant_hash(Arena *arena, Variant variant) {
    const char *macros = strings_join(arena, variant.macros, "\n");
    return variant.key ^ variant.features_key ^ contents_hash(macros, strlen(macros));
}

static size_t name_size(const char *flag) {
    size_t size = 0;
    while (is_word_byte(flag[2 + size])) {
        size++;
    }
    return size;
}

/* The flags that have the same macro as this one. To repeat a flag changes nothing. */
static StringList settings_like(Arena *arena, Variant variant, const char *flag) {
    size_t size = name_size(flag);
    StringList settings = {0};
    EACH (other, variant.macros) {
        if (strncmp(*other + 2, flag + 2, size) == 0 && name_size(*other) == size &&
            !(settings.count && equal(LAST(settings), *other))) {
            PUSH(arena, settings, *other);
        }
    }
    return settings;
}

static void add_changes(Arena *arena, StringList *names, Variant one, Variant other) {
    EACH (flag, one.macros) {
        if (!equal(strings_join(arena, settings_like(arena, one, *flag), "\n"),
                   strings_join(arena, settings_like(arena, other, *flag), "\n"))) {
            strings_add_once(arena, names, copy_bytes(arena, *flag + 2, name_size(*flag)));
        }
    }
}

static void add_predefined(Arena *arena, StringList *names, const Target *one,
                           const Target *other) {
    EACH (name, one->macro_names) {
        if (!equal(map_get(&one->macros, *name), map_get(&other->macros, *name))) {
            strings_add_once(arena, names, *name);
        }
    }
}

StringList variant_changes(Arena *arena, Variant built, Variant wanted) {
    StringList names = {0};
    if (built.target != wanted.target) {
        add_predefined(arena, &names, built.target, wanted.target);
        add_predefined(arena, &names, wanted.target, built.target);
    }
    if (variant_hash(arena, built) != variant_hash(arena, wanted)) {
        add_changes(arena, &names, built, wanted);
        add_changes(arena, &names, wanted, built);
    }
    return names;
}

StringList variant_flags(Arena *arena, Variant built, Variant wanted) {
    StringList flags = {0};
    StringList names = variant_changes(arena, built, wanted);
    EACH (name, names) {
        const char *undefining = format(arena, "-U%s", *name);
        const char *body = map_get(&wanted.target->macros, *name);
        PUSH(arena, flags, undefining);
        if (body) {
            PUSH(arena, flags, format(arena, "-D%s=%s", *name, body));
        }
        strings_append(arena, &flags, settings_like(arena, wanted, undefining));
    }
    return flags;
}

/* Clang has its own meanings for reserved names and for some in small letters. */
bool is_plain_change(Variant built, Variant wanted, const char *name) {
    EACH (flag, built.macros) {
        if (strstr(*flag + 2 + name_size(*flag), name)) {
            return false;
        }
    }
    if (target_defines(built.target, name) || target_defines(wanted.target, name)) {
        return is_among(name, FEATURE_MACROS);
    }
    return name[0] >= 'A' && name[0] <= 'Z';
}
