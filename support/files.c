#include "support/files.h"

#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool stream_read(Arena *arena, FILE *stream, Buffer *buffer) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0) {
        return false;
    }
    size_t expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    Text text = {.arena = arena, .capacity = expected + 1};
    text.bytes = expected > LARGEST_FILE ? NULL : arena_alloc(arena, text.capacity);
    char chunk[32 * 1024];
    while (text.bytes && text.size <= LARGEST_FILE && !feof(stream) && !ferror(stream)) {
        text_add_bytes(&text, chunk, fread(chunk, 1, sizeof chunk, stream));
    }
    if (!text.bytes || text.size > LARGEST_FILE) {
        errno = EFBIG;
        return false;
    }
    buffer->bytes = text.bytes;
    buffer->size = text.size;
    return !ferror(stream);
}

bool file_read(Arena *arena, const char *path, Buffer *buffer) {
    *buffer = (Buffer){.path = path};
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return false;
    }
    bool is_read = stream_read(arena, stream, buffer);
    int cause = errno;
    (void)fclose(stream);
    errno = cause;
    return is_read;
}

static bool write_and_close(FILE *stream, const void *bytes, size_t size) {
    bool is_written = size == 0 || fwrite(bytes, 1, size, stream) == size;
    return fclose(stream) == 0 && is_written;
}

bool file_replace(const char *path, const void *bytes, size_t size) {
    Arena arena = {0};
    const char *destination = path_canonical(&arena, ".", path);
    const char *draft = format(&arena, "%s.%ld.tmp", destination, (long)getpid());
    FILE *stream = fopen(draft, "wbxe");
    struct stat old;
    bool is_replaced = stream && write_and_close(stream, bytes, size) &&
                       (stat(destination, &old) != 0 || chmod(draft, old.st_mode & 07777) == 0) &&
                       rename(draft, destination) == 0;
    int cause = errno;
    if (stream && !is_replaced) {
        unlink(draft);
    }
    arena_close(&arena);
    errno = cause;
    return is_replaced;
}

bool is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const Buffer *buffer_find(BufferList buffers, const char *path) {
    EACH (buffer, buffers) {
        if (equal(buffer->path, path)) {
            return buffer;
        }
    }
    return NULL;
}

size_t byte_order_mark_size(const char *bytes, size_t size) {
    return size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

const char *path_join(Arena *arena, const char *directory, const char *path) {
    if (path[0] == '/') {
        return path;
    }
    return format(arena, "%s%s%s", directory, ends_with(directory, "/") ? "" : "/", path);
}

const char *path_canonical(Arena *arena, const char *directory, const char *path) {
    const char *existing = path_join(arena, directory, path);
    const char *rest = NULL;
    char resolved[PATH_MAX];
    while (!realpath(existing, resolved)) {
        const char *parent = path_directory(arena, existing);
        if (equal(parent, existing) || strlen(existing) >= PATH_MAX) {
            return copy_string(arena, path_join(arena, directory, path));
        }
        const char *name = path_base_name(existing);
        rest = rest ? format(arena, "%s/%s", name, rest) : name;
        existing = parent;
    }
    return copy_string(arena, rest ? path_join(arena, resolved, rest) : resolved);
}

const char *path_directory(Arena *arena, const char *path) {
    return dirname(copy_string(arena, path));
}

const char *path_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_below(const char *directory, const char *path) {
    const char *rest = after_prefix(path, directory);
    if (!rest || ends_with(directory, "/")) {
        return rest;
    }
    return rest[0] == '/' ? rest + 1 : NULL;
}

const char *path_relative(Arena *arena, const char *directory, const char *path) {
    Text way = {.arena = arena};
    for (; !equal(directory, path) && !path_below(directory, path) && !equal(directory, "/");
         directory = path_directory(arena, directory)) {
        text_add(&way, "../");
    }
    const char *rest = equal(directory, path) ? "." : path_below(directory, path);
    return rest ? format(arena, "%s%s", text_string(&way), rest) : path;
}

const char *folder_holding(Arena *arena, const char *folder, const char *name) {
    struct stat status;
    while (lstat(path_join(arena, folder, name), &status) != 0) {
        const char *parent = path_directory(arena, folder);
        if (equal(parent, folder)) {
            return NULL;
        }
        folder = parent;
    }
    return folder;
}
