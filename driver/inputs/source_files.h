/* Which files can be checked, and where a folder keeps them. */
#ifndef NEONCHECK_DRIVER_INPUTS_SOURCE_FILES_H
#define NEONCHECK_DRIVER_INPUTS_SOURCE_FILES_H

#include "driver/inputs/languages.h"
#include "driver/inputs/omissions.h"
#include "driver/settings/settings.h"

enum { LARGEST_SOURCE_MB = 64 };

/* Why the text, or the file, cannot be checked; NULL if it can. */
const char *text_defect(Arena *arena, const char *bytes, size_t size);
const char *file_defect(Arena *arena, const char *path);

bool is_excluded(const Settings *settings, const char *path);
bool is_build_folder(Arena *arena, const char *path);
/* The sources below a canonical folder, or its headers if it has no source. Sorted. */
StringList sources_below(Arena *arena, const Settings *settings, const char *folder,
                         UncheckedList *unreadable);

#endif
