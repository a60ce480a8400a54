#include "sema/built/package.h"

#include "sema/formats/format.h"
#include "support/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* docs/packages.md states these. */
enum { LARGEST_MEMBER_MB = 1024, MOST_UNPACKED_MB = 8192, MOST_ENTRIES = 500000, MOST_DEPTH = 4 };
enum { BLOCK_SIZE = 64 * 1024, TAR_MAGIC_OFFSET = 257, MOST_FILTERS = 2 };

typedef enum { PACKAGE_NONE, PACKAGE_ZIP, PACKAGE_DEB, PACKAGE_STREAM } PackageKind;

typedef struct {
    Arena *arena;
    PackageVisitor visitor;
    uint64_t unpacked, entries;
    const char *failure;
} PackageWalk;

/* One package that is being read. */
typedef struct {
    PackageWalk *walk;
    struct archive *archive;
    const char *name; /* in the outermost, which has its path */
    unsigned depth;
    /* Of the current member: its first bytes, if they are still to be handed on, or a later block.
     */
    unsigned char *block;
    size_t held;
} OpenArchive;

static PackageKind kind_of(Bytes start) {
    if (BYTES_START_WITH(start, "PK\3\4") || BYTES_START_WITH(start, "PK\5\6")) {
        return PACKAGE_ZIP;
    }
    if (BYTES_START_WITH(start, "!<arch>\ndebian-binary")) {
        return PACKAGE_DEB;
    }
    Bytes tar_magic = bytes_from(start, TAR_MAGIC_OFFSET);
    bool is_stream =
        BYTES_START_WITH(start, "\x1F\x8B\x08") ||
        BYTES_START_WITH(start, "\xFD"
                                "7zXZ\0") ||
        BYTES_START_WITH(start, "\x28\xB5\x2F\xFD") ||
        BYTES_START_WITH(start, "\x04\x22\x4D\x18") ||
        (BYTES_START_WITH(start, "BZh") && BYTES_START_WITH(bytes_from(start, 4), "1AY&SY")) ||
        BYTES_START_WITH(tar_magic, "ustar\0") || BYTES_START_WITH(tar_magic, "ustar  \0");
    return is_stream ? PACKAGE_STREAM : PACKAGE_NONE;
}

bool is_package(Bytes start) {
    return kind_of(start) != PACKAGE_NONE;
}

static void fail(OpenArchive *level, const char *member, const char *reason) {
    PackageWalk *walk = level->walk;
    member = member || !level->depth ? member : level->name;
    if (!walk->failure) {
        walk->failure =
            member ? format(walk->arena, "its member %s cannot be read: %s", member, reason)
                   : copy_string(walk->arena, reason);
    }
}

static void fail_as_told(OpenArchive *level, const char *member) {
    const char *told = archive_error_string(level->archive);
    fail(level, member,
         format(level->walk->arena, "it is cut short or damaged (%s)", told ? told : "no data"));
}

static void refuse_size(OpenArchive *level, const char *member) {
    fail(level, member,
         format(level->walk->arena, "it is larger than the limit of %d MB", LARGEST_MEMBER_MB));
}

static bool count_unpacked(OpenArchive *level, uint64_t size) {
    PackageWalk *walk = level->walk;
    if (size > ((uint64_t)MOST_UNPACKED_MB << 20) - walk->unpacked) {
        walk->failure =
            format(walk->arena, "it unpacks to more than the limit of %d MB", MOST_UNPACKED_MB);
        return false;
    }
    walk->unpacked += size;
    return true;
}

/* A libarchive that lacks a decompressor would run a program for it, and says so by a warning. */
static void enable(OpenArchive *level, PackageKind kind) {
    struct archive *archive = level->archive;
    if (kind == PACKAGE_ZIP) {
        archive_read_support_format_zip_seekable(archive); /* which misses a lost directory */
        archive_read_set_format_option(archive, "zip", "mac-ext", NULL);
    } else if (kind == PACKAGE_DEB) {
        archive_read_support_format_ar(archive);
    } else if (archive_read_support_filter_gzip(archive) ||
               archive_read_support_filter_xz(archive) ||
               archive_read_support_filter_zstd(archive) ||
               archive_read_support_filter_lz4(archive) ||
               archive_read_support_filter_bzip2(archive)) {
        fail(level, NULL, "this libarchive was built without one of gzip, xz, zstd, lz4 and bzip2");
    } else {
        archive_read_support_format_tar(archive);
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
    }
}

static OpenArchive level_open(PackageWalk *walk, const char *name, unsigned depth,
                              PackageKind kind) {
    OpenArchive level = {walk, archive_read_new(), name, depth, malloc(BLOCK_SIZE)};
    if (!level.archive || !level.block) {
        abort();
    }
    enable(&level, kind);
    return level;
}

/* Gives the current member block by block: 0 at its end, and -1 on a failure. */
static la_ssize_t next_block(struct archive *inner, void *context, const void **bytes) {
    (void)inner;
    OpenArchive *level = context;
    la_ssize_t size = level->held ? (la_ssize_t)level->held
                                  : archive_read_data(level->archive, level->block, BLOCK_SIZE);
    level->held = 0;
    *bytes = level->block;
    return size < 0 || !count_unpacked(level, (uint64_t)size) ? -1 : size;
}

/* The caller frees it. A declared size may be a lie, so the buffer grows with what comes. */
static Bytes load(OpenArchive *level, const char *name) {
    unsigned char *bytes = NULL;
    size_t size = 0;
    size_t capacity = 0;
    const void *block = NULL;
    for (la_ssize_t more = 0; (more = next_block(NULL, level, &block));) {
        if (more < 0 || size + (size_t)more > (size_t)LARGEST_MEMBER_MB << 20) {
            (more < 0 ? fail_as_told : refuse_size)(level, name);
            break;
        }
        if (!bytes || size + (size_t)more > capacity) {
            capacity = capacity + capacity / 4 + BLOCK_SIZE;
            unsigned char *larger = realloc(bytes, capacity);
            if (!larger) {
                abort();
            }
            bytes = larger;
        }
        memcpy(bytes + size, block, (size_t)more);
        size += (size_t)more;
    }
    return (Bytes){bytes, size};
}

static void walk_level(OpenArchive *level, int status);

static void walk_bytes(PackageWalk *walk, const char *name, unsigned depth, Bytes bytes) {
    OpenArchive level = level_open(walk, name, depth, kind_of(bytes));
    walk_level(&level, walk->failure
                           ? ARCHIVE_FATAL
                           : archive_read_open_memory(level.archive, bytes.data, bytes.size));
}

/* A zip file is read from its end, so it must be loaded. Other packages pass through. */
static void read_member(OpenArchive *level, const char *name, uint64_t declared) {
    PackageWalk *walk = level->walk;
    la_ssize_t size = archive_read_data(level->archive, level->block, SNIFFED_SIZE);
    if (size < 0) {
        fail_as_told(level, name);
        return;
    }
    Bytes start = {level->block, level->held = (size_t)size};
    PackageKind kind = kind_of(start);
    if (kind && level->depth + 1 == MOST_DEPTH) {
        fail(level, name,
             format(walk->arena, "packages nest deeper than the limit of %d", MOST_DEPTH));
    } else if (kind == PACKAGE_DEB || kind == PACKAGE_STREAM) {
        OpenArchive inner = level_open(walk, name, level->depth + 1, kind);
        walk_level(&inner, walk->failure
                               ? ARCHIVE_FATAL
                               : archive_read_open(inner.archive, level, NULL, next_block, NULL));
    } else if (!kind && !walk->visitor.wants(name, start)) {
        /* In a stream, what is passed over is unpacked all the same. */
        count_unpacked(level, archive_filter_count(level->archive) > 1 ? declared : 0);
    } else if (declared > (uint64_t)LARGEST_MEMBER_MB << 20) {
        refuse_size(level, name);
    } else {
        Bytes bytes = load(level, name);
        if (!walk->failure && kind) {
            walk_bytes(walk, name, level->depth + 1, bytes);
        } else if (!walk->failure) {
            walk->visitor.visit(walk->visitor.context, name, bytes);
        }
        free((void *)bytes.data);
    }
}

/* A file that is only compressed keeps its name. A Debian package's tar files are not named. */
static const char *member_name(Arena *arena, const OpenArchive *level,
                               struct archive_entry *entry) {
    if (archive_format(level->archive) == ARCHIVE_FORMAT_RAW) {
        return level->depth ? level->name : path_base_name(level->name);
    }
    const char *name = archive_entry_pathname(entry);
    name = !name ? "(no name)" : starts_with(name, "./") ? name + 2 : name;
    bool is_part = level->depth == 1 && starts_with(level->name, "data.tar");
    return level->depth && !is_part ? format(arena, "%.1024s/%.1024s", level->name, name)
                                    : format(arena, "%.1024s", name);
}

/* `status` is what opening it gave. */
static void walk_level(OpenArchive *level, int status) {
    PackageWalk *walk = level->walk;
    if (archive_filter_count(level->archive) > MOST_FILTERS + 1) {
        fail(level, NULL, "it is compressed more than twice over");
    }
    struct archive_entry *entry = NULL;
    while (!walk->failure && status != ARCHIVE_EOF) {
        status = status < ARCHIVE_WARN ? status : archive_read_next_header(level->archive, &entry);
        if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) {
            fail_as_told(level, NULL);
        } else if (status != ARCHIVE_EOF && ++walk->entries > MOST_ENTRIES) {
            walk->failure =
                format(walk->arena, "it has more files than the limit of %d", MOST_ENTRIES);
        } else if (status != ARCHIVE_EOF && archive_entry_filetype(entry) == AE_IFREG) {
            Arena scratch = {0};
            const char *name = member_name(&scratch, level, entry);
            if (archive_entry_is_data_encrypted(entry)) {
                fail(level, name, "it is encrypted");
            } else {
                read_member(level, name, (uint64_t)archive_entry_size(entry));
            }
            arena_close(&scratch);
        }
    }
    archive_read_free(level->archive);
    free(level->block);
}

/* libarchive drops a name that the locale cannot hold. */
static locale_t enter_utf8(void) {
    return uselocale(newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0));
}

static void leave_utf8(locale_t before) {
    locale_t own = uselocale(before);
    if (own != before) {
        freelocale(own);
    }
}

const char *package_walk_file(Arena *arena, const char *path, Bytes start, PackageVisitor visitor) {
    PackageWalk walk = {arena, visitor};
    locale_t before = enter_utf8();
    OpenArchive level = level_open(&walk, path, 0, kind_of(start));
    walk_level(&level, walk.failure ? ARCHIVE_FATAL
                                    : archive_read_open_filename(level.archive, path, BLOCK_SIZE));
    leave_utf8(before);
    return walk.failure;
}

const char *package_walk_bytes(Arena *arena, const char *path, Bytes bytes,
                               PackageVisitor visitor) {
    PackageWalk walk = {arena, visitor};
    locale_t before = enter_utf8();
    walk_bytes(&walk, path, 0, bytes);
    leave_utf8(before);
    return walk.failure;
}
