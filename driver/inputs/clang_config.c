/* This follows "Configuration files" in the Clang Compiler User's Manual. */
#include "driver/inputs/clang_config.h"

#include "driver/inputs/command_words.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

enum { MOST_FILES = 64 }; /* more means that they include each other */

typedef struct {
    Arena *arena;
    StringList folders; /* where a name without a slash is sought */
    StringList options;
    unsigned files;
} ClangConfigReader;

static const char *locate(const ClangConfigReader *reader, const char *directory,
                          const char *name) {
    if (strchr(name, '/')) {
        return path_join(reader->arena, directory, name);
    }
    EACH (folder, reader->folders) {
        const char *path = path_join(reader->arena, *folder, name);
        if (is_regular_file(path)) {
            return path;
        }
    }
    return NULL;
}

static const char *without_comments(Arena *arena, const char *text) {
    Text kept = {.arena = arena};
    StringList lines = strings_split(arena, text, "\r\n");
    EACH (line, lines) {
        if ((*line)[strspn(*line, " \t")] != '#') {
            text_printf(&kept, "%s\n", *line);
        }
    }
    return text_string(&kept);
}

static const char *with_folder(Arena *arena, const char *word, const char *folder) {
    static const char mark[] = "<CFGDIR>";
    Text text = {.arena = arena};
    for (const char *at; (at = strstr(word, mark)); word = at + strlen(mark)) {
        text_printf(&text, "%.*s%s", (int)(at - word), word, folder);
    }
    text_add(&text, word);
    return text_string(&text);
}

/* `path` is NULL if the name was not found. */
static void read_file(ClangConfigReader *reader, const char *name, const char *path) {
    Arena *arena = reader->arena;
    Buffer file;
    if (!path || ++reader->files > MOST_FILES || !is_regular_file(path) ||
        !file_read(arena, path, &file)) {
        PUSH(arena, reader->options, format(arena, "@%s", name));
        return;
    }
    const char *folder = path_directory(arena, path);
    const char *text = file.bytes + byte_order_mark_size(file.bytes, file.size);
    StringList words = posix_words(arena, without_comments(arena, text));
    EACH (written, words) {
        const char *word = with_folder(arena, *written, folder);
        const char *nested = after_prefix(word, "--config=");
        if (nested) {
            read_file(reader, nested, locate(reader, folder, nested));
        } else if (word[0] == '@') {
            read_file(reader, word + 1, path_join(arena, folder, word + 1));
        } else if (word[0] != '$') { /* those are for the linker */
            PUSH(arena, reader->options, word);
        }
    }
}

static bool read_if_present(ClangConfigReader *reader, const char *name) {
    const char *path = strchr(name, '/') ? NULL : locate(reader, "/", name);
    if (path) {
        read_file(reader, name, path);
    }
    return path != NULL;
}

static void read_defaults(ClangConfigReader *reader, const char *compiler, StringList arguments) {
    Arena *arena = reader->arena;
    const char *name = path_base_name(compiler);
    const char *clang = strstr(name, "clang");
    if (!clang || strings_contain(arguments, "--no-default-config")) {
        return;
    }
    const char *driver = starts_with(clang, "clang++") ? "clang++" : "clang";
    const char *triple = clang > name ? copy_bytes(arena, name, (size_t)(clang - name - 1)) : NULL;
    EACH (word, arguments) {
        if (starts_with(*word, "--target=")) {
            triple = *word + strlen("--target=");
        } else if (word > arguments.items && equal(word[-1], "-target")) {
            triple = *word;
        }
    }
    if (triple && read_if_present(reader, format(arena, "%s-%s.cfg", triple, driver))) {
        return;
    }
    read_if_present(reader, format(arena, "%s.cfg", driver));
    if (triple) {
        read_if_present(reader, format(arena, "%s.cfg", triple));
    }
}

StringList clang_config_expand(Arena *arena, const char *directory, const char *compiler,
                               StringList arguments) {
    static const char *const folder_options[] = {"--config-user-dir=", "--config-system-dir="};
    ClangConfigReader reader = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(folder_options); i++) {
        EACH (word, arguments) {
            const char *folder = after_prefix(*word, folder_options[i]);
            if (folder) {
                PUSH(arena, reader.folders, path_join(arena, directory, folder));
            }
        }
    }
    if (compiler && strchr(compiler, '/') && strstr(path_base_name(compiler), "clang")) {
        PUSH(arena, reader.folders,
             path_directory(arena, path_canonical(arena, directory, compiler)));
    }
    if (compiler && reader.folders.count) {
        read_defaults(&reader, compiler, arguments);
    }
    StringList others = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        const char *name = equal(word, "--config") && i + 1 < arguments.count
                               ? arguments.items[++i]
                               : after_prefix(word, "--config=");
        if (name) {
            read_file(&reader, name, locate(&reader, directory, name));
        } else {
            PUSH(arena, others, word);
        }
    }
    strings_append(arena, &reader.options, others);
    return reader.options;
}
