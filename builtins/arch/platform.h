/* The operating system that code is for, which decides how it may ask about the CPU. */
#ifndef NEONCHECK_BUILTINS_ARCH_PLATFORM_H
#define NEONCHECK_BUILTINS_ARCH_PLATFORM_H

#include "support/arena.h"

typedef enum {
    PLATFORM_UNKNOWN, /* or none at all */
    PLATFORM_LINUX,
    PLATFORM_ANDROID,
    PLATFORM_FREEBSD,
    PLATFORM_APPLE,
    PLATFORM_WINDOWS
} Platform;

/* The triple may be NULL. */
Platform platform_of_triple(const char *triple);
/* A triple without its architecture: "-apple-darwin". */
const char *platform_system(Platform platform);
/* A usual triple, for Linux, as it would be on the platform. */
const char *platform_triple(Arena *arena, Platform platform, const char *usual);
/* For people: "Windows". */
const char *platform_title(Platform platform);

#endif
