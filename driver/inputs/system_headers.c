/* In order of trust: the unit's sysroot, Debian's headers for the target, and this machine's own
 * under our overlay. We name the folders ourselves, which spares Clang's driver its search. */
#include "driver/inputs/system_headers.h"

#include "builtins/arch/arch.h"
#include "builtins/arch/arm/translation.h"
#include "driver/inputs/languages.h"
#include "driver/inputs/overlay.h"
#include "sema/built/built.h"
#include "support/text.h"
#include "support/words.h"

#include <glob.h>
#include <string.h>

#if defined(__aarch64__)
#define HOST_MULTIARCH "aarch64-linux-gnu"
#elif defined(__arm__)
#define HOST_MULTIARCH "arm-linux-gnueabihf"
#elif defined(__i386__)
#define HOST_MULTIARCH "i386-linux-gnu"
#else
#define HOST_MULTIARCH "x86_64-linux-gnu"
#endif

typedef struct {
    Arena *arena;
    StringList flags;
    const char *triple;
    bool needs_cxx;
} HeaderSearch;

static const char *flag_value(StringList flags, const char *option) {
    const char *value = NULL;
    EACH (flag, flags) {
        value = starts_with(*flag, option) ? *flag + strlen(option) : value;
    }
    return value;
}

static void add_folder(HeaderSearch *search, const char *option, const char *folder) {
    PUSH(search->arena, search->flags, format(search->arena, "%s%s", option, folder));
}

/* Debian's name for the target, or NULL if it has no headers for it. */
static const char *multiarch_of(const char *triple) {
    if (!strstr(triple, "linux") || strstr(triple, "android") || strstr(triple, "ilp32") ||
        is_big_endian_triple(triple)) {
        return NULL;
    }
    if (arch_of_triple(triple) == arches[ARCH_AARCH64]) {
        return "aarch64-linux-gnu";
    }
    if (arch_of_triple(triple) != arches[ARCH_ARM32]) {
        return NULL;
    }
    return ends_with(triple, "hf") ? "arm-linux-gnueabihf" : "arm-linux-gnueabi";
}

/* The match with the highest version number, or NULL. */
static const char *newest(Arena *arena, const char *pattern) {
    glob_t found;
    const char *best = NULL;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            if (!best || strverscmp(found.gl_pathv[i], best) > 0) {
                best = copy_string(arena, found.gl_pathv[i]);
            }
        }
    }
    globfree(&found);
    return best;
}

/* Adds the libstdc++ below an include folder. Its target's part lies inside it, or else, as Debian
 * has it, in the folder of `multiarch`. */
static void add_libstdcxx(HeaderSearch *search, const char *include, const char *multiarch) {
    Arena *arena = search->arena;
    const char *header =
        search->needs_cxx ? newest(arena, format(arena, "%s/c++/[0-9]*/cstddef", include)) : NULL;
    if (!header) {
        return;
    }
    const char *library = path_directory(arena, header);
    const char *part = format(arena, "%s/%s/c++/%s", include, multiarch, path_base_name(library));
    if (!is_directory(part)) {
        const char *config = newest(arena, format(arena, "%s/*/bits/c++config.h", library));
        part = config ? path_directory(arena, path_directory(arena, config)) : NULL;
    }
    if (part) {
        add_folder(search, "-isystem", library);
        add_folder(search, "-isystem", part);
        add_folder(search, "-isystem", path_join(arena, library, "backward"));
        search->needs_cxx = false;
    }
}

static const char *host_multiarch(void) {
    return is_directory("/usr/include/" HOST_MULTIARCH) ? HOST_MULTIARCH : "aarch64-linux-gnu";
}

static void use_sysroot(HeaderSearch *search, const char *sysroot) {
    Arena *arena = search->arena;
    const char *multiarch = multiarch_of(search->triple);
    const char *libcxx = path_join(arena, sysroot, "usr/include/c++/v1");
    add_folder(search, "-isysroot", sysroot);
    if (search->needs_cxx && is_directory(libcxx)) {
        add_folder(search, "-isystem", libcxx);
        search->needs_cxx = false;
    }
    static const char *const includes[] = {"usr/include", "include", "../include"};
    for (size_t i = 0; i < COUNT_OF(includes); i++) {
        add_libstdcxx(search, path_join(arena, sysroot, includes[i]), multiarch ? multiarch : ".");
    }
    add_libstdcxx(search, "/usr/include", host_multiarch());
    PUSH(arena, search->flags, "-nostdinc++");
    /* A toolchain's own folder, such as /usr/aarch64-linux-gnu, has no usr/. */
    add_folder(search, "-idirafter", path_join(arena, sysroot, "include"));
}

static bool has_libc(Arena *arena, const char *include) {
    return is_regular_file(path_join(arena, include, "bits/wordsize.h"));
}

/* Gives other systems the macros that glibc and libstdc++ expect of Linux. */
static void suit_gnu_headers(HeaderSearch *search) {
    if (strstr(search->triple, "-apple-")) {
        PUSH(search->arena, search->flags, "-U__nonnull");
    }
    if (search->needs_cxx && !strstr(search->triple, "linux")) {
        PUSH(search->arena, search->flags, "-D_GNU_SOURCE");
        PUSH(search->arena, search->flags, "-D__GCC_ATOMIC_TEST_AND_SET_TRUEVAL=1");
    }
}

/* With no version in the triple, Clang assumes a system too old for thread-local storage. */
static void add_apple_version(HeaderSearch *search) {
    if (ends_with(search->triple, "-ios")) {
        bool is_64_bit = arch_of_triple(search->triple) == arches[ARCH_AARCH64];
        PUSH(search->arena, search->flags,
             is_64_bit ? "-mios-version-min=17" : "-mios-version-min=10");
    } else if (is_among(strrchr(search->triple, '-'), "-macos -macosx -darwin")) {
        PUSH(search->arena, search->flags, "-mmacos-version-min=14");
    }
}

static void use_installed(HeaderSearch *search, const Settings *settings, BufferList *buffers) {
    Arena *arena = search->arena;
    const char *multiarch = multiarch_of(search->triple);
    bool may_cross = multiarch && !settings->inputs.ignores_cross_headers;
    const char *cross = may_cross ? format(arena, "/usr/%s/include", multiarch) : NULL;
    const char *native = may_cross ? format(arena, "/usr/include/%s", multiarch) : NULL;
    PUSH(arena, search->flags, "-nostdlibinc");
    if (cross && has_libc(arena, cross)) {
        add_libstdcxx(search, cross, multiarch);
        add_folder(search, "-idirafter", cross);
    } else if (native && has_libc(arena, native)) {
        add_libstdcxx(search, "/usr/include", multiarch);
        add_folder(search, "-idirafter", native);
    } else {
        overlay_add(arena, search->triple, buffers);
        add_folder(search, "-idirafter", OVERLAY_FOLDER);
        suit_gnu_headers(search);
    }
    const char *host = host_multiarch();
    add_libstdcxx(search, "/usr/include", host);
    /* Other libraries' headers are mostly the same for every processor. */
    add_folder(search, "-idirafter", "/usr/local/include");
    add_folder(search, "-idirafter", path_join(arena, "/usr/include", host));
    add_folder(search, "-idirafter", "/usr/include");
}

/* Named early, one of these would put the host's C library ahead of the target's. */
static bool names_host_folder(const char *flag) {
    const char *folder = after_prefix(flag, starts_with(flag, "-I") ? "-I" : "-isystem");
    return folder && is_among(folder, "/usr/include /usr/include/ /usr/include/" HOST_MULTIARCH);
}

void system_headers_add(Arena *arena, const Settings *settings, Unit *unit, BufferList *buffers) {
    if (is_built_unit(unit)) {
        return;
    }
    /* A file with host code takes this machine's own headers, which Clang's driver finds. */
    if (language_of_flags(unit->flags)->usual_device) {
        return;
    }
    const char *triple = flag_value(unit->flags, "--target=");
    const Language *language = language_of_flags(unit->flags);
    HeaderSearch search = {.arena = arena,
                           .triple = triple ? triple : "aarch64-linux-gnu",
                           .needs_cxx = language && language->is_cxx &&
                                        !strings_contain(unit->flags, "-nostdinc++")};
    const char *sysroot = flag_value(unit->flags, "--sysroot=");
    bool is_trusted = sysroot && !equal(sysroot, "/") &&
                      (is_regular_file(path_join(arena, sysroot, "usr/include/stdint.h")) ||
                       is_regular_file(path_join(arena, sysroot, "include/stdint.h")));
    StringList last = {0};
    EACH (flag, unit->flags) {
        if (starts_with(*flag, "-idirafter")) {
            PUSH(arena, last, *flag);
        } else if (!names_host_folder(*flag)) {
            PUSH(arena, search.flags, *flag);
        }
    }
    BufferList copies = {0};
    EACH (buffer, *buffers) {
        PUSH(arena, copies, *buffer);
    }
    if (strstr(search.triple, "-apple-")) {
        add_apple_version(&search);
    } else {
        /* The search for GCC is half of a small file's system calls, and would put an installed
         * cross compiler's headers ahead of a sysroot's. */
        PUSH(arena, search.flags, "--gcc-toolchain=" OVERLAY_FOLDER);
    }
    if (strings_contain(last, OPENMP_FLAG)) {
        overlay_add_openmp(arena, &copies);
    }
    if (is_trusted) {
        use_sysroot(&search, sysroot);
    } else {
        /* A sysroot with no C library may still hold other headers. */
        if (sysroot && !equal(sysroot, "/")) {
            add_folder(&search, "-isystem", path_join(arena, sysroot, "usr/include"));
        }
        use_installed(&search, settings, &copies);
    }
    strings_append(arena, &search.flags, last);
    unit->flags = search.flags;
    *buffers = copies;
}
