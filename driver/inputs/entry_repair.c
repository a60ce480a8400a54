#include "driver/inputs/entry_repair.h"

#include "driver/inputs/command_words.h"
#include "driver/inputs/msvc.h"
#include "driver/text/output.h"
#include "support/files.h"
#include "support/words.h"

#include <string.h>

static const char *text_at(const json_t *entry, const char *key) {
    return json_string_value(json_object_get(entry, key));
}

static bool drop_unknown_keys(json_t *entry) {
    size_t size = json_object_size(entry);
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(entry, next, key, value) {
        bool is_known = equal(key, "arguments") ? json_array_size(value) > 0
                                                : is_among(key, "file directory command output") &&
                                                      json_is_string(value);
        if (!is_known) {
            json_object_del(entry, key);
        }
    }
    return json_object_size(entry) != size;
}

static StringList words_of(Arena *arena, const json_t *entry, bool is_windows) {
    const json_t *arguments = json_object_get(entry, "arguments");
    if (!arguments) {
        return (is_windows ? windows_words : posix_words)(arena, text_at(entry, "command"));
    }
    StringList words = {0};
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        PUSH(arena, words, copy_string(arena, json_string_value(json_array_get(arguments, i))));
    }
    return words;
}

static bool set_words(json_t *entry, StringList words) {
    if (words.count) {
        json_object_set_new(entry, "arguments", json_texts(words));
    }
    return words.count > 0;
}

/* clang-cl also runs on other systems, under a POSIX shell; cl.exe is always given Windows' syntax.
 */
static bool is_from_windows(const json_t *entry) {
    if (is_drive_path(text_at(entry, "directory")) || is_drive_path(text_at(entry, "file"))) {
        return true;
    }
    Arena arena = {0};
    StringList words = words_of(&arena, entry, true);
    size_t at = 0;
    while (at < words.count && is_launcher(words.items[at])) {
        at++;
    }
    const char *compiler = at < words.count ? words.items[at] : "";
    bool is_windows =
        is_drive_path(compiler) || (takes_msvc_options(compiler) && !strstr(compiler, "clang-cl"));
    arena_close(&arena);
    return is_windows;
}

/* A response file has Windows' syntax too. One that cannot be read stays, and is reported later. */
static StringList expanded(Arena *arena, const char *directory, PathMapping place,
                           const char *word) {
    Buffer file;
    if (word[0] == '@') {
        const char *name = with_slashes(arena, relocated(arena, place, word + 1));
        const char *path = path_join(arena, directory, name);
        if (is_regular_file(path) && file_read(arena, path, &file) &&
            strlen(file.bytes) == file.size) {
            return windows_words(arena, file.bytes + byte_order_mark_size(file.bytes, file.size));
        }
    }
    StringList same = {0};
    PUSH(arena, same, word);
    return same;
}

static void bring_from_windows(Arena *arena, json_t *entry, const char *folder) {
    const char *directory = with_slashes(arena, text_at(entry, "directory"));
    const char *file = with_slashes(arena, text_at(entry, "file"));
    file =
        is_drive_path(file) || !is_drive_path(directory) ? file : path_join(arena, directory, file);
    PathMapping place = is_drive_path(file) ? relocation_of(arena, file, folder) : (PathMapping){0};
    directory = relocated(arena, place, directory);
    directory = is_drive_path(directory) ? folder : path_join(arena, folder, directory);
    StringList written = words_of(arena, entry, true);
    StringList words = {0};
    EACH (word, written) {
        StringList more = expanded(arena, directory, place, *word);
        EACH (each, more) {
            const char *moved = relocated(arena, place, *each);
            PUSH(arena, words, is_drive_path(moved) ? with_slashes(arena, moved) : moved);
        }
    }
    set_words(entry, words);
    json_object_set_new(entry, "directory", json_text(directory));
    json_object_set_new(entry, "file", json_text(relocated(arena, place, file)));
}

bool entry_repair(Arena *arena, json_t *entry, const char *folder) {
    bool is_changed = drop_unknown_keys(entry);
    const char *command = text_at(entry, "command");
    if (is_from_windows(entry)) {
        bring_from_windows(arena, entry, folder);
        is_changed = true;
    } else if (command && strpbrk(command, "\t\r\n")) { /* libclang splits only at spaces */
        is_changed |= set_words(entry, words_of(arena, entry, false));
    }
    const char *directory = text_at(entry, "directory");
    if (directory[0] != '/') {
        json_object_set_new(entry, "directory",
                            json_text(path_canonical(arena, folder, directory)));
        is_changed = true;
    }
    return is_changed;
}
