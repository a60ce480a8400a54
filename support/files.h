/* Whole files and paths. Functions that fail leave the cause in errno. */
#ifndef NEONCHECK_SUPPORT_FILES_H
#define NEONCHECK_SUPPORT_FILES_H

#include "support/list.h"

#include <stdio.h>

/* A file's bytes, followed by a terminator that `size` does not count. */
typedef struct {
    const char *path;
    const char *bytes;
    size_t size;
} Buffer;

typedef LIST(Buffer) BufferList;

enum { LARGEST_FILE = 256 * 1024 * 1024 }; /* beyond it, reading fails with EFBIG */

bool file_read(Arena *arena, const char *path, Buffer *buffer);
bool stream_read(Arena *arena, FILE *stream, Buffer *buffer);
/* Readers see the old contents or the new. An existing file keeps its mode and its symlinks. */
bool file_replace(const char *path, const void *bytes, size_t size);
bool is_regular_file(const char *path);
bool is_directory(const char *path);

const Buffer *buffer_find(BufferList buffers, const char *path);
/* 3 if the bytes open with a UTF-8 byte-order mark, else 0. */
size_t byte_order_mark_size(const char *bytes, size_t size);

/* `path` itself if it is absolute. */
const char *path_join(Arena *arena, const char *directory, const char *path);
/* Absolute, with symlinks resolved as far as the path exists: the one name of a file. */
const char *path_canonical(Arena *arena, const char *directory, const char *path);
const char *path_directory(Arena *arena, const char *path);
const char *path_base_name(const char *path);
/* The part of a canonical path below a canonical directory, or NULL if it lies elsewhere. */
const char *path_below(const char *directory, const char *path);
/* The way from a canonical directory to a canonical path, through ".." where need be. */
const char *path_relative(Arena *arena, const char *directory, const char *path);
/* The nearest folder, at or above a canonical one, that has an entry of that name, or NULL. */
const char *folder_holding(Arena *arena, const char *folder, const char *name);

#endif
