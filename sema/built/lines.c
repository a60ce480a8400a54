#include "sema/built/lines.h"

#include "sema/built/debug_file.h"
#include "support/map.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Clang writes no .debug_aranges, on which libdw's own search depends. */
typedef struct {
    Dwarf_Addr start, end;
    Dwarf_Die unit;
    Dwarf_Die split; /* the rest of it, if -gsplit-dwarf put that in a file which is there */
} UnitRange;

struct Lines {
    Arena *arena;
    Arena scratch;
    const Member *member;
    const char *folder;
    Dwfl *session; /* for an object, whose debugging information must be relocated */
    Elf *relocated, *linked;
    Dwarf *dwarf;
    LIST(UnitRange) ranges;
    Map paths;
};

/* The usual search would also ask servers. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static void relocate(Lines *lines, Bytes object) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing,
                                             .section_address = dwfl_offline_section_address};
    int copy = memfd_create("object", MFD_CLOEXEC);
    lines->session = dwfl_begin(&callbacks);
    bool is_copied = lines->session && copy >= 0 &&
                     write(copy, object.data, object.size) == (ssize_t)object.size;
    Dwfl_Module *module =
        is_copied ? dwfl_report_offline(lines->session, "object", "object", copy) : NULL;
    Dwarf_Addr bias = 0;
    if (module) {
        dwfl_report_end(lines->session, NULL, NULL);
        lines->dwarf = dwfl_module_getdwarf(module, &bias);
        lines->relocated = dwfl_module_getelf(module, &bias);
    } else if (copy >= 0) {
        close(copy);
    }
}

static int compare_ranges(const void *left, const void *right) {
    Dwarf_Addr first = ((const UnitRange *)left)->start;
    Dwarf_Addr second = ((const UnitRange *)right)->start;
    return (first > second) - (first < second);
}

Lines *lines_open(Arena *arena, const Member *member, const char *folder) {
    const Image *image = &member->image;
    if (!member->file.debug.size && !image_section_named(image, ".debug_line") &&
        !image_section_named(image, ".zdebug_line")) {
        return NULL;
    }
    Bytes bytes = member->file.debug.size ? member->file.debug : member->file.bytes;
    if (!BYTES_START_WITH(bytes, ELFMAG)) {
        return NULL;
    }
    Lines *lines = NEW(arena, Lines);
    *lines = (Lines){arena, {0}, member, folder};
    bytes = debug_file_without_zstd(&lines->scratch, bytes);
    if (image->is_object) {
        relocate(lines, bytes);
    } else {
        lines->linked = elf_memory((char *)bytes.data, bytes.size);
        lines->dwarf = dwarf_begin_elf(lines->linked, DWARF_C_READ, NULL);
    }
    UnitRange range = {0};
    Dwarf_Addr base = 0;
    for (Dwarf_CU *unit = NULL;
         lines->dwarf &&
         !dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &range.unit, &range.split);) {
        for (ptrdiff_t next = 0;
             range.unit.addr &&
             (next = dwarf_ranges(&range.unit, next, &base, &range.start, &range.end)) > 0;) {
            PUSH(&lines->scratch, lines->ranges, range);
        }
    }
    SORT(lines->ranges, compare_ranges);
    return lines;
}

void lines_close(Lines *lines) {
    if (lines->session) {
        dwfl_end(lines->session);
    } else {
        dwarf_end(lines->dwarf);
        elf_end(lines->linked);
    }
    arena_close(&lines->scratch);
}

static UnitRange *range_at(Lines *lines, Dwarf_Addr address) {
    size_t low = 0;
    size_t high = lines->ranges.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (lines->ranges.items[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && address < lines->ranges.items[low - 1].end ? &lines->ranges.items[low - 1] : NULL;
}

static bool is_system_header(const char *path) {
    return path && (starts_with(path_base_name(path), "arm_") || starts_with(path, "/usr/")) &&
           strstr(path, "/include/");
}

static unsigned number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return (unsigned)number;
}

/* Goes down the scopes that hold the address, to the last call in the user's own files. */
static Span inlined_call(Dwarf_Die *unit, Dwarf_Addr address, Span span) {
    Dwarf_Files *files = NULL;
    Dwarf_Die *scopes = NULL;
    Dwarf_Die *around = NULL;
    bool has_scopes =
        !dwarf_getsrcfiles(unit, &files, NULL) && dwarf_getscopes(unit, address, &scopes) > 0;
    int count = has_scopes ? dwarf_getscopes_die(scopes, &around) : 0;
    for (int index = 0; index < count && is_system_header(span.file); index++) {
        Dwarf_Die *scope = &around[index];
        if (dwarf_tag(scope) == DW_TAG_inlined_subroutine) {
            span = (Span){dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL),
                          number_of(scope, DW_AT_call_line), number_of(scope, DW_AT_call_column)};
        }
    }
    free(scopes);
    free(around);
    return span;
}

static const char *canonical(Lines *lines, Dwarf_Die *unit, const char *file) {
    const char *path = map_get_bytes(&lines->paths, (const void *)&file, sizeof file);
    if (!path) {
        Dwarf_Attribute attribute;
        const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
        bool is_joined = !folder || (folder[0] != '/' && starts_with(file, folder));
        path = path_canonical(
            lines->arena,
            is_joined ? lines->folder : path_join(&lines->scratch, lines->folder, folder), file);
        map_put_bytes(&lines->scratch, &lines->paths, (const void *)&file, sizeof file, path);
    }
    return path;
}

Span lines_find(Lines *lines, const ImageSection *section, uint64_t address) {
    GElf_Shdr header = {0};
    if (lines->relocated) {
        gelf_getshdr(
            elf_getscn(lines->relocated, (size_t)(section - lines->member->image.sections.items)),
            &header);
    }
    address += header.sh_addr;
    UnitRange *range = range_at(lines, address);
    Dwarf_Die *unit = range ? &range->unit : NULL;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
    int line = 0;
    int column = 0;
    if (!row || dwarf_lineno(row, &line) || dwarf_linecol(row, &column)) {
        return (Span){0};
    }
    Span span = {dwarf_linesrc(row, NULL, NULL), (unsigned)line, (unsigned)column};
    span = is_system_header(span.file)
               ? inlined_call(range->split.addr ? &range->split : unit, address, span)
               : span;
    if (!span.file || (int)span.line <= 0) {
        return (Span){0};
    }
    span.column = span.column ? span.column : 1;
    return (Span){canonical(lines, unit, span.file), span.line, span.column, span.line,
                  span.column};
}
