#include "support/pattern.h"

#include "support/files.h"
#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

static bool matches(Arena *arena, const char *pattern, const char *path) {
    if (fnmatch(pattern, path, FNM_LEADING_DIR) == 0) {
        return true;
    }
    /* As in .gitignore, a double star between slashes may stand for no folder at all. */
    const char *stars = strstr(pattern, "**/");
    return stars &&
           matches(arena, format(arena, "%.*s%s", (int)(stars - pattern), pattern, stars + 3),
                   path);
}

bool path_matches(const char *root, const char *pattern, const char *path) {
    const char *relative = pattern[0] == '/' ? path : path_below(root, path);
    Arena arena = {0};
    char *trimmed = copy_string(&arena, starts_with(pattern, "./") ? pattern + 2 : pattern);
    if (ends_with(trimmed, "/")) {
        trimmed[strlen(trimmed) - 1] = '\0';
    }
    bool is_anchored = starts_with(pattern, "./") || strchr(trimmed, '/');
    bool is_match = false;
    if (starts_with(trimmed, "../")) {
        is_match = matches(&arena, path_canonical(&arena, root, trimmed), path);
    } else if (relative) {
        is_match = matches(&arena, trimmed, relative) ||
                   (!is_anchored && matches(&arena, format(&arena, "*/%s", trimmed), relative));
    }
    arena_close(&arena);
    return is_match;
}

bool path_matches_any(const char *root, StringList patterns, const char *path) {
    EACH (pattern, patterns) {
        if (path_matches(root, *pattern, path)) {
            return true;
        }
    }
    return false;
}

const char *pattern_quote(Arena *arena, const char *text) {
    Text pattern = {.arena = arena};
    for (; *text; text++) {
        text_add(&pattern, strchr("*?[\\", *text) ? "\\" : "");
        text_add_bytes(&pattern, text, 1);
    }
    return text_string(&pattern);
}
