#include "driver/engine/disk.h"

#include "support/text.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

typedef struct {
    bool is_readable;
    uint64_t hash;
} Contents;

Disk disk_open(void) {
    Disk disk = {0};
    clock_gettime(CLOCK_REALTIME_COARSE, &disk.opened); /* the clock that stamps files */
    return disk;
}

void disk_forget(Disk *disk) {
    enum { OLDEST_PARSE = 120 }; /* seconds; no prefix is used for so long */
    time_t horizon = time(NULL) - OLDEST_PARSE;
    disk_close(disk);
    *disk = (Disk){.opened = disk->opened};
    disk->opened.tv_sec = disk->opened.tv_sec > horizon ? disk->opened.tv_sec : horizon;
}

void disk_close(Disk *disk) {
    arena_close(&disk->arena);
}

static Contents contents_of(Disk *disk, const char *path) {
    Contents *contents = map_get(&disk->hashes, path);
    if (!contents) {
        Arena scratch = {0};
        Buffer file;
        contents = NEW(&disk->arena, Contents);
        if (is_regular_file(path) && file_read(&scratch, path, &file)) {
            *contents = (Contents){true, contents_hash(file.bytes, file.size)};
        }
        arena_close(&scratch);
        map_put(&disk->arena, &disk->hashes, path, contents);
        disk->size++;
    }
    return *contents;
}

bool disk_has_files(Disk *disk, const Dependencies *dependencies, BufferList buffers) {
    EACH (file, dependencies->files) {
        const Buffer *buffer = buffer_find(buffers, file->path);
        Contents contents = buffer ? (Contents){true, contents_hash(buffer->bytes, buffer->size)}
                                   : contents_of(disk, file->path);
        if (!contents.is_readable || contents.hash != file->hash) {
            return false;
        }
    }
    return true;
}

static void add_layout(Layout *layout, Layout more) {
    layout->hash = XXH3_64bits_withSeed(&more.hash, sizeof more.hash, layout->hash);
    layout->is_fresh |= more.is_fresh;
}

static Layout probe(const Disk *disk, const char *folder, const char *name) {
    char path[PATH_MAX];
    struct stat status;
    (void)snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", name);
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode)) {
        return (Layout){0};
    }
    struct timespec changed = status.st_ctim;
    return (Layout){.hash = 1,
                    .is_fresh = changed.tv_sec == disk->opened.tv_sec
                                    ? changed.tv_nsec >= disk->opened.tv_nsec
                                    : changed.tv_sec > disk->opened.tv_sec};
}

static void search_all(Disk *disk, StringList folders, StringList names, Layout *layout) {
    uint64_t folders_hash = 0;
    EACH (folder, folders) {
        folders_hash = XXH3_64bits_withSeed(*folder, strlen(*folder), folders_hash);
    }
    EACH (name, names) {
        XXH128_hash_t key = XXH3_128bits_withSeed(*name, strlen(*name), folders_hash);
        Layout *search = map_get_bytes(&disk->searches, &key, sizeof key);
        if (!search) {
            search = NEW(&disk->arena, Layout);
            EACH (folder, folders) {
                add_layout(search, probe(disk, *folder, *name));
            }
            map_put_bytes(&disk->arena, &disk->searches, &key, sizeof key, search);
            disk->size++;
        }
        add_layout(layout, *search);
    }
}

Layout disk_layout(Disk *disk, const Dependencies *dependencies) {
    const char *no_folder = "";
    Layout layout = {0};
    search_all(disk, dependencies->folders, dependencies->names, &layout);
    search_all(disk, (StringList){&no_folder, 1}, dependencies->neighbours, &layout);
    return layout;
}
