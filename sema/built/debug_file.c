#include "sema/built/debug_file.h"

#include "support/files.h"
#include "support/text.h"

#include <archive.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <string.h>

enum { COMPRESSED_WITH_ZSTD = 2, LARGEST_EXPANSION = 1 << 30 };

static Elf *elf_of(Bytes file) {
    elf_version(EV_CURRENT);
    return BYTES_START_WITH(file, ELFMAG) ? elf_memory((char *)file.data, file.size) : NULL;
}

static const char *build_id_of(Arena *arena, Elf *elf) {
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    Text text = {.arena = arena};
    for (ssize_t index = 0; index < size; index++) {
        text_printf(&text, "%02x", ((const unsigned char *)bytes)[index]);
    }
    return size > 1 ? text_string(&text) : NULL;
}

/* Beside the file, and under usr/lib/debug of each folder above, as unpacked packages have it. */
static StringList candidates_for(Arena *arena, Elf *elf, const char *path, const char *id) {
    const char *folder = path_directory(arena, path);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    StringList candidates = {0};
    if (link) {
        PUSH(arena, candidates, format(arena, "%s/%s", folder, path_base_name(link)));
        PUSH(arena, candidates, format(arena, "%s/.debug/%s", folder, path_base_name(link)));
    }
    const char *name = format(arena, "usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
    for (const char *below = NULL; !equal(folder, below); folder = path_directory(arena, folder)) {
        PUSH(arena, candidates, path_join(arena, folder, name));
        below = folder;
    }
    return candidates;
}

/* Only the same build ID makes it the right one. */
Bytes debug_file_find(MappedFiles *files, const char *path, Bytes file) {
    Elf *elf = elf_of(file);
    GElf_Ehdr header;
    bool is_linked = elf && gelf_getehdr(elf, &header) && header.e_type != ET_REL;
    const char *id = is_linked ? build_id_of(files->arena, elf) : NULL;
    StringList candidates = id ? candidates_for(files->arena, elf, path, id) : (StringList){0};
    elf_end(elf);
    EACH (candidate, candidates) {
        Bytes bytes = {0};
        if (equal(*candidate, path) || !mapped_files_open(files, *candidate, &bytes)) {
            continue;
        }
        Elf *debug = elf_of(bytes);
        bool is_right = equal(build_id_of(files->arena, debug), id);
        elf_end(debug);
        if (is_right) {
            return bytes;
        }
    }
    return (Bytes){0};
}

typedef struct {
    size_t index;
    GElf_Shdr header; /* as it will be */
    Bytes packed;
} CompressedSection;

static bool expand(Bytes packed, unsigned char *to, size_t size) {
    struct archive *stream = archive_read_new();
    struct archive_entry *entry = NULL;
    bool is_expanded = archive_read_support_filter_zstd(stream) == ARCHIVE_OK &&
                       archive_read_support_format_raw(stream) == ARCHIVE_OK &&
                       archive_read_open_memory(stream, packed.data, packed.size) == ARCHIVE_OK &&
                       archive_read_next_header(stream, &entry) == ARCHIVE_OK &&
                       archive_read_data(stream, to, size) == (la_ssize_t)size;
    archive_read_free(stream);
    return is_expanded;
}

static void write_header(Elf *elf, const GElf_Ehdr *file, const CompressedSection *expansion,
                         Bytes copy) {
    const GElf_Shdr *wide = &expansion->header;
    Elf32_Shdr narrow = {wide->sh_name,
                         wide->sh_type,
                         (Elf32_Word)wide->sh_flags,
                         (Elf32_Addr)wide->sh_addr,
                         (Elf32_Off)wide->sh_offset,
                         (Elf32_Word)wide->sh_size,
                         wide->sh_link,
                         wide->sh_info,
                         (Elf32_Word)wide->sh_addralign,
                         (Elf32_Word)wide->sh_entsize};
    bool is_wide = gelf_getclass(elf) == ELFCLASS64;
    size_t size = is_wide ? sizeof *wide : sizeof narrow;
    Bytes place = bytes_part(copy, file->e_shoff + expansion->index * size, size, &(bool){false});
    Elf_Data from = {is_wide ? (void *)wide : (void *)&narrow, ELF_T_SHDR, EV_CURRENT, size};
    Elf_Data to = {(void *)place.data, ELF_T_SHDR, EV_CURRENT, place.size};
    gelf_xlatetof(elf, &to, &from, file->e_ident[EI_DATA]);
}

/* libelf reads zstd only from release 0.189 on, and only if it was built to. */
Bytes debug_file_without_zstd(Arena *arena, Bytes file) {
    Elf *elf = elf_of(file);
    GElf_Ehdr header;
    LIST(CompressedSection) expansions = {0};
    size_t size = file.size;
    for (Elf_Scn *section = NULL;
         elf && gelf_getehdr(elf, &header) && (section = elf_nextscn(elf, section));) {
        CompressedSection next = {elf_ndxscn(section)};
        GElf_Chdr packing;
        if (!gelf_getshdr(section, &next.header) || !(next.header.sh_flags & SHF_COMPRESSED) ||
            !gelf_getchdr(section, &packing) || packing.ch_type != COMPRESSED_WITH_ZSTD ||
            packing.ch_size > LARGEST_EXPANSION ||
            size - file.size + packing.ch_size > LARGEST_EXPANSION) {
            continue;
        }
        next.packed =
            bytes_from(bytes_part(file, next.header.sh_offset, next.header.sh_size, &(bool){false}),
                       gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
        next.header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        next.header.sh_offset = size;
        next.header.sh_size = packing.ch_size;
        next.header.sh_addralign = 1;
        size += packing.ch_size;
        PUSH(arena, expansions, next);
    }
    if (expansions.count) {
        unsigned char *copy = memcpy(arena_alloc(arena, size), file.data, file.size);
        file = (Bytes){copy, size};
        EACH (each, expansions) {
            if (expand(each->packed, copy + each->header.sh_offset, each->header.sh_size)) {
                write_header(elf, &header, each, file);
            }
        }
    }
    elf_end(elf);
    return file;
}
