#include "sema/built/container.h"

#include "sema/built/archive.h"
#include "sema/built/debug_file.h"
#include "sema/formats/formats.h"
#include "support/files.h"

#include <errno.h>
#include <string.h>

static Defect add_member(Container *container, const char *name, ImageFile file) {
    Member *member = NEW(container->arena, Member);
    *member = (Member){name, file};
    Defect defect = image_read(container->arena, file, &member->image);
    if (defect.kind) {
        return defect;
    }
    if (container->members.count && container->members.items[0]->image.arch != member->image.arch) {
        return (Defect){DEFECT_DAMAGED,
                        "it is for another architecture than the members before it"};
    }
    PUSH(container->arena, container->members, member);
    return defect;
}

static Defect add_entry(Container *container, ArchiveEntry entry, bool is_thin) {
    Arena *arena = container->arena;
    if (is_thin &&
        !mapped_files_open(container->files,
                           path_canonical(container->files->arena,
                                          path_directory(arena, container->path), entry.name),
                           &entry.bytes)) {
        return (Defect){DEFECT_DAMAGED, copy_string(arena, strerror(errno))};
    }
    return add_member(container, entry.name, (ImageFile){entry.bytes});
}

static bool has_code(const Container *container) {
    EACH (member, container->members) {
        if ((*member)->image.functions.count) {
            return true;
        }
    }
    return false;
}

/* An archive is foreign only if no member is for Arm. One without code, as an import is, is passed
 * over. */
static Defect add_archive(Container *container, Bytes bytes) {
    Arena *arena = container->arena;
    ArchiveEntries entries = {0};
    if (!archive_list(arena, bytes, &entries)) {
        return (Defect){DEFECT_DAMAGED, "it is a damaged archive, or is cut short"};
    }
    if (is_thin_archive(bytes) && !container->files) {
        return (Defect){DEFECT_UNSUPPORTED, "it is a thin archive, whose members are other files"};
    }
    Defect firsts[DEFECT_DAMAGED + 1] = {{0}};
    EACH (entry, entries) {
        Defect defect = add_entry(container, *entry, is_thin_archive(bytes));
        if (defect.kind && !firsts[defect.kind].kind) {
            defect.reason =
                format(arena, "its member %s cannot be read: %s", entry->name, defect.reason);
            firsts[defect.kind] = defect;
        }
    }
    Defect foreign = firsts[DEFECT_FOREIGN];
    if (firsts[DEFECT_DAMAGED].kind) {
        return firsts[DEFECT_DAMAGED];
    }
    if (foreign.kind) {
        return container->members.count ? (Defect){DEFECT_UNSUPPORTED, foreign.reason}
                                        : defect_foreign(arena, foreign.machine);
    }
    return firsts[DEFECT_UNSUPPORTED].kind ? firsts[DEFECT_UNSUPPORTED]
           : has_code(container)           ? (Defect){0}
                                           : firsts[DEFECT_NO_CODE];
}

Defect container_open(Container *container, Bytes bytes) {
    if (!bytes.size) {
        return (Defect){DEFECT_NO_CODE, "it is empty"};
    }
    if (BYTES_START_WITH(bytes, "/* GNU ld script")) {
        return (Defect){DEFECT_NO_CODE, "it is a linker script; name the libraries that it lists"};
    }
    if (is_archive(bytes)) {
        return add_archive(container, bytes);
    }
    Bytes debug =
        container->files ? debug_file_find(container->files, container->path, bytes) : (Bytes){0};
    return add_member(container, NULL, (ImageFile){bytes, debug});
}
