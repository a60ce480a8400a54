#include "driver/inputs/crossing.h"

#include "driver/inputs/entries.h"
#include "driver/text/output.h"
#include "support/words.h"

#include <ctype.h>
#include <string.h>

static ArchSet arches_in(Planner *planner, const char *database) {
    ArchSet *set = map_get(&planner->database_arches, database);
    if (!set) {
        set = NEW(planner->arena, ArchSet);
        map_put(planner->arena, &planner->database_arches, database, set);
        EACH (entry, planner->database->entries) {
            const Arch *arch = entry->database == database ? entry_arch(entry) : NULL;
            *set |= arch ? ARCH_BIT(arch->id) : 0;
        }
    }
    return *set;
}

/* A native build names its architecture only in some of its entries. */
static const Arch *arch_built_for(Planner *planner, const DatabaseEntry *entry) {
    const Arch *own = entry_arch(entry);
    for (ArchId id = 0; !own && id < ARCH_COUNT; id++) {
        /* An entry that names no architecture is the host's, never a DSP's or a GPU's. */
        bool may_be = arches_are_kin(arches[id], arches[0]);
        own = may_be && (arches_in(planner, entry->database) & ARCH_BIT(id)) ? arches[id] : NULL;
    }
    return own;
}

static bool is_served_elsewhere(Planner *planner, const DatabaseEntry *entry, const Arch *arch) {
    if (arches_in(planner, entry->database) & ARCH_BIT(arch->id)) {
        EACH (other, planner->database->entries) {
            if (equal(other->file, entry->file) && entry_arch(other) == arch) {
                return true;
            }
        }
        return false;
    }
    EACH (path, planner->database->paths) {
        if (arches_in(planner, *path) & ARCH_BIT(arch->id)) {
            return true;
        }
    }
    return false;
}

static const char *folder_shared(Arena *arena, const char *folder, const char *file) {
    while (!path_below(folder, file)) {
        folder = path_directory(arena, folder);
    }
    return folder;
}

/* What lies above the project, as in /home/arm64/codec, says nothing of one file. */
static const char *project_folder(Planner *planner, const DatabaseEntry *entry, const char *file) {
    Arena *arena = planner->arena;
    if (!planner->sources_folder) {
        const char *folder = path_directory(arena, file);
        EACH (other, planner->database->entries) {
            bool is_generated = path_below(path_directory(arena, other->database), other->file);
            folder = is_generated ? folder : folder_shared(arena, folder, other->file);
        }
        planner->sources_folder = folder;
    }
    const char *root = planner->settings->root;
    const char *sources =
        path_below(root, file) ? root : folder_shared(arena, planner->sources_folder, file);
    const char *with_build = folder_shared(arena, path_directory(arena, entry->database), file);
    return strlen(with_build) > strlen(sources) ? with_build : sources;
}

/* The words of "src/arm/64/idct_neon.c" include "arm64". */
static bool path_names(Arena *arena, const char *path, const Arch *arch) {
    char *lower = copy_string(arena, path);
    for (char *at = lower; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    StringList words = strings_split(arena, lower, "/_-. ");
    for (size_t index = 0; arch->path_words && index < words.count; index++) {
        const char *word = words.items[index];
        if (is_among(word, arch->path_words) ||
            (index > 0 &&
             is_among(format(arena, "%s%s", words.items[index - 1], word), arch->path_words))) {
            return true;
        }
    }
    return false;
}

/* Beside aarch64/, a folder named arm/ is for 32-bit Arm. */
static bool has_twin_folder(Arena *arena, const char *file, const Arch *own, const Arch *other) {
    const char *folder = path_directory(arena, file);
    if (!other->path_words ||
        !is_among(format(arena, "%s-", path_base_name(folder)), own->triples)) {
        return false;
    }
    StringList names = strings_split(arena, other->path_words, " ");
    EACH (name, names) {
        if (is_directory(path_join(arena, path_directory(arena, folder), *name))) {
            return true;
        }
    }
    return false;
}

static bool is_plainly_for(Planner *planner, const DatabaseEntry *entry, const char *file,
                           const Arch *own, const Arch *other) {
    Arena *arena = planner->arena;
    const char *path = path_below(project_folder(planner, entry, file), file);
    return !path_names(arena, path, other) &&
           (path_names(arena, path, own) ||
            (strchr(path, '/') && has_twin_folder(arena, file, own, other)));
}

static bool has_target_of(const Planner *planner, const Arch *arch) {
    EACH (named, planner->targets) {
        if (named->target->arch == arch) {
            return true;
        }
    }
    return false;
}

static const char *targets_of(const Planner *planner, const Arch *arch) {
    StringList names = {0};
    EACH (named, planner->targets) {
        if (named->target->arch == arch) {
            PUSH(planner->arena, names, named->name);
        }
    }
    return strings_join(planner->arena, names, ", ");
}

Fit entry_fit(Planner *planner, const DatabaseEntry *entry, const char *file,
              const NamedTarget *target) {
    const Arch *wanted = target->target->arch;
    const Arch *own = entry && entry->file ? arch_built_for(planner, entry) : wanted;
    if (own != wanted && is_served_elsewhere(planner, entry, wanted)) {
        return FIT_ELSEWHERE;
    }
    if (!own || own == wanted) {
        return FIT_OWN;
    }
    planner_notice(planner,
                   "%s was made for %s, so its files and generated headers may not suit %s; add a "
                   "database for %s with another -p",
                   display_path(planner->arena, entry->database), own->title,
                   targets_of(planner, wanted), wanted->title);
    /* Whoever names a file and only another architecture wants to port it. */
    if (planner->is_named && !has_target_of(planner, own)) {
        return FIT_OWN;
    }
    return is_plainly_for(planner, entry, file, own, wanted) ? FIT_NEVER : FIT_CROSSING;
}
