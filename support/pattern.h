/* Path patterns, as the configuration writes them. */
#ifndef NEONCHECK_SUPPORT_PATTERN_H
#define NEONCHECK_SUPPORT_PATTERN_H

#include "support/list.h"

/* A pattern is an fnmatch pattern, relative to `root`, in which a star also crosses slashes. It
 * matches all below a folder that it names, and one with no slash matches at any depth. */
bool path_matches(const char *root, const char *pattern, const char *path);
bool path_matches_any(const char *root, StringList patterns, const char *path);

/* The pattern that matches only that text. */
const char *pattern_quote(Arena *arena, const char *text);

#endif
