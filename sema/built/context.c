#include "sema/built/context.h"

#include "sema/built/symbols.h"
#include "sema/built/universal.h"
#include "sema/disassembly/recovery.h"
#include "sema/disassembly/toolchain.h"
#include "sema/formats/formats.h"
#include "sema/lift/summarize.h"
#include "support/files.h"
#include "support/words.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LIBRARIES = 256, MOST_FOLDERS = 32 };

typedef struct {
    Arena *arena;
    const char *path;
    Bytes bytes;
    Image image;
} NeededLibrary;

bool is_of_toolchain(const char *name) {
    return is_among(
        name,
        "libc.so* libc_malloc_debug.* libm.so* ld-linux* libgcc_s* libstdc++* libc++* libSystem.*");
}

bool context_is_toolchain(const Image *image) {
    EACH (name, image->needed) {
        if (!is_of_toolchain(path_base_name(*name))) {
            return false;
        }
    }
    return image->needed.count;
}

/* NULL if it depends on anything else than where the file lies. */
static const char *expanded(Arena *arena, const char *origin, const char *path) {
    static const char *const marks[] = {"$ORIGIN", "${ORIGIN}", "@loader_path", "@executable_path"};
    for (size_t index = 0; index < COUNT_OF(marks); index++) {
        if (starts_with(path, marks[index])) {
            return format(arena, "%s%s", origin, path + strlen(marks[index]));
        }
    }
    return *path == '/' ? path : NULL;
}

/* Windows ignores the case of a name. */
static const char *in_lower_case(Arena *arena, const char *name) {
    char *copy = copy_string(arena, name);
    for (char *at = copy; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return copy;
}

static StringList places_for(Arena *arena, const Image *user, const char *path, const char *name) {
    const char *origin = path_directory(arena, path);
    const char *below = starts_with(name, "@rpath/") ? strchr(name, '/') + 1 : name;
    StringList places = {0};
    if (*below == '@' && expanded(arena, origin, below)) {
        PUSH(arena, places, expanded(arena, origin, below));
    }
    for (size_t index = 0; index < user->run_paths.count && index < MOST_FOLDERS; index++) {
        const char *folder = expanded(arena, origin, user->run_paths.items[index]);
        if (folder && !strchr("/@", *below)) {
            PUSH(arena, places, path_join(arena, folder, below));
        }
    }
    strings_add_once(arena, &places, path_join(arena, origin, path_base_name(name)));
    if (user->platform == PLATFORM_WINDOWS) {
        strings_add_once(arena, &places,
                         path_join(arena, origin, in_lower_case(arena, path_base_name(name))));
    }
    return places;
}

static Bytes slice_loaded(Arena *arena, Bytes file) {
    UniversalSlices slices = {0};
    if (is_universal(file) && universal_list(arena, file, &slices)) {
        EACH (slice, slices) {
            file = equal(slice->name, "arm64") ? slice->bytes : file;
        }
    }
    return file;
}

/* As a loader does, this passes over a file for another architecture. */
static bool find_library(const Container *container, const char *name, NeededLibrary *library) {
    const Image *user = &container->members.items[0]->image;
    StringList places = places_for(container->files->arena, user, container->path, name);
    EACH (place, places) {
        if (!mapped_files_open(container->files, *place, &library->bytes)) {
            continue;
        }
        library->path = *place;
        library->bytes = slice_loaded(library->arena, library->bytes);
        ImageFile file = {library->bytes, .wants_only_symbols = true};
        if (!image_read(library->arena, file, &library->image).kind &&
            library->image.arch == user->arch && !library->image.is_object) {
            return true;
        }
    }
    return false;
}

static bool is_export(const ImageSymbol *symbol) {
    return symbol->section && symbol->binding != STB_LOCAL && symbol->visibility != STV_HIDDEN;
}

/* Every library with outline atomics calls __getauxval for those. */
static bool may_ask_cpu(const NeededLibrary *library) {
    EACH (symbol, library->image.symbols) {
        if (!symbol->section && library_asks_cpu(symbol->name) &&
            !equal(symbol->name, "__getauxval")) {
            return true;
        }
    }
    return memmem(library->bytes.data, library->bytes.size, "/proc/", strlen("/proc/"));
}

/* Moves the names that the library defines from `open` to `taken`. */
static void take_exports(const NeededLibrary *library, Map *open, StringList *taken) {
    EACH (symbol, library->image.symbols) {
        const char **name = is_export(symbol) ? map_get(open, symbol->name) : NULL;
        if (name && *name) {
            PUSH(library->arena, *taken, *name);
            *name = NULL;
        }
    }
}

static Span locate(void *context, const Image *image, const ImageSection *section,
                   uint64_t address) {
    (void)image, (void)section, (void)address;
    return (Span){((NeededLibrary *)context)->path, 1, 1, 1, 1};
}

static const char *demangle(void *context, const char *symbol) {
    return symbol_demangled(((NeededLibrary *)context)->arena, symbol);
}

/* The library's symbols become private. Those that the user imports stay as weak aliases, which a
 * definition in another file of the run replaces. */
static void make_private(Arena *arena, SummaryList summaries, const char *path, StringList asked,
                         StringList *defined) {
    Arena scratch = {0};
    Map renamed = {0};
    EACH (summary, summaries) {
        StringList names = summary->aliases;
        PUSH(&scratch, names, summary->symbol);
        summary->symbol = format(arena, "%s in %s", summary->symbol, path_base_name(path));
        summary->aliases = (StringList){0};
        EACH (name, names) {
            map_put(&scratch, &renamed, *name, summary->symbol);
            if (summary->is_shared && strings_contain(asked, *name)) {
                PUSH(arena, summary->aliases, *name);
                PUSH(arena, *defined, *name);
            }
        }
        summary->name = copy_string(arena, summary->name);
        summary->is_weak = summary->aliases.count > 0;
        summary->is_shared = false;
    }
    EACH (summary, summaries) {
        EACH (reference, summary->references) {
            const char *symbol = map_get(&renamed, reference->symbol);
            reference->name = symbol ? copy_string(arena, reference_name(reference)) : NULL;
            reference->symbol = symbol ? symbol : reference->symbol;
        }
    }
    arena_close(&scratch);
}

static void read_tests(LibraryContext *context, NeededLibrary *library, StringList asked,
                       StringList *defined) {
    Arena *arena = context->user->arena;
    if (image_read(library->arena, (ImageFile){library->bytes}, &library->image).kind) {
        return;
    }
    image_recover(library->arena, context->user->decoder, &library->image);
    library->path = path_canonical(arena, "/", library->path);
    const Image *image = &library->image;
    MachineCode code = {
        arena,          context->user->decoder, {&image, 1},      .is_alone = true,
        .asked = asked, .context = library,     .locate = locate, .demangle = demangle};
    SummaryList summaries = {0};
    machine_summarize(&code, &summaries);
    size_t known = defined->count;
    make_private(arena, summaries, library->path, asked, defined);
    if (defined->count > known) {
        PUSH(arena, context->paths, library->path);
        EACH (summary, summaries) {
            PUSH(arena, context->summaries, *summary);
        }
    }
}

StringList context_read(LibraryContext *context, StringList wanted) {
    const Image *user = &context->container->members.items[0]->image;
    Arena scratch = {0};
    Map open = {0};
    EACH (symbol, user->symbols) {
        if (!symbol->section) {
            map_put(&scratch, &open, symbol->name,
                    arena_copy(&scratch, (const void *)&symbol->name, sizeof symbol->name));
        }
    }
    StringList defined = {0};
    for (size_t index = 0; index < user->needed.count && index < MOST_LIBRARIES; index++) {
        Arena own = {0};
        NeededLibrary library = {&own};
        StringList asked = {0};
        if (!is_of_toolchain(path_base_name(user->needed.items[index])) &&
            find_library(context->container, user->needed.items[index], &library)) {
            take_exports(&library, &open, &asked);
        }
        bool is_wanted = false;
        EACH (name, asked) {
            is_wanted = is_wanted || strings_contain(wanted, *name);
        }
        if (is_wanted && may_ask_cpu(&library)) {
            read_tests(context, &library, asked, &defined);
        }
        arena_close(&own);
    }
    arena_close(&scratch);
    return defined;
}

/* A library's initialisers run before its user's. */
void context_join(const LibraryContext *context, SummaryList *summaries) {
    unsigned last = 0;
    EACH (summary, context->summaries) {
        last = summary->start_order > last ? summary->start_order : last;
    }
    EACH (summary, *summaries) {
        summary->start_order += summary->start_order ? last : 0;
    }
    EACH (summary, context->summaries) {
        PUSH(context->user->arena, *summaries, *summary);
    }
}
