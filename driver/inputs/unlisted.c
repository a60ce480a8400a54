#include "driver/inputs/unlisted.h"

#include "driver/inputs/entries.h"
#include "driver/inputs/source_files.h"

#include <string.h>

static bool is_project_folder(Arena *arena, const char *folder) {
    static const char *const marks[] = {
        "CMakeLists.txt", "meson.build",     "Makefile",          "Makefile.am",
        "configure",      ".neoncheck.json", "compile_flags.txt", "compile_commands.json"};
    bool is_marked = is_directory(path_join(arena, folder, ".git"));
    for (size_t index = 0; !is_marked && index < COUNT_OF(marks); index++) {
        is_marked = is_regular_file(path_join(arena, folder, marks[index]));
    }
    return is_marked;
}

/* The deepest folder that holds the sources of the entries, or NULL. Those that a build folder
 * holds are generated, and those outside the project's root are another project's. */
static const char *folder_of_entries(const Planner *planner, bool is_within_root) {
    Arena *arena = planner->arena;
    const char *folder = NULL;
    EACH (entry, planner->database->entries) {
        bool counts = is_within_root
                          ? path_below(planner->settings->root, entry->file) != NULL
                          : !path_below(path_directory(arena, entry->database), entry->file);
        folder = counts && !folder ? entry->file : folder;
        while (counts && !path_below(folder, entry->file)) {
            folder = path_directory(arena, folder);
        }
    }
    return folder;
}

/* Arm's files may lie beside the folder of the others, as arm/ does beside src/. */
static const char *project_folder(const Planner *planner) {
    Arena *arena = planner->arena;
    const char *root = planner->settings->root;
    bool is_in_build = is_build_folder(arena, root);
    const char *folder = is_in_build ? NULL : folder_of_entries(planner, true);
    if (!folder) {
        folder = folder_of_entries(planner, false);
        folder = folder ? folder : folder_of_entries(planner, true);
        /* Sources from all over the disk have no folder that is worth a search. */
        return folder && is_project_folder(arena, folder) ? folder : NULL;
    }
    const char *top = folder;
    while (path_below(root, folder)) {
        folder = path_directory(arena, folder);
        top = is_project_folder(arena, folder) ? folder : top;
    }
    return top;
}

static bool has_arm_entry(const Database *database) {
    EACH (entry, database->entries) {
        const Arch *arch = entry_arch(entry);
        if (arch && arches_are_kin(arch, arches[ARCH_AARCH64])) {
            return true;
        }
    }
    return false;
}

static StringList parsing_flags(Planner *planner, const DatabaseEntry *entry) {
    const char *foreign = NULL;
    return entry_flags(planner, entry, &foreign).parsing;
}

static bool holds_arm_code(Planner *planner, const char *file, StringList flags) {
    return language_of_file(file)->is_assembly ? skim_is_arm_assembly(file)
                                               : skim_needs_arm(&planner->skimmer, file, flags) ||
                                                     skim_has_inline_arm_assembly(file);
}

/* A source that another includes is checked there. */
static StringList without_fragments(Planner *planner, StringList files, StringList flags) {
    Map included = {0};
    EACH (entry, planner->database->entries) {
        skim_included(&planner->skimmer, entry->file, parsing_flags(planner, entry), &included);
    }
    EACH (file, files) {
        skim_included(&planner->skimmer, *file, flags, &included);
    }
    StringList whole = {0};
    EACH (file, files) {
        if (!map_get(&included, *file)) {
            PUSH(planner->arena, whole, *file);
        }
    }
    return whole;
}

StringList unlisted_arm_sources(Planner *planner, const char *folder) {
    Arena *arena = planner->arena;
    const Database *database = planner->database;
    StringList files = {0};
    if (!planner->retargeted_from || !database->entries.count || has_arm_entry(database)) {
        return files;
    }
    folder = folder ? folder : project_folder(planner);
    if (!folder) {
        return files;
    }
    Map listed = {0};
    EACH (entry, database->entries) {
        map_put(arena, &listed, entry->file, entry);
    }
    StringList flags = parsing_flags(planner, database->entries.items);
    StringList sources = sources_below(arena, planner->settings, folder, &(UncheckedList){0});
    EACH (file, sources) {
        if (!map_get(&listed, *file) && !is_header(*file) &&
            holds_arm_code(planner, *file, flags)) {
            PUSH(arena, files, *file);
        }
    }
    return files.count ? without_fragments(planner, files, flags) : files;
}

static void add_word(Text *command, const char *word) {
    bool is_plain = true;
    for (const char *at = word; *at; at++) {
        is_plain &= is_word_byte(*at) || strchr("+,-./:=@", *at);
    }
    text_add(command, is_plain ? " " : " '");
    for (const char *at = word; *at; at++) {
        text_add_bytes(command, at, 1);
        text_add(command, *at == '\'' ? "\\''" : "");
    }
    text_add(command, is_plain ? "" : "'");
}

const char *unlisted_command(const Planner *planner) {
    Text command = {.arena = planner->arena};
    text_add(&command, "neoncheck --unlisted");
    const Inputs *typed = &planner->settings->given->inputs;
    EACH (folder, typed->build_directories) {
        add_word(&command, "-p");
        add_word(&command, *folder);
    }
    EACH (path, typed->paths) {
        add_word(&command, *path);
    }
    return text_string(&command);
}
