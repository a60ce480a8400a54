#include "driver/inputs/built_files.h"

#include "driver/inputs/source_files.h"
#include "driver/text/output.h"
#include "sema/built/built.h"
#include "sema/built/formats.h"
#include "support/words.h"

#include <fts.h>
#include <string.h>

static void add_unit(Planner *planner, const char *file, const char *folder) {
    if (map_get(&planner->seen_units, file)) {
        return;
    }
    map_put(planner->arena, &planner->seen_units, file, file);
    Unit unit = {file, folder};
    PUSH(planner->arena, unit.flags, BUILT_FLAG);
    if (folder) {
        PUSH(planner->arena, unit.flags, FOUND_FLAG);
    }
    PUSH(planner->arena, planner->plan->units, unit);
}

void plan_built_file(Planner *planner, const char *file) {
    add_unit(planner, file, NULL);
}

/* The headers in one of Apple's bundles need its SDK. */
static bool is_bundle(const char *folder) {
    const char *extension = strrchr(path_base_name(folder), '.');
    return extension &&
           is_among(extension, ".framework .xcframework .app .appex .bundle .xcarchive");
}

/* Among sources, only a name makes a file worth opening, and build folders are passed over. */
static StringList built_files_below(Planner *planner, const char *folder, bool has_sources) {
    Arena *arena = planner->arena;
    StringList files = {0};
    char *roots[] = {copy_string(arena, folder), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *path = entry->fts_path;
        bool is_hidden = entry->fts_name[0] == '.' &&
                         (has_sources || !is_among(entry->fts_name, ".libs .dylibs"));
        if (entry->fts_level > 0 &&
            (is_hidden || is_excluded(planner->settings, path) ||
             (has_sources && entry->fts_info == FTS_D && is_build_folder(arena, path)))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F && !language_of_file(path) &&
                   (is_named_as_built(path) ? file_looks_built(path) || is_package_file(path)
                                            : !has_sources && file_looks_built(path))) {
            PUSH(arena, files, copy_string(arena, path));
        }
    }
    if (walk) {
        fts_close(walk);
    }
    strings_sort(&files);
    return files;
}

bool plan_built_files_below(Planner *planner, const char *folder) {
    Arena *arena = planner->arena;
    StringList sources = is_bundle(folder)
                             ? (StringList){0}
                             : sources_below(arena, planner->settings, folder, &(UncheckedList){0});
    bool has_sources = false;
    EACH (source, sources) {
        has_sources |= !is_header(*source);
    }
    EACH (entry, planner->database->entries) {
        has_sources = has_sources || path_below(folder, entry->file);
    }
    StringList files = built_files_below(planner, folder, has_sources);
    if (files.count && has_sources) {
        planner_notice(planner, "built files among sources are checked only if they are named: %s",
                       files_in_brief(arena, files));
    }
    if (!files.count || has_sources) {
        return true;
    }
    EACH (file, files) {
        add_unit(planner, *file, folder);
    }
    return sources.count > 0;
}
