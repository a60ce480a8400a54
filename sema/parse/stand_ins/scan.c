#include "sema/parse/stand_ins/scan.h"

#include "support/text.h"

#include <string.h>

#define LIBC_SETTINGS "_GNU_SOURCE _DEFAULT_SOURCE _POSIX_C_SOURCE _XOPEN_SOURCE _FILE_OFFSET_BITS"

typedef struct {
    Scanner *scanner;
    Arena *arena;
    BufferList buffers;
    StringList folders;
    Selection *selection;
} Scan;

bool names_intrinsic(const Target *target, Lexer text) {
    FamilySet serving = families_serving(target);
    for (Token token; (token = lexer_next(&text)).kind;) {
        if (intrinsic_among(serving, token.start, token.size)) {
            return true;
        }
    }
    return false;
}

static bool *mark_of(const Selection *selection, const Intrinsic *intrinsic) {
    const Family *family = intrinsic->header->family;
    return &selection->has[family->id][intrinsic - family->catalog->items];
}

bool selection_has(const Selection *selection, const Intrinsic *first_definition) {
    return selection->is_everything || *mark_of(selection, first_definition);
}

void selection_add(Selection *selection, const Intrinsic *first_definition) {
    *mark_of(selection, first_definition) = true;
    selection->is_used[first_definition->header->family->id] = true;
}

static bool is_name_piece(FamilySet searched, Token token) {
    EACH_FAMILY(family, NULL) {
        if (token.kind == TOKEN_WORD && (searched >> family->id & 1) && family->catalog &&
            family->is_name_piece(token.start, token.size)) {
            return true;
        }
    }
    return false;
}

static void add_namesakes(Arena *arena, ScannedFile *file, const Intrinsic *intrinsic) {
    FamilySet left = file->searched;
    while (intrinsic) {
        PUSH(arena, file->intrinsics, intrinsic);
        left &= ~(1U << intrinsic->header->family->id);
        intrinsic = intrinsic_among(left, intrinsic->name, strlen(intrinsic->name));
    }
}

/* Start from {arena}. */
typedef struct {
    Arena *arena;
    Map sizes;    /* of the file's own macros, once expanded */
    size_t *open; /* that of the macro being defined */
} TokenCounter;

/* A few lines of nested macros may declare thousands of functions. */
static void count_token(TokenCounter *counter, Token previous, Token token, ScannedFile *file) {
    enum { LARGEST_EXPANSION = 100000 };
    counter->open = token.opens_line ? NULL : counter->open;
    size_t *count = counter->open ? counter->open : &file->tokens;
    bool may_be_macro = token.kind == TOKEN_WORD;
    if (may_be_macro && token_is(previous, "define")) {
        counter->open = NEW(counter->arena, size_t);
        map_put_bytes(counter->arena, &counter->sizes, token.start, token.size, counter->open);
        return;
    }
    const size_t *size =
        may_be_macro ? map_get_bytes(&counter->sizes, token.start, token.size) : NULL;
    *count += !size ? 1 : *size < LARGEST_EXPANSION ? *size : LARGEST_EXPANSION;
}

static void scan_text(Arena *arena, Lexer lexer, ScannedFile *file) {
    Arena scratch = {0};
    TokenCounter counter = {&scratch};
    bool has_loop = false;
    for (Token previous = {0}, token; (token = lexer_next(&lexer)).kind; previous = token) {
        count_token(&counter, previous, token, file);
        const Intrinsic *intrinsic = token.kind == TOKEN_WORD
                                         ? intrinsic_among(file->searched, token.start, token.size)
                                         : NULL;
        if (intrinsic) {
            add_namesakes(arena, file, intrinsic);
            file->has_vector_work |= has_loop || token_is(previous, "=");
        } else if (token.size == 1 && token.start[0] == '(') {
            has_loop = has_loop || token_is(previous, "for") || token_is(previous, "while");
        } else if (token.start[0] == '#' && token.size == 2) {
            Lexer ahead = lexer;
            file->pastes_names |= is_name_piece(file->searched, previous) ||
                                  is_name_piece(file->searched, lexer_next(&ahead));
        } else if (token.start[0] == '_' && token_is(previous, "define")) {
            file->configures_libc |= token_is_among(token, LIBC_SETTINGS);
        } else if (previous.size == 1 && previous.start[0] == '#' && token_is(token, "include")) {
            Token open = lexer_next_in_line(&lexer);
            const char *end = open.start + 1;
            while (end < lexer.end && !strchr("\">\n", *end)) {
                end++;
            }
            if (open.kind == TOKEN_LITERAL || token_is(open, "<")) {
                PUSH(arena, file->includes,
                     copy_bytes(arena, open.start, (size_t)(end - open.start)));
            }
        }
    }
    arena_close(&scratch);
}

const ScannedFile *scanner_file(Scanner *scanner, const char *path) {
    ScannedFile *file = map_get(&scanner->files, path);
    Version version = file && file->run == scanner->run ? file->version : version_at(path);
    if (!file || !versions_agree(&file->version, &version) || file->searched != scanner->wanted) {
        file = NEW(&scanner->arena, ScannedFile);
        file->version = version;
        file->searched = scanner->wanted;
        Arena scratch = {0};
        Buffer buffer;
        if (version.kind == S_IFREG && file_read(&scratch, path, &buffer)) {
            scan_text(&scanner->arena, (Lexer){buffer.bytes, buffer.bytes + buffer.size}, file);
        }
        arena_close(&scratch);
        map_put(&scanner->arena, &scanner->files, path, file);
    }
    file->run = scanner->run;
    return version.kind == S_IFREG ? file : NULL;
}

static const ScannedFile *scanned_file(Scan *scan, const char *path) {
    const Buffer *unsaved = buffer_find(scan->buffers, path);
    if (!unsaved) {
        return scanner_file(scan->scanner, path);
    }
    ScannedFile *file = NEW(scan->arena, ScannedFile);
    file->searched = scan->selection->serving;
    scan_text(scan->arena, (Lexer){unsaved->bytes, unsaved->bytes + unsaved->size}, file);
    return file;
}

const char *include_folder(const char *flag) {
    return after_prefix(flag, starts_with(flag, "-I") ? "-I" : "-iquote");
}

const char *include_path(Arena *arena, const char *folder, const char *name) {
    const char *path = path_join(arena, folder, name);
    return strstr(name, "./") ? path_canonical(arena, "/", path) : path;
}

static const ScannedFile *select_file(Scan *scan, const char *path) {
    const ScannedFile *file = scanned_file(scan, path);
    if (file) {
        map_put(scan->arena, &scan->selection->covered, path, file);
        scan->selection->has_vector_work |= file->has_vector_work;
        EACH (intrinsic, file->intrinsics) {
            if (scan->selection->serving >> (*intrinsic)->header->family->id & 1) {
                selection_add(scan->selection, *intrinsic);
            }
        }
    }
    return file;
}

static bool follow_file(Scan *scan, const char *path, unsigned depth);

static void follow_include(Scan *scan, const char *includer, const char *include, unsigned depth) {
    const char *name = include + 1;
    EACH_FAMILY(family, NULL) {
        scan->selection->is_used[family->id] |= (scan->selection->serving >> family->id & 1) &&
                                                family->catalog &&
                                                equal(name, family->catalog->headers->name);
    }
    const char *beside = path_directory(scan->arena, includer);
    if (include[0] == '"' && follow_file(scan, include_path(scan->arena, beside, name), depth)) {
        return;
    }
    EACH (folder, scan->folders) {
        if (follow_file(scan, path_join(scan->arena, *folder, name), depth)) {
            return;
        }
    }
    /* An installed C++ library takes so long to parse that a second parse must not be risked. */
    scan->selection->is_everything |= strchr(name, '/') && !ends_with(name, ".h");
}

static bool follow_file(Scan *scan, const char *path, unsigned depth) {
    enum { DEEPEST_INCLUDE = 200 };
    if (scan->selection->is_everything || depth > DEEPEST_INCLUDE ||
        map_get(&scan->selection->covered, path)) {
        return true;
    }
    const ScannedFile *file = select_file(scan, path);
    if (!file) {
        return false;
    }
    scan->selection->is_everything |= file->pastes_names;
    EACH (include, file->includes) {
        follow_include(scan, path, *include, depth + 1);
    }
    return true;
}

bool is_cpp_unit(const Unit *unit) {
    bool is_c = ends_with(unit->file, ".c") || ends_with(unit->file, ".h") ||
                ends_with(unit->file, ".i") || ends_with(unit->file, ".m");
    EACH (flag, unit->flags) {
        is_c = starts_with(*flag, "-x") ? !strstr(*flag, "++") && !equal(*flag, "-xhip") : is_c;
    }
    return !is_c;
}

Selection scan_nothing(Arena *arena) {
    Selection selection = {0};
    EACH_FAMILY(family, NULL) {
        selection.has[family->id] =
            family->catalog ? NEW_ARRAY(arena, bool, family->catalog->count) : NULL;
    }
    return selection;
}

Selection scan_unit(Scanner *scanner, Arena *arena, const Unit *unit, FamilySet serving,
                    BufferList buffers) {
    Selection selection = scan_nothing(arena);
    selection.serving = serving;
    scanner->wanted |= serving;
    Scan scan = {scanner, arena, buffers, .selection = &selection};
    StringList roots = {0};
    const char *previous = "";
    EACH (flag, unit->flags) {
        const char *folder = include_folder(*flag);
        if (folder) {
            PUSH(arena, scan.folders, folder);
        } else if (equal(previous, "-include")) {
            PUSH(arena, roots, *flag);
        } else if (equal(*flag, "-imacros")) {
            selection.is_everything = true; /* poison does not reach macros that come before it */
        } else if (starts_with(*flag, "-D")) {
            ScannedFile macro = {.searched = serving};
            Lexer definition = {*flag + 2, *flag + strlen(*flag)};
            scan_text(arena, definition, &macro);
            selection.is_everything |= macro.intrinsics.count || lexer_may_err(definition);
        }
        previous = *flag;
    }
    PUSH(arena, roots, unit->file);
    EACH (root, roots) {
        follow_file(&scan, *root, 0);
    }
    return selection;
}
