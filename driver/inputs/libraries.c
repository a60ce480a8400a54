#include "driver/inputs/libraries.h"

#include "support/text.h"

#include <string.h>

const char *entry_output(const DatabaseEntry *entry) {
    StringList arguments = entry->arguments;
    for (size_t index = 0; index + 1 < arguments.count; index++) {
        if (equal(arguments.items[index], "-o")) {
            return arguments.items[index + 1];
        }
    }
    return NULL;
}

/* CMake defines TARGET_EXPORTS for a shared library or a module. */
static bool is_linked_cmake_target(Arena *arena, const DatabaseEntry *entry, const char *folder) {
    char *name = copy_bytes(arena, folder, strlen(folder) - strlen(".dir"));
    for (char *at = name; *at; at++) {
        *at = (char)(is_word_byte(*at) ? *at : '_');
    }
    return strings_contain(entry->arguments, format(arena, "-D%s_EXPORTS", name));
}

/* Meson names the folder after the file that it links. */
static bool is_linked_meson_target(const char *folder) {
    return ends_with(folder, ".p") && !ends_with(folder, ".a.p") && !ends_with(folder, ".lib.p");
}

const char *entry_library(Arena *arena, const DatabaseEntry *entry) {
    const char *output = entry_output(entry);
    if (!output) {
        return NULL;
    }
    Arena scratch = {0};
    StringList parts = strings_split(&scratch, output, "/\\");
    const char *library = NULL;
    for (size_t index = 0; !library && index + 1 < parts.count; index++) {
        const char *part = parts.items[index];
        bool is_cmake =
            index && equal(parts.items[index - 1], "CMakeFiles") && ends_with(part, ".dir");
        if (is_cmake ? is_linked_cmake_target(&scratch, entry, part)
                     : index + 2 == parts.count && is_linked_meson_target(part)) {
            library = path_join(arena, entry->directory,
                                strings_join(&scratch, (StringList){parts.items, index + 1}, "/"));
        }
    }
    arena_close(&scratch);
    return library;
}
