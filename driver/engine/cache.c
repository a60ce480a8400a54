/* An entry is named by a hash of the question, and lists what the answer depended on. Entries are
 * spread over shelves, each with its share of the size limit, so eviction reads one small folder.
 * A file holds the size of the entry, the entry, and then its summaries.
 */
#include "driver/engine/cache.h"

#include "build_info.h"
#include "driver/engine/disk.h"
#include "sema/built/built.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    SHELF_COUNT = 64,
    SHELF_SIZE = 8 * 1024 * 1024,
    MOST_REMEMBERED_PATHS = 100 * 1000,
};

struct Cache {
    Arena arena;
    const char *folder;
    uint64_t identity; /* of all that is the same for every unit */
    uint64_t run;
    Disk disk;
};

/* By the XDG specification, a relative path counts as unset. */
static const char *cache_folder(Arena *arena) {
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (base && base[0] == '/') {
        return path_join(arena, base, "neoncheck");
    }
    return home && home[0] == '/' ? path_join(arena, home, ".cache/neoncheck") : NULL;
}

static bool code_program(Codec *writer, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return false;
    }
    CODE_NUMBER(writer, status.st_size);
    CODE_NUMBER(writer, status.st_mtim.tv_sec);
    CODE_NUMBER(writer, status.st_mtim.tv_nsec);
    return true;
}

static bool code_identity(Codec *writer, const Settings *settings) {
    static const char *const variables[] = {"CPATH",
                                            "C_INCLUDE_PATH",
                                            "CPLUS_INCLUDE_PATH",
                                            "OBJC_INCLUDE_PATH",
                                            "OBJCPLUS_INCLUDE_PATH",
                                            "SDKROOT",
                                            "MACOSX_DEPLOYMENT_TARGET",
                                            "IPHONEOS_DEPLOYMENT_TARGET",
                                            "INCLUDE",
                                            "EXTERNAL_INCLUDE",
                                            "SOURCE_DATE_EPOCH"};
    const char *version = NEONCHECK_VERSION;
    code_string(writer, &version);
    for (size_t index = 0; index < COUNT_OF(variables); index++) {
        const char *value = getenv(variables[index]);
        code_string(writer, &value);
    }
    BufferList records = settings->records;
    CODE(writer, BufferList, &records);
    /* A record's features may be macros of a file that was not named. */
    const Registry *registry = settings->checks.registry;
    for (size_t index = 0; records.count && index < registry->count; index++) {
        const char *features = registry->builtins[index].features;
        code_string(writer, &features);
    }
    Dl_info libclang;
    return code_program(writer, "/proc/self/exe") &&
           dladdr(dlsym(RTLD_DEFAULT, "clang_createIndex"), &libclang) &&
           code_program(writer, libclang.dli_fname);
}

Cache *cache_open(const Settings *settings) {
    if (!settings->uses_cache || settings->checks.takes_no_shortcuts) {
        return NULL;
    }
    Arena arena = {0};
    Arena scratch = {0};
    Codec writer = codec_writer(&scratch);
    Cache *cache = NEW(&arena, Cache);
    cache->folder = cache_folder(&arena);
    cache->arena = arena;
    if (cache->folder && code_identity(&writer, settings)) {
        cache->identity = contents_hash(writer.output.bytes, writer.output.size);
    } else {
        cache_close(cache);
        cache = NULL;
    }
    arena_close(&scratch);
    return cache;
}

void cache_close(Cache *cache) {
    if (!cache) {
        return;
    }
    Arena arena = cache->arena;
    disk_forget(&cache->disk);
    arena_close(&arena);
}

static CacheKey key_of_bytes(const Cache *cache, const char *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, cache->identity);
    return (CacheKey){hash.high64, hash.low64};
}

static CacheKey key_of(const Cache *cache, Arena *arena, const CacheQuery *query) {
    Unit unit = *query->unit;
    Checks checks = *query->checks;
    /* Sources are read alike for every baseline. */
    checks.only_baseline = is_built_unit(&unit) ? checks.only_baseline : NULL;
    Codec writer = codec_writer(arena);
    CODE(&writer, Unit, &unit);
    CODE(&writer, Checks, &checks);
    return key_of_bytes(cache, writer.output.bytes, writer.output.size);
}

static const char *entry_path(const Cache *cache, Arena *arena, CacheKey key) {
    return format(arena, "%s/%02x/%016" PRIx64 "%016" PRIx64, cache->folder,
                  (unsigned)(key.low % SHELF_COUNT), key.high, key.low);
}

/* -1 unless it is a regular file that an entry could fill. */
static int open_entry(const Cache *cache, Arena *arena, CacheKey key, size_t *size) {
    int file = open(entry_path(cache, arena, key), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0) {
        return -1;
    }
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > SHELF_SIZE) {
        close(file);
        return -1;
    }
    *size = (size_t)status.st_size;
    return file;
}

/* NULL if the file is too short. */
static const char *read_part(Arena *arena, int file, size_t offset, size_t size) {
    char *bytes = arena_alloc(arena, size);
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size ? bytes : NULL;
}

static bool read_entry(const Cache *cache, Arena *arena, CacheKey key, CacheEntry *entry) {
    size_t total = 0;
    int file = open_entry(cache, arena, key, &total);
    if (file < 0) {
        return false;
    }
    size_t size = 0;
    bool has_size = read(file, &size, sizeof size) == sizeof size && size < total;
    const char *bytes = has_size ? read_part(arena, file, sizeof size, size) : NULL;
    futimens(file, NULL); /* eviction goes by the last use */
    close(file);
    return bytes && cache_entry_read(arena, (Buffer){"", bytes, size}, entry) &&
           entry->key.high == key.high && entry->key.low == key.low &&
           total == sizeof size + size + entry->summaries.size;
}

bool cache_find(Cache *cache, Arena *arena, CacheQuery *query, Checked *checked) {
    if (query->run != cache->run || cache->disk.size > MOST_REMEMBERED_PATHS) {
        disk_forget(&cache->disk);
        cache->run = query->run;
    }
    query->key = key_of(cache, arena, query);
    CacheEntry entry;
    if (!read_entry(cache, arena, query->key, &entry) ||
        disk_digest(&cache->disk, &entry.dependencies) != entry.digest) {
        return false;
    }
    *checked = (Checked){entry.result, entry.summaries};
    checked->summaries.entry = query->key;
    return true;
}

bool cache_load(Cache *cache, Arena *arena, PackedSummaries *summaries) {
    size_t total = 0;
    int file = open_entry(cache, arena, summaries->entry, &total);
    if (file < 0) {
        return false;
    }
    size_t size = summaries->size;
    const char *bytes = size <= total ? read_part(arena, file, total - size, size) : NULL;
    close(file);
    if (!bytes || contents_hash(bytes, size) != summaries->hash) {
        return false;
    }
    summaries->bytes = (SsaBytes){bytes, size};
    return true;
}

bool cache_recall(Cache *cache, Arena *arena, Buffer question, Buffer *answer) {
    CacheEntry entry;
    if (!read_entry(cache, arena, key_of_bytes(cache, question.bytes, question.size), &entry)) {
        return false;
    }
    *answer = entry.result;
    return true;
}

typedef struct {
    const char *path;
    time_t used;
    off_t size;
} StoredFile;

static int newest_first(const void *left, const void *right) {
    time_t left_used = ((const StoredFile *)left)->used;
    time_t right_used = ((const StoredFile *)right)->used;
    return (left_used < right_used) - (left_used > right_used);
}

static void make_room(Arena *arena, const char *shelf, size_t needed) {
    DIR *folder = opendir(shelf);
    if (!folder) {
        return;
    }
    LIST(StoredFile) files = {0};
    struct stat status;
    for (struct dirent *item; (item = readdir(folder));) {
        const char *path = path_join(arena, shelf, item->d_name);
        if (lstat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            PUSH(arena, files, (StoredFile){path, status.st_mtime, status.st_size});
        }
    }
    SORT(files, newest_first);
    EACH (file, files) {
        needed += (size_t)file->size | 4095; /* a file takes whole blocks */
        if (needed > SHELF_SIZE) {
            unlink(file->path);
        }
    }
    closedir(folder);
}

/* Private, because entries quote the user's code. */
static void make_folders(Arena *arena, const char *folder) {
    if (!is_directory(folder) && !equal(folder, "/")) {
        make_folders(arena, path_directory(arena, folder));
        mkdir(folder, 0700);
    }
}

/* Ctrl-C waits for the rename, so that it leaves no draft behind. */
static void write_whole(const char *path, Buffer bytes) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    (void)signal(SIGXFSZ, SIG_IGN);
    sigprocmask(SIG_BLOCK, &all, &before);
    file_replace(path, bytes.bytes, bytes.size);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void write_entry(const Cache *cache, Arena *arena, CacheEntry entry) {
    SsaBytes summaries = entry.summaries.bytes;
    entry.summaries.bytes = (SsaBytes){"", 0};
    Buffer sealed = cache_entry_write(arena, entry);
    size_t size = sizeof sealed.size + sealed.size + summaries.count;
    if (size > SHELF_SIZE) {
        return;
    }
    Text file = {.arena = arena};
    text_add_bytes(&file, &sealed.size, sizeof sealed.size);
    text_add_bytes(&file, sealed.bytes, sealed.size);
    text_add_bytes(&file, summaries.items, summaries.count);
    const char *path = entry_path(cache, arena, entry.key);
    const char *shelf = path_directory(arena, path);
    make_folders(arena, shelf);
    make_room(arena, shelf, size);
    write_whole(path, (Buffer){"", file.bytes, size});
}

void cache_store(Cache *cache, Arena *arena, const CacheQuery *query,
                 const Dependencies *dependencies, Checked checked) {
    if (dependencies->is_incomplete) {
        return;
    }
    uint64_t digest = disk_digest(&cache->disk, dependencies);
    if (disk_is_as_parsed(&cache->disk, dependencies)) {
        write_entry(
            cache, arena,
            (CacheEntry){query->key, *dependencies, digest, checked.summaries, checked.result});
    }
}

void cache_remember(Cache *cache, Buffer question, Buffer answer) {
    Arena arena = {0};
    write_entry(cache, &arena,
                (CacheEntry){key_of_bytes(cache, question.bytes, question.size), .result = answer});
    arena_close(&arena);
}
