/* A file under repair: its text as it was read, and as rounds of edits have left it. */
#ifndef NEONCHECK_DRIVER_FIXES_PATCH_H
#define NEONCHECK_DRIVER_FIXES_PATCH_H

#include "driver/text/source_text.h"

/* Where a line of the original starts, there and in the present text. */
typedef struct {
    size_t original, present;
} Anchor;

typedef struct {
    Buffer original;
    SourceText present;
    LIST(Anchor) anchors; /* those that no edit has swallowed */
    StringList paths;     /* its own, and those of its hard links */
    size_t fix_count;
} Patch;

Patch patch_open(Arena *arena, Buffer original);
/* Enters the patch under each of its paths. */
void patch_list_paths(Arena *arena, const Patch *patch, Map *by_path);
/* Marks the fix's spans as taken in `claims`, which starts empty for each round. False if one is
 * not in the text, or overlaps or touches one that is taken. */
bool patch_claim(Arena *arena, const Patch *patch, Map *claims, const Fix *fix);
/* The patch after those edits, which have been claimed. */
Patch patch_edited(Arena *arena, const Patch *patch, EditList edits);
bool patch_changes_text(const Patch *patch);

/* The unified diff from the original to the present text, for a file of that name. Its bytes are
 * NULL if it cannot do without a line that a CI runner would take for a command. */
TextSlice patch_diff(Arena *arena, const Patch *patch, const char *name);

#endif
