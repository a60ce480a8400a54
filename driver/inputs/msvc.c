/* The options are those of Microsoft's "Compiler options listed alphabetically". */
#include "driver/inputs/msvc.h"

#include "builtins/arch/arch.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef enum { VALUE_NONE, VALUE_WORD, VALUE_MACRO, VALUE_PATH } ValueKind;

static const struct {
    const char *option, *spelling;
    ValueKind kind;
} options[] = {
    {"I", "-I", VALUE_PATH},
    {"FI", "-include", VALUE_PATH},
    {"imsvc", "-isystem", VALUE_PATH},
    {"external:I", "-isystem", VALUE_PATH},
    {"D", "-D", VALUE_MACRO},
    {"U", "-U", VALUE_WORD},
    {"clang:", "", VALUE_WORD},
    {"std:c++latest", "-std=c++2c", VALUE_NONE},
    {"std:c++23preview", "-std=c++23", VALUE_NONE},
    {"std:clatest", "-std=c2x", VALUE_NONE},
    {"std:", "-std=", VALUE_WORD},
    {"Zc:arm64-aliased-neon-types-", "-D_ARM64_DISTINCT_NEON_TYPES", VALUE_NONE},
    {"TP", "-xc++", VALUE_NONE},
    {"TC", "-xc", VALUE_NONE},
    {"J", "-funsigned-char", VALUE_NONE},
    {"openmp", "-fopenmp", VALUE_NONE},
};

const char *with_slashes(Arena *arena, const char *path) {
    char *copy = copy_string(arena, path);
    for (char *at = copy; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    return copy;
}

static const char *lower_case(Arena *arena, const char *string) {
    char *copy = copy_string(arena, string);
    for (char *at = copy; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return copy;
}

bool takes_msvc_options(const char *compiler) {
    Arena arena = {0};
    const char *name = path_base_name(lower_case(&arena, with_slashes(&arena, compiler)));
    bool takes = is_among(name, "cl cl.exe clang-cl clang-cl.exe clang-cl-*");
    arena_close(&arena);
    return takes;
}

/* Each target has its own cl.exe, as in bin/Hostx64/arm64, and formerly bin/amd64_arm. */
static const char *target_of_compiler(Arena *arena, const char *compiler) {
    const char *path = lower_case(arena, with_slashes(arena, compiler));
    const char *folder = path_base_name(path_directory(arena, path));
    folder = strchr(folder, '_') ? strrchr(folder, '_') + 1 : folder;
    if (!is_among(path_base_name(path), "cl cl.exe")) {
        return NULL;
    }
    if (is_among(folder, "arm64 arm64ec")) {
        return format(arena, "--target=%s", arches[ARCH_AARCH64]->triple);
    }
    if (equal(folder, "arm")) {
        return "-mfpu=neon";
    }
    return is_among(folder, "x64 x86 amd64") ? "-m64" : NULL;
}

/* The value is in lower case. Its extensions, +lse and +rcpc, bear on no intrinsic. */
static const char *architecture_flag(Arena *arena, const char *value) {
    if (is_among(value, "armv8.* armv9.*")) {
        size_t size = strcspn(value, "+");
        size -= starts_with(value + size - 2, ".0") ? 2 : 0;
        return format(arena, "-march=%.*s-a", (int)size, value);
    }
    if (is_among(value, "armv7ve vfpv4")) {
        return "-mfpu=neon-vfpv4";
    }
    return "-m64"; /* SSE2, AVX and the like */
}

static const char *value_for_clang(Arena *arena, const char *value, ValueKind kind) {
    char *copy = copy_string(arena, value);
    char *separator = kind == VALUE_MACRO ? strpbrk(copy, "=#") : NULL;
    if (separator) {
        *separator = '=';
    }
    return kind == VALUE_PATH ? with_slashes(arena, copy) : copy;
}

/* Reads the option at `*next`, and its value. NULL if it means nothing to us. */
static const char *read_option(Arena *arena, StringList arguments, size_t *next) {
    const char *word = arguments.items[(*next)++];
    if (!is_among(word, "/* -*")) {
        return equal(word, "@<<") ? NULL : word; /* NMake's mark of an inline response file */
    }
    if (starts_with(word + 1, "arch:")) {
        return architecture_flag(arena, lower_case(arena, word + 1 + strlen("arch:")));
    }
    if (is_among(word + 1, "Tp* Tc*")) {
        return word[2] == 'p' ? "-xc++" : "-xc";
    }
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *value = after_prefix(word + 1, options[i].option);
        if (!value || (*value && options[i].kind == VALUE_NONE)) {
            continue;
        }
        if (!*value && options[i].kind != VALUE_NONE && *next < arguments.count) {
            value = arguments.items[(*next)++];
        }
        return format(arena, "%s%s", options[i].spelling,
                      value_for_clang(arena, value, options[i].kind));
    }
    /* To GCC, these would take the next word or name a framework. */
    return is_among(word, "-F* -MT -MD") ? NULL : word;
}

StringList flags_from_msvc(Arena *arena, const char *compiler, StringList arguments) {
    StringList words = {0};
    const char *target = target_of_compiler(arena, compiler);
    if (target) {
        PUSH(arena, words, target);
    }
    for (size_t next = 0; next < arguments.count && !equal(arguments.items[next], "--");) {
        const char *word = read_option(arena, arguments, &next);
        if (word) {
            PUSH(arena, words, word);
        }
    }
    return words;
}

bool is_drive_path(const char *path) {
    return isalpha((unsigned char)path[0]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
}

PathMapping relocation_of(Arena *arena, const char *file, const char *folder) {
    for (const char *end = strchr(file, '/'); end; end = strchr(end + 1, '/')) {
        for (const char *here = folder;; here = path_directory(arena, here)) {
            if (is_regular_file(path_join(arena, here, end + 1))) {
                return (PathMapping){copy_bytes(arena, file, (size_t)(end - file)), here};
            }
            if (equal(here, "/")) {
                break;
            }
        }
    }
    return (PathMapping){0};
}

const char *relocated(Arena *arena, PathMapping relocation, const char *word) {
    if (!relocation.there || is_among(word, "/D* -D*")) {
        return word;
    }
    const char *plain = with_slashes(arena, word);
    const char *start = strcasestr(plain, relocation.there);
    const char *rest = start ? start + strlen(relocation.there) : NULL;
    if (!rest || (*rest && *rest != '/')) {
        return word;
    }
    return format(arena, "%.*s%s%s", (int)(start - plain), plain, relocation.here, rest);
}
