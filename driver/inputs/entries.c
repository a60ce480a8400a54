#include "driver/inputs/entries.h"

#include "driver/inputs/clang_config.h"
#include "driver/inputs/devices.h"
#include "driver/inputs/machine.h"
#include "driver/inputs/msvc.h"
#include "driver/inputs/source_files.h"
#include "support/words.h"

#include <string.h>

#if defined(__aarch64__) || defined(__arm__)
#define HOST_IS_ARM true
#else
#define HOST_IS_ARM false
#endif

enum { MOST_INCLUDERS_TRIED = 300 };

/* The sysroot that a cross compiler would find by itself, beside its own folder. */
static const char *compiler_sysroot(Arena *arena, const char *compiler, const char *triple) {
    const char *prefix = path_directory(arena, path_directory(arena, compiler));
    const char *places[] = {"sysroot", format(arena, "%s/libc", triple),
                            format(arena, "%s/sysroot", triple)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (is_directory(format(arena, "%s/%s/usr/include", prefix, places[i]))) {
            return path_join(arena, prefix, places[i]);
        }
    }
    return NULL;
}

/* What flags that show no sign of Arm were made for; NULL if that may be Arm after all. */
static const char *foreign_machine(const Planner *planner, const DatabaseEntry *entry,
                                   const MachineFlags *machine) {
    const char *named = machine->apple_arch ? machine->apple_arch : machine->triple;
    if (named && !is_among(named, "x86* i386* i486* i586* i686* amd64*")) {
        return named;
    }
    bool is_certain =
        named || machine->has_x86_flags || (machine->march && !equal(machine->march, "native"));
    bool is_likely =
        entry->file && !HOST_IS_ARM && !strings_contain(planner->native_databases, entry->database);
    return is_certain || is_likely ? "an x86 host" : NULL;
}

static Flags own_flags(Arena *arena, const DatabaseEntry *entry) {
    const char *compiler = entry->compiler ? entry->compiler : "";
    bool is_msvc =
        takes_msvc_options(compiler) || strings_contain(entry->arguments, "--driver-mode=cl");
    StringList words =
        is_msvc ? flags_from_msvc(arena, compiler, entry->arguments) : entry->arguments;
    words = clang_config_expand(arena, entry->directory, entry->compiler, words);
    Flags flags = flags_read(arena, words, entry->directory);
    flags.has_cxx_driver |= strstr(path_base_name(compiler), "++") != NULL;
    MachineFlags *machine = &flags.machine;
    machine->triple = machine->triple ? machine->triple : compiler_triple(arena, compiler);
    const Language *offloaded =
        entry->file ? offloaded_language(entry->file, compiler, &flags) : NULL;
    if (offloaded) {
        flags_turn_to_device(&flags, offloaded);
    }
    return flags;
}

const Arch *entry_arch(const DatabaseEntry *entry) {
    Arena arena = {0};
    Flags flags = own_flags(&arena, entry);
    const Arch *arch = machine_arch(&flags.machine);
    arena_close(&arena);
    return arch;
}

Flags entry_flags(const Planner *planner, const DatabaseEntry *entry, const char **foreign) {
    Arena *arena = planner->arena;
    const char *compiler = entry->compiler ? entry->compiler : "";
    Flags flags = own_flags(arena, entry);
    MachineFlags *machine = &flags.machine;
    Flags defaults = planner->configured;
    defaults.language = NULL;
    const Arch *arch = machine_arch(machine);
    *foreign = arch ? NULL : foreign_machine(planner, entry, machine);
    if (arch) {
        defaults.machine = (MachineFlags){0};
        if (machine->triple && !flags.sysroot && compiler[0] == '/') {
            flags.sysroot = compiler_sysroot(arena, compiler, machine->triple);
        }
    } else if (*foreign) {
        *machine = (MachineFlags){0};
        flags.sysroot = NULL;
    }
    return flags_joined(arena, &defaults, &flags);
}

static size_t common_size(const char *left, const char *right) {
    size_t size = 0;
    while (left[size] && left[size] == right[size]) {
        size++;
    }
    return size;
}

/* In order of weight: the same name but for its extension, shared folders, language, name. */
static size_t nearness(const char *source, const char *file, bool is_cxx) {
    size_t folders = 0;
    for (size_t i = common_size(source, file); i > 0; i--) {
        folders += file[i - 1] == '/';
    }
    const char *name = path_base_name(file);
    const char *source_name = path_base_name(source);
    size_t letters = common_size(name, source_name);
    bool is_twin = letters > strcspn(name, ".");
    bool has_language = is_cxx_file(source) == is_cxx;
    return (size_t)is_twin << 24 | folders << 10 | (size_t)has_language << 9 | letters;
}

typedef struct {
    const DatabaseEntry *entry;
    size_t nearness;
} NearEntry;

static int compare_candidates(const void *left_item, const void *right_item) {
    const NearEntry *left = left_item;
    const NearEntry *right = right_item;
    if (left->nearness != right->nearness) {
        return left->nearness > right->nearness ? -1 : 1;
    }
    return left->entry < right->entry ? -1 : left->entry > right->entry;
}

static bool entry_includes(Planner *planner, const DatabaseEntry *entry, const char *file) {
    Map *included = map_get_bytes(&planner->included, &entry, sizeof entry);
    if (!included) {
        included = NEW(planner->arena, Map);
        map_put_bytes(planner->arena, &planner->included, &entry, sizeof entry, included);
        const char *foreign = NULL;
        skim_included(&planner->skimmer, entry->file, entry_flags(planner, entry, &foreign).parsing,
                      included);
    }
    return map_get(included, file);
}

/* C and C++ lend to each other. A file in another language borrows only from its like. */
static bool can_lend(Planner *planner, const DatabaseEntry *entry, const char *file) {
    const Language *language = language_of_file(entry->file);
    if (language && language->arch && is_header(file)) {
        return entry_includes(planner, entry, file);
    }
    return language && language->is_checked &&
           (language->id <= LANGUAGE_CXX_HEADER || language == language_of_file(file) ||
            (language->needs_sdk && is_header(file)));
}

EntryRefs entries_nearest(Planner *planner, const char *file) {
    bool is_cxx = is_cxx_file(file);
    Arena scratch = {0};
    LIST(NearEntry) candidates = {0};
    EACH (entry, planner->database->entries) {
        if (can_lend(planner, entry, file)) {
            PUSH(&scratch, candidates, (NearEntry){entry, nearness(entry->file, file, is_cxx)});
        }
    }
    SORT(candidates, compare_candidates);
    EntryRefs best = {0};
    StringList served = {0};
    size_t most = is_header(file) ? MOST_INCLUDERS_TRIED * planner->database->paths.count : 0;
    for (size_t i = 0; i < candidates.count && i < most; i++) {
        const DatabaseEntry *entry = candidates.items[i].entry;
        if (!strings_contain(served, entry->database) && entry_includes(planner, entry, file)) {
            PUSH(planner->arena, best, entry);
            PUSH(&scratch, served, entry->database);
        }
    }
    if (candidates.count && !best.count) {
        PUSH(planner->arena, best, candidates.items[0].entry);
    }
    arena_close(&scratch);
    return best;
}

StringList entries_reaching(Arena *arena, const Settings *settings, const Database *database,
                            StringList files) {
    Plan plan;
    Planner planner = {.arena = arena, .settings = settings, .database = database, .plan = &plan};
    const char *error = NULL;
    StringList reaching = {0};
    bool is_open = planner_open(&planner, &error);
    EACH (entry, database->entries) {
        bool reaches = !is_open;
        EACH (file, files) {
            reaches =
                reaches || equal(entry->file, *file) || entry_includes(&planner, entry, *file);
        }
        if (reaches) {
            PUSH(arena, reaching, entry->file);
        }
    }
    planner_close(&planner);
    return reaching;
}
