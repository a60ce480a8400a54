#include "sema/built/container.h"

#include "sema/built/formats.h"
#include "sema/formats/elf.h"
#include "support/files.h"

#include <ar.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Elf *keep(Container *container, Elf *elf) {
    if (elf) {
        PUSH(container->arena, container->opened, elf);
    }
    return elf;
}

/* NULL, with the cause in errno, if it cannot be read. */
static Elf *open_file(Container *container, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return NULL;
    }
    Elf *elf = is_regular_file(path)
                   ? keep(container, elf_begin(file, ELF_C_READ_MMAP_PRIVATE, NULL))
                   : NULL;
    bool is_read = elf && elf_cntl(elf, ELF_C_FDREAD) == 0;
    close(file);
    errno = ENOEXEC;
    return is_read ? elf : NULL;
}

static const char *build_id_of(Arena *arena, Elf *elf) {
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    Text text = {.arena = arena};
    for (ssize_t index = 0; index < size; index++) {
        text_printf(&text, "%02x", ((const unsigned char *)bytes)[index]);
    }
    return size > 1 ? text_string(&text) : NULL;
}

/* It is sought beside the file, and under usr/lib/debug of each folder above, as unpacked packages
 * have it. Only the same build ID makes it the right one. */
static Elf *open_debugging_file(Container *container, Elf *elf, const char *path) {
    Arena *arena = container->arena;
    const char *id = build_id_of(arena, elf);
    const char *folder = path_directory(arena, path);
    GElf_Word checksum = 0;
    const char *link = id ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;
    StringList candidates = {0};
    if (link) {
        PUSH(arena, candidates, path_join(arena, folder, path_base_name(link)));
        PUSH(arena, candidates, format(arena, "%s/.debug/%s", folder, path_base_name(link)));
    }
    const char *name =
        id ? format(arena, "usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2) : NULL;
    const char *root = name ? folder_holding(arena, folder, name) : NULL;
    if (root) {
        PUSH(arena, candidates, path_join(arena, root, name));
    }
    EACH (candidate, candidates) {
        Elf *debug = equal(*candidate, path) ? NULL : open_file(container, *candidate);
        if (debug && equal(build_id_of(arena, debug), id)) {
            return debug;
        }
    }
    return NULL;
}

static const char *defect_of(const Image *image) {
    if (image->sections.count < 2) {
        return "it is cut short, or has no section headers";
    }
    EACH (section, image->sections) {
        if (section->flags & SHF_EXECINSTR && section->size && !section->bytes) {
            return "it holds only debugging information; name the file that it belongs to";
        }
    }
    EACH (symbol, image->symbols) {
        if (equal(symbol->name, "__gnu_lto_slim")) {
            return "it holds no machine code yet (-flto); check the linked file";
        }
    }
    return NULL;
}

static const char *read_member(Container *container, Member *member, const char *path) {
    Arena *arena = container->arena;
    GElf_Ehdr header;
    if (elf_kind(member->elf) != ELF_K_ELF || !gelf_getehdr(member->elf, &header)) {
        size_t size = 0;
        const char *bytes = elf_rawfile(member->elf, &size);
        const char *defect = built_format_defect(bytes, bytes ? size : 0);
        return defect ? defect : "it is no ELF file, or a damaged one";
    }
    if (header.e_machine != EM_AARCH64 && header.e_machine != EM_ARM) {
        return format(arena, "it is for %s, not for Arm", machine_title(arena, header.e_machine));
    }
    if (header.e_type != ET_REL && header.e_type != ET_EXEC && header.e_type != ET_DYN) {
        return "it is no object, library or program";
    }
    member->debug =
        header.e_type == ET_REL ? NULL : open_debugging_file(container, member->elf, path);
    const char *defect = image_read_with_symbols(arena, member->elf, member->debug, &member->image);
    defect = defect ? defect : defect_of(&member->image);
    if (!defect && container->members.count &&
        container->members.items[0]->image.arch != member->image.arch) {
        return "it is for another architecture than the members before it";
    }
    return defect;
}

static const char *add_member(Container *container, Elf *elf, const char *name, const char *path) {
    Member *member = NEW(container->arena, Member);
    *member = (Member){name ? copy_string(container->arena, name) : NULL, elf};
    const char *defect = read_member(container, member, path);
    PUSH(container->arena, container->members, member);
    return defect && name
               ? format(container->arena, "its member %s cannot be read: %s", name, defect)
               : defect;
}

/* BSD's and Apple's archives keep a long name at the start of the member, which libelf leaves in.
 */
static const char *add_bsd_member(Container *container, Elf *elf, size_t name_size,
                                  const char *path) {
    size_t size = 0;
    char *bytes = elf_rawfile(elf, &size);
    if (!bytes || name_size > size) {
        return "it is a damaged archive";
    }
    const char *name = copy_bytes(container->arena, bytes, name_size);
    if (starts_with(name, "__.SYMDEF")) {
        return NULL;
    }
    size -= name_size;
    char *aligned = copy_bytes(container->arena, bytes + name_size, size);
    return add_member(container, keep(container, elf_memory(aligned, size)), name, path);
}

static const char *add_archive(Container *container, Elf *archive, const char *path, size_t size) {
    size_t end = SARMAG;
    for (Elf_Cmd command = ELF_C_READ_MMAP_PRIVATE; command != ELF_C_NULL && end < size;) {
        Elf *elf = keep(container, elf_begin(-1, command, archive));
        const Elf_Arhdr *header = elf ? elf_getarhdr(elf) : NULL;
        if (!header) {
            break;
        }
        end = (size_t)elf_getbase(elf) + (size_t)header->ar_size;
        end += end % 2;
        const char *name_size = after_prefix(header->ar_rawname, "#1/");
        const char *defect =
            name_size ? add_bsd_member(container, elf, strtoul(name_size, NULL, 10), path)
            : header->ar_name[0] == '/' ? NULL
                                        : add_member(container, elf, header->ar_name, path);
        if (defect) {
            return defect;
        }
        command = elf_next(elf);
    }
    return end == size || end == size + 1 ? NULL : "it is a damaged archive";
}

/* libelf does not know these. Their members are files of their own, named in the table "//". */
static const char *add_thin_archive(Container *container, const char *path, const char *bytes,
                                    size_t size) {
    Arena *arena = container->arena;
    const char *names = "";
    size_t names_size = 0;
    for (size_t at = SARMAG; at < size; at += at % 2) {
        const struct ar_hdr *header = (const struct ar_hdr *)(bytes + at);
        if (size - at < sizeof *header ||
            memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0) {
            return "it is a damaged archive";
        }
        at += sizeof *header;
        const char *field = copy_bytes(arena, header->ar_name, sizeof header->ar_name);
        size_t length =
            strtoul(copy_bytes(arena, header->ar_size, sizeof header->ar_size), NULL, 10);
        bool is_table = field[0] == '/' && strchr(" /S", field[1]);
        size_t offset = strtoul(field + 1, NULL, 10);
        if (is_table ? length > size - at : field[0] != '/' || offset >= names_size) {
            return "it is a damaged archive";
        }
        if (is_table) {
            names = field[1] == '/' ? copy_bytes(arena, bytes + at, length) : names;
            names_size = strlen(names);
            at += length;
            continue;
        }
        size_t name_size = strcspn(names + offset, "\n");
        const char *name = copy_bytes(arena, names + offset, name_size - (name_size > 0));
        const char *file = path_canonical(arena, path_directory(arena, path), name);
        Elf *elf = open_file(container, file);
        const char *defect =
            elf ? add_member(container, elf, name, file)
                : format(arena, "its member %s cannot be read: %s", name, strerror(errno));
        if (defect) {
            return defect;
        }
    }
    return NULL;
}

static const char *add_file(Container *container, Elf *elf, const char *path) {
    size_t size = 0;
    const char *bytes = elf ? elf_rawfile(elf, &size) : NULL;
    if (!bytes) {
        return "it is empty or damaged";
    }
    if (size >= SARMAG && !memcmp(bytes, THIN_ARCHIVE_MAGIC, SARMAG)) {
        return add_thin_archive(container, path, bytes, size);
    }
    return elf_kind(elf) == ELF_K_AR ? add_archive(container, elf, path, size)
                                     : add_member(container, elf, NULL, path);
}

const char *container_open(Container *container, const char *path) {
    elf_version(EV_CURRENT);
    Elf *elf = open_file(container, path);
    return elf || errno == ENOEXEC ? add_file(container, elf, path)
                                   : copy_string(container->arena, strerror(errno));
}

const char *container_open_bytes(Container *container, const char *path, char *bytes, size_t size) {
    elf_version(EV_CURRENT);
    return add_file(container, keep(container, elf_memory(bytes, size)), path);
}

void container_close(Container *container) {
    /* An archive keeps its members in a list, newest first. */
    while (container->opened.count) {
        elf_end(container->opened.items[--container->opened.count]);
    }
}
