#include "driver/inputs/source_files.h"

#include "support/pattern.h"
#include "support/text.h"
#include "support/words.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SNIFFED_BYTES = 4096 };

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

bool is_build_folder(Arena *arena, const char *path) {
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
    StringList others = {0}; /* too doubtful to stand for the headers: a .m file may be MATLAB */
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
        } else if (info != FTS_D && info != FTS_DP &&
                   (is_source(entry->fts_name) || is_header(entry->fts_name))) {
            const Language *language = language_of_file(entry->fts_name);
            StringList *list = language->is_header                     ? &headers
                               : language->needs_sdk || language->arch ? &others
                                                                       : &sources;
            PUSH(arena, *list, path_canonical(arena, folder, entry->fts_path));
        }
    }
    if (walk) {
        fts_close(walk);
    }
    StringList *found = sources.count ? &sources : &headers;
    strings_append(arena, found, others);
    strings_sort(found);
    return *found;
}
