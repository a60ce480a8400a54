#include "builtins/arch/platform.h"

#include "support/list.h"
#include "support/text.h"

#include <string.h>

static const struct {
    const char *system, *title;
} platforms[] = {
    [PLATFORM_UNKNOWN] = {"-none-elf", "this system"},
    [PLATFORM_LINUX] = {"-linux-gnu", "Linux"},
    [PLATFORM_ANDROID] = {"-linux-android", "Android"},
    [PLATFORM_FREEBSD] = {"-unknown-freebsd", "FreeBSD"},
    [PLATFORM_APPLE] = {"-apple-darwin", "Apple's systems"},
    [PLATFORM_WINDOWS] = {"-pc-windows-msvc", "Windows"},
};

Platform platform_of_triple(const char *triple) {
    static const struct {
        const char *word;
        Platform platform;
    } words[] = {{"-android", PLATFORM_ANDROID}, {"-linux", PLATFORM_LINUX},
                 {"-freebsd", PLATFORM_FREEBSD}, {"-apple", PLATFORM_APPLE},
                 {"-darwin", PLATFORM_APPLE},    {"-macos", PLATFORM_APPLE},
                 {"-ios", PLATFORM_APPLE},       {"-windows", PLATFORM_WINDOWS},
                 {"-mingw", PLATFORM_WINDOWS},   {"-win32", PLATFORM_WINDOWS}};
    for (size_t index = 0; triple && index < COUNT_OF(words); index++) {
        if (strstr(triple, words[index].word)) {
            return words[index].platform;
        }
    }
    return PLATFORM_UNKNOWN;
}

const char *platform_system(Platform platform) {
    return platforms[platform].system;
}

const char *platform_triple(Arena *arena, Platform platform, const char *usual) {
    return platform <= PLATFORM_LINUX ? usual
                                      : format(arena, "%.*s%s", (int)strcspn(usual, "-"), usual,
                                               platform_system(platform));
}

const char *platform_title(Platform platform) {
    return platforms[platform].title;
}
