#include "driver/inputs/sources.h"

#include "driver/inputs/words.h"
#include "support/pattern.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SNIFFED_BYTES = 4096 };

FileKind file_kind(const char *path) {
    static const char *const extensions[] = {
        [FILE_C] = ".c",
        [FILE_CXX] = ".cc .cpp .cxx .c++ .cp .C .CC .CPP",
        [FILE_HEADER] = ".h .inc .inl",
        [FILE_CXX_HEADER] = ".hh .hpp .hxx .h++ .H .ipp .tcc .tpp",
    };
    const char *extension = strrchr(path_base_name(path), '.');
    for (size_t kind = FILE_C; extension && kind < COUNT_OF(extensions); kind++) {
        if (is_among(extension, extensions[kind])) {
            return (FileKind)kind;
        }
    }
    return FILE_OTHER;
}

bool is_header(const char *path) {
    FileKind kind = file_kind(path);
    return kind == FILE_HEADER || kind == FILE_CXX_HEADER;
}

static const char *after_blanks(const char *text) {
    return text + strspn(text, " \t");
}

static bool opens_with_keyword(const char *line) {
    static const char *const openings[] = {
        "namespace ", "namespace{",  "inline namespace ", "template <", "template<",  "class ",
        "using ",     "enum class ", "public:",           "private:",   "extern \"C",
    };
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (starts_with(line, openings[i])) {
            return true;
        }
    }
    return false;
}

/* <vector> and "matrix.hpp" are C++; <stdio.h> and "table.inc" say nothing. */
static bool names_cxx_header(Arena *arena, const char *operand) {
    if (operand[0] != '<' && operand[0] != '"') {
        return false;
    }
    const char *name = copy_bytes(arena, operand + 1, strcspn(operand + 1, ">\""));
    return !strchr(name, '.') || file_kind(name) == FILE_CXX_HEADER;
}

/* Blanks the comments, and the literals that could be mistaken for code. */
static char *without_comments(Arena *arena, const char *text) {
    char *code = copy_string(arena, text);
    for (char *at = code; *(at += strcspn(at, "/\""));) {
        size_t size = 0;
        if (starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            size = end ? (size_t)(end + 2 - at) : strlen(at);
        } else if (starts_with(at, "//")) {
            size = strcspn(at, "\n");
        } else if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"\n");
        }
        memset(at, ' ', size);
        at += *at != '\0';
    }
    return code;
}

static bool has_scope_operator(const char *line) {
    const char *colons = strstr(line, "::");
    return colons && colons > line && is_word_byte(colons[-1]) && is_word_byte(colons[2]) &&
           !strpbrk(line, "\"[");
}

bool is_plainly_cxx(const char *text) {
    Arena arena = {0};
    StringList lines = strings_split(&arena, without_comments(&arena, text), "\r\n");
    unsigned depth = 0; /* of #if, counted from the outermost test of __cplusplus */
    bool is_cxx = false;
    for (size_t i = 0; i < lines.count && !is_cxx; i++) {
        const char *line = after_blanks(lines.items[i]);
        const char *directive = line[0] == '#' ? after_blanks(line + 1) : "";
        if (starts_with(directive, "if")) {
            depth += depth > 0 || strstr(directive, "__cplusplus");
        } else if (starts_with(directive, "elif")) {
            depth += depth == 0 && strstr(directive, "__cplusplus");
        } else if (starts_with(directive, "endif")) {
            depth -= depth > 0;
        } else if (depth == 0 && starts_with(directive, "include")) {
            is_cxx = names_cxx_header(&arena, after_blanks(directive + strlen("include")));
        } else if (depth == 0 && line[0] != '#') {
            is_cxx = opens_with_keyword(line) || has_scope_operator(line);
        }
    }
    arena_close(&arena);
    return is_cxx;
}

/* Reads no more than the first SNIFFED_BYTES. */
const char *text_defect(Arena *arena, const char *bytes, size_t size) {
    if (size > (size_t)LARGEST_SOURCE_MB << 20) {
        return format(arena, "it is too large: the limit is %d MB", LARGEST_SOURCE_MB);
    }
    bool has_mark = size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2));
    bool alternates =
        size >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1];
    if (has_mark || alternates) {
        return "it is in UTF-16 or UTF-32; save it as UTF-8";
    }
    bool has_zero = memchr(bytes, 0, size < SNIFFED_BYTES ? size : SNIFFED_BYTES);
    return has_zero ? "it is a binary file, not text" : NULL;
}

const char *file_defect(Arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return copy_string(arena, strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return "it is not a regular file";
    }
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return copy_string(arena, strerror(errno));
    }
    char start[SNIFFED_BYTES] = {0};
    const char *defect = read(file, start, sizeof start) < 0
                             ? copy_string(arena, strerror(errno))
                             : text_defect(arena, start, (size_t)status.st_size);
    close(file);
    return defect;
}

bool is_excluded(const Settings *settings, const char *path) {
    return path_matches_any(settings->root, settings->inputs.excludes, path);
}

static bool is_build_folder(Arena *arena, const char *path) {
    const char *name = path_base_name(path);
    return is_among(name, "build _build CMakeFiles meson-private node_modules") ||
           starts_with(name, "build-") || starts_with(name, "cmake-build-") ||
           is_regular_file(path_join(arena, path, "CMakeCache.txt")) ||
           is_directory(path_join(arena, path, "meson-private"));
}

static bool is_passed_over(Arena *arena, const Settings *settings, const FTSENT *entry) {
    return entry->fts_level > 0 &&
           (entry->fts_name[0] == '.' || is_excluded(settings, entry->fts_path) ||
            (entry->fts_info == FTS_D && is_build_folder(arena, entry->fts_path)));
}

StringList sources_below(Arena *arena, const Settings *settings, const char *folder,
                         UncheckedList *unreadable) {
    StringList sources = {0};
    StringList headers = {0};
    char *roots[] = {copy_string(arena, folder), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        int info = entry->fts_info;
        if (is_passed_over(arena, settings, entry)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (info == FTS_DNR || info == FTS_ERR || info == FTS_NS) {
            PUSH(arena, *unreadable,
                 (Unchecked){copy_string(arena, entry->fts_path),
                             copy_string(arena, strerror(entry->fts_errno))});
        } else if (info != FTS_D && info != FTS_DP && file_kind(entry->fts_name) != FILE_OTHER) {
            StringList *list = is_header(entry->fts_name) ? &headers : &sources;
            PUSH(arena, *list, path_canonical(arena, folder, entry->fts_path));
        }
    }
    if (walk) {
        fts_close(walk);
    }
    StringList *found = sources.count ? &sources : &headers;
    strings_sort(found);
    return *found;
}
