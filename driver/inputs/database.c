/* libclang splits the commands and reads response files. It gives no cause for a failure, and
 * takes a truncated file for an empty one, so jansson checks the file first. */
#include "driver/inputs/database.h"

#include "driver/inputs/command_words.h"
#include "driver/inputs/entry_repair.h"
#include "driver/inputs/source_files.h"
#include "driver/text/output.h"
#include "support/words.h"

#include <clang-c/CXCompilationDatabase.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMANDS_NAME "compile_commands.json"
#define FLAGS_NAME "compile_flags.txt"

static const char *taken(Arena *arena, CXString string) {
    const char *copy = copy_string(arena, clang_getCString(string));
    clang_disposeString(string);
    return copy;
}

static DatabaseEntry entry_of(Arena *arena, CXCompileCommand command) {
    DatabaseEntry entry = {.directory = taken(arena, clang_CompileCommand_getDirectory(command))};
    entry.file = path_canonical(arena, entry.directory,
                                taken(arena, clang_CompileCommand_getFilename(command)));
    for (unsigned i = 0; i < clang_CompileCommand_getNumArgs(command); i++) {
        const char *word = taken(arena, clang_CompileCommand_getArg(command, i));
        if (entry.compiler || word[0] == '-') {
            PUSH(arena, entry.arguments, word);
        } else if (!is_launcher(word)) {
            entry.compiler = word;
        }
    }
    return entry;
}

/* Apple's Clang compiles a file once for each -arch. */
static void add_slices(Arena *arena, DatabaseEntry entry, DatabaseEntryList *entries) {
    StringList names = {0};
    StringList common = {0};
    for (size_t i = 0; i < entry.arguments.count; i++) {
        const char *word = entry.arguments.items[i];
        if (!equal(word, "-arch") || i + 1 == entry.arguments.count) {
            PUSH(arena, common, word);
        } else if (arch_of_triple(entry.arguments.items[++i])) {
            strings_add_once(arena, &names, entry.arguments.items[i]);
        }
    }
    if (names.count == 0) {
        PUSH(arena, *entries, entry);
    }
    EACH (name, names) {
        entry.arguments = (StringList){0};
        PUSH(arena, entry.arguments, "-arch");
        PUSH(arena, entry.arguments, *name);
        strings_append(arena, &entry.arguments, common);
        PUSH(arena, *entries, entry);
    }
}

/* libclang prints its complaints, so standard error is shut meanwhile. */
static bool read_folder(Arena *arena, const char *folder, DatabaseEntryList *entries) {
    int saved = dup(STDERR_FILENO);
    int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (saved >= 0 && sink >= 0) {
        dup2(sink, STDERR_FILENO);
    }
    CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(folder, NULL);
    CXCompileCommands commands = clang_CompilationDatabase_getAllCompileCommands(database);
    for (unsigned i = 0; i < clang_CompileCommands_getSize(commands); i++) {
        add_slices(arena, entry_of(arena, clang_CompileCommands_getCommand(commands, i)), entries);
    }
    clang_CompileCommands_dispose(commands);
    clang_CompilationDatabase_dispose(database);
    if (saved >= 0) {
        dup2(saved, STDERR_FILENO);
        close(saved);
    }
    if (sink >= 0) {
        close(sink);
    }
    return entries->count > 0;
}

/* libclang reads only a file of the usual name, and prefers a flags file beside it. */
static const char *read_copy(Arena *arena, const char *text, DatabaseEntryList *entries) {
    const char *scratch = getenv("TMPDIR");
    char *folder = format(arena, "%s/neoncheck-XXXXXX", scratch && *scratch ? scratch : "/tmp");
    bool has_folder = mkdtemp(folder);
    const char *copy = path_join(arena, folder, COMMANDS_NAME);
    const char *problem = NULL;
    if (!has_folder || !file_replace(copy, text, strlen(text))) {
        problem = format(arena, "cannot write %s: %s", copy, strerror(errno));
    } else if (!read_folder(arena, folder, entries)) {
        problem = "libclang cannot read it";
    }
    if (has_folder) {
        unlink(copy);
        rmdir(folder);
    }
    return problem;
}

static const char *dumped(Arena *arena, const json_t *value) {
    size_t size = json_dumpb(value, NULL, 0, 0);
    char *text = arena_alloc(arena, size + 1);
    json_dumpb(value, text, size, 0);
    return text;
}

static const char *entry_defect(const json_t *entry) {
    if (!json_is_object(entry)) {
        return "is not an object";
    }
    if (!json_string_length(json_object_get(entry, "file"))) {
        return "needs a \"file\" string";
    }
    if (!json_is_string(json_object_get(entry, "directory"))) {
        return "needs a \"directory\" string";
    }
    const json_t *arguments = json_object_get(entry, "arguments");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        if (!json_is_string(json_array_get(arguments, i))) {
            return "has something other than a string in \"arguments\"";
        }
    }
    if (!json_array_size(arguments) && !json_string_length(json_object_get(entry, "command"))) {
        return "needs a \"command\" string or an \"arguments\" array";
    }
    return NULL;
}

static const char *read_entries(Arena *arena, const char *text, json_t *root, Database *database) {
    if (!json_is_array(root)) {
        return "a compile database is an array of entries";
    }
    const char *folder = path_directory(arena, database->path);
    bool is_mended = false;
    for (size_t i = 0; i < json_array_size(root); i++) {
        const char *defect = entry_defect(json_array_get(root, i));
        if (defect) {
            return format(arena, "entry %zu %s", i + 1, defect);
        }
        is_mended |= entry_repair(arena, json_array_get(root, i), folder);
    }
    bool is_usual = !is_mended && equal(path_base_name(database->path), COMMANDS_NAME);
    if (json_array_size(root) == 0 ||
        (is_usual && read_folder(arena, folder, &database->entries))) {
        return NULL;
    }
    return read_copy(arena, is_mended ? dumped(arena, root) : text, &database->entries);
}

static const char *read_commands(Arena *arena, const char *text, Database *database) {
    json_error_t failure;
    json_t *root = json_loads(valid_utf8(arena, text), JSON_DECODE_ANY, &failure);
    const char *problem =
        root ? read_entries(arena, text, root, database)
             : format(arena, "line %d is not valid JSON: %s", failure.line, failure.text);
    json_decref(root);
    return problem;
}

static const char *read_flags(Arena *arena, const char *text, Database *database) {
    DatabaseEntry *entry = NEW(arena, DatabaseEntry);
    entry->directory = path_directory(arena, database->path);
    StringList lines = strings_split(arena, text, "\r\n");
    EACH (line, lines) {
        char *flag = copy_string(arena, *line + strspn(*line, " \t"));
        for (size_t size = strlen(flag); size > 0 && strchr(" \t", flag[size - 1]); size--) {
            flag[size - 1] = '\0';
        }
        PUSH(arena, entry->arguments, flag);
    }
    database->fixed = entry;
    const char *problem = NULL;
    response_files_expand(arena, entry->directory, &entry->arguments, &problem);
    return problem;
}

static bool database_read(Arena *arena, const char *path, Database *database, const char **error) {
    /* A link keeps its own place: relative paths in it mean the folder that the user sees. */
    const char *folder = path_canonical(arena, ".", path_directory(arena, path));
    *database = (Database){.path = path_join(arena, folder, path_base_name(path))};
    Buffer file;
    const char *problem = NULL;
    if (!file_read(arena, path, &file)) {
        problem = strerror(errno);
    } else if (strlen(file.bytes) < file.size) {
        problem = text_defect(arena, file.bytes, file.size);
        problem = problem ? problem : "it holds a zero byte";
    } else {
        const char *text = file.bytes + byte_order_mark_size(file.bytes, file.size);
        problem = (ends_with(path, ".txt") ? read_flags : read_commands)(arena, text, database);
    }
    PUSH(arena, database->paths, database->path);
    EACH (entry, database->entries) {
        entry->database = database->path;
    }
    if (problem) {
        *error = format(arena, "%s: %s", display_path(arena, database->path), problem);
    }
    return !problem;
}

static const char *first_present(Arena *arena, const char *folder, const char *names) {
    StringList candidates = strings_split(arena, names, " ");
    EACH (name, candidates) {
        const char *path = path_join(arena, folder, *name);
        if (access(path, F_OK) == 0) {
            return path;
        }
    }
    return NULL;
}

static const char usual_names[] = COMMANDS_NAME " build/" COMMANDS_NAME " " FLAGS_NAME;

static bool read_given(Arena *arena, const char *given, Database *database, const char **error) {
    const char *path = is_directory(given) ? first_present(arena, given, usual_names) : given;
    if (!path) {
        *error = format(arena,
                        "%s has no " COMMANDS_NAME "; CMake writes one with "
                        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and bear does for other builds",
                        given);
    }
    return path && database_read(arena, path, database, error);
}

static bool add_given(Arena *arena, const char *given, Database *all, const char **error) {
    Database one;
    if (!read_given(arena, given, &one, error)) {
        return false;
    }
    if (!one.entries.count) {
        *error = format(arena, "%s lists no file, so it cannot be one of several databases",
                        display_path(arena, one.path));
        return false;
    }
    if (!strings_contain(all->paths, one.path)) {
        PUSH(arena, all->paths, one.path);
        EACH (entry, one.entries) {
            PUSH(arena, all->entries, *entry);
        }
    }
    all->path = all->paths.items[0];
    return true;
}

const Database *inputs_database(Arena *arena, const Settings *settings, const char *folder,
                                const char **error) {
    StringList given = settings->inputs.build_directories;
    Database *database = NEW(arena, Database);
    if (given.count == 1) {
        return read_given(arena, given.items[0], database, error) ? database : NULL;
    }
    EACH (each, given) {
        if (!add_given(arena, *each, database, error)) {
            return NULL;
        }
    }
    if (given.count || settings->inputs.has_flags) {
        return database;
    }
    const char *path = first_present(arena, folder, usual_names);
    path = path ? path : first_present(arena, settings->root, usual_names);
    return !path || database_read(arena, path, database, error) ? database : NULL;
}

bool database_above(Arena *arena, const char *file, Database *database, const char **error) {
    *database = (Database){0};
    for (const char *folder = file; folder[0] == '/' && folder[1];) {
        folder = path_directory(arena, folder);
        const char *path = path_join(arena, folder, FLAGS_NAME);
        if (is_regular_file(path)) {
            return database_read(arena, path, database, error);
        }
    }
    return true;
}

bool response_files_expand(Arena *arena, const char *directory, StringList *arguments,
                           const char **error) {
    StringList command = {0};
    PUSH(arena, command, "cc");
    bool has_response_file = false;
    EACH (argument, *arguments) {
        has_response_file |= **argument == '@';
        PUSH(arena, command, *argument);
    }
    if (!has_response_file) {
        return true;
    }
    json_t *root = json_pack("[{s:o,s:s,s:o}]", "directory", json_text(directory), "file", "any.c",
                             "arguments", json_texts(command));
    DatabaseEntryList entries = {0};
    const char *problem = read_copy(arena, dumped(arena, root), &entries);
    json_decref(root);
    if (problem) {
        *error = format(arena, "cannot read response files: %s", problem);
    } else if (entries.count) {
        *arguments = entries.items[0].arguments;
    }
    return !problem;
}
