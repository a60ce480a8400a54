#include "sema/phantoms.h"

#include "support/spelling.h"
#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

bool is_crc_intrinsic(const char *name) {
    return fnmatch("__crc32?(c)[bhwd]", name, FNM_EXTMATCH) == 0;
}

static const char *nearest_builtin(const Registry *registry, const char *name) {
    Speller speller = speller_for(name, 3);
    for (size_t index = 0; index < registry->count; index++) {
        speller_offer(&speller, registry->builtins[index].name);
    }
    return speller.best;
}

const char *nearest_neon_name(const Pass *pass, const char *name) {
    if (starts_with(name, "__builtin_neon_")) {
        return nearest_builtin(pass->checks->registry, name);
    }
    bool has_suffix = fnmatch("*_?(b)[sufp]+([0-9])?(_x[0-9])", name, FNM_EXTMATCH) == 0;
    if (name[0] != 'v' && !has_suffix) {
        return NULL;
    }
    size_t limit = name[0] == 'v' ? 2 : 1;
    limit += has_suffix && name[0] == 'v' && strlen(name) > 12;
    limit -= !has_suffix && strlen(name) < 9;
    Speller speller = speller_for(name, limit);
    /* Of equally near names, one for the same lane type is the likeliest. */
    const char *suffix = strrchr(name, '_');
    for (int round = suffix ? 0 : 1; round < 2; round++) {
        for (const Intrinsic *each = catalog; each < catalog + catalog_size; each++) {
            bool fits = pass->target->is_aarch64 ? each->on_aarch64 : each->on_arm32;
            if (fits && (round || ends_with(each->name, suffix))) {
                speller_offer(&speller, each->name);
            }
        }
    }
    return speller.best;
}

static bool is_called(Facts *facts, const Diagnostic *diagnostic) {
    Lexer lexer = place_lexer(diagnostic->place);
    return !token_is(lexer_next(&lexer), diagnostic->undeclared) ||
           token_is(lexer_next(&lexer), "(") || macro_covers(facts->macros, diagnostic->place);
}

static bool deserves_phantom(Facts *facts, const Diagnostic *diagnostic) {
    const char *name = diagnostic->undeclared;
    NeonType type;
    if (neon_type_parse(name, &type)) {
        return facts->includes[HEADER_NEON].source != NULL;
    }
    if (starts_with(diagnostic->message, "unknown type") || !is_called(facts, diagnostic) ||
        macro_is_defined(facts->macros, name)) {
        return false;
    }
    return catalog_find(name, strlen(name)) || is_crc_intrinsic(name) ||
           starts_with(name, "__builtin_neon_") || nearest_neon_name(facts->pass, name);
}

bool phantoms_extend(Arena *arena, Facts *facts, StringList *names) {
    Map seen = {0};
    EACH (name, *names) {
        map_put(facts->arena, &seen, *name, name);
    }
    size_t old_count = names->count;
    EACH (diagnostic, facts->diagnostics) {
        const char *name = diagnostic->undeclared;
        if (name && diagnostic->place.source && !is_stand_in(diagnostic->place.source) &&
            !map_get(&seen, name) && deserves_phantom(facts, diagnostic)) {
            map_put(facts->arena, &seen, name, name);
            PUSH(arena, *names, copy_string(arena, name));
        }
    }
    return names->count > old_count;
}

static const char *lane_type(NeonType type) {
    if (type.lane_bits >= 64) {
        return type.kind == LANE_FLOAT ? "double" : "long long";
    }
    if (type.lane_bits == 32) {
        return type.kind == LANE_FLOAT ? "float" : "int";
    }
    return type.lane_bits == 16 ? "short" : "char";
}

static void add_type(Text *text, const char *name, NeonType type) {
    const char *vector = "";
    if (type.lanes) {
        vector = format(text->arena, "__attribute__((vector_size(%u)))",
                        type.lanes * type.lane_bits / 8);
    }
    if (type.vectors > 1) {
        text_printf(text, "typedef struct { %s %s val[%u]; } %s;\n", lane_type(type), vector,
                    type.vectors, name);
    } else {
        text_printf(text, "typedef %s %s %s;\n", lane_type(type), vector, name);
    }
}

Buffer phantoms_header(Arena *arena, StringList names) {
    Text text = {.arena = arena};
    EACH (name, names) {
        NeonType type;
        if (neon_type_parse(*name, &type)) {
            add_type(&text, *name, type);
        } else {
            text_printf(&text, "extern struct " PHANTOM_PREFIX "%s { char c; } %s;\n", *name,
                        *name);
        }
    }
    return (Buffer){PHANTOM_PATH, text_string(&text), text.size};
}
