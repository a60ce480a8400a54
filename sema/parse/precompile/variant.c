#include "sema/parse/precompile/variant.h"

#include "sema/parse/dependencies.h"
#include "sema/source/lexer.h"
#include "support/text.h"

#include <string.h>

Variant variant_of(Arena *arena, const Pass *pass) {
    const Unit *unit = pass->unit;
    const Target *target = pass->target;
    Variant variant = {0};
    bool heeds_gcc = unit->is_built_by_gcc || pass->compiler == AS_GCC;
    Text rest = {.arena = arena};
    text_printf(&rest, "%d %d %p %s\n%s\n", unit->is_built_by_gcc, pass->compiler,
                (const void *)pass->gcc, target->name,
                heeds_gcc ? strings_join(arena, unit->gcc_flags, "\n") : "");
    FeatureSet features[] = {target->features, target->hardware, target->instructions};
    text_add_bytes(&rest, features, sizeof features);
    EACH (flag, unit->flags) {
        Lexer text = {*flag, *flag + strlen(*flag)};
        if ((starts_with(*flag, "-D") || starts_with(*flag, "-U")) && !lexer_may_err(text)) {
            bool is_bare = starts_with(*flag, "-D") && !strchr(*flag, '=');
            PUSH(arena, variant.macros, format(arena, "%s%s", *flag, is_bare ? "=1" : ""));
        } else if (!starts_with(*flag, "-march=")) { /* the target's name tells of that */
            text_add_bytes(&rest, *flag, strlen(*flag) + 1);
        }
    }
    variant.key = contents_hash(rest.bytes, rest.size);
    return variant;
}

uint64_t variant_hash(Arena *arena, Variant variant) {
    const char *macros = strings_join(arena, variant.macros, "\n");
    return variant.key ^ contents_hash(macros, strlen(macros));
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

StringList variant_changes(Arena *arena, Variant built, Variant wanted) {
    StringList names = {0};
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
        PUSH(arena, flags, format(arena, "-U%s", *name));
        strings_append(arena, &flags, settings_like(arena, wanted, LAST(flags)));
    }
    return flags;
}

/* Clang has its own meanings for reserved names and for some in small letters. */
bool is_plain_change(Variant built, const Target *target, const char *name) {
    EACH (flag, built.macros) {
        if (strstr(*flag + 2 + name_size(*flag), name)) {
            return false;
        }
    }
    return name[0] >= 'A' && name[0] <= 'Z' && !target_defines(target, name);
}
