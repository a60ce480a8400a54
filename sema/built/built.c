#include "sema/built/built.h"

#include "sema/built/lines.h"
#include "sema/built/symbols.h"
#include "sema/lift/summarize.h"
#include "sema/machine/recovery.h"

#include <inttypes.h>

enum { MOST_UNSIGNED_MEMBERS = 8 };

/* Members are asked about in turn, so only one's debugging information is open. */
typedef struct {
    Arena *arena;
    const Unit *unit;
    const Member *member;
    Lines *lines;
} Locator;

bool is_built_unit(const Unit *unit) {
    return strings_contain(unit->flags, BUILT_FLAG);
}

static const Member *member_of(const Image *image) {
    return (const Member *)((const char *)image - offsetof(Member, image));
}

static Span source_line(Locator *locator, const Image *image, const ImageSection *section,
                        uint64_t address) {
    if (locator->member != member_of(image)) {
        if (locator->lines) {
            lines_close(locator->lines);
        }
        locator->member = member_of(image);
        locator->lines = lines_open(locator->arena, locator->member,
                                    path_directory(locator->arena, locator->unit->file));
    }
    return locator->lines ? lines_find(locator->lines, section, address) : (Span){0};
}

static Span locate(void *context, const Image *image, const ImageSection *section,
                   uint64_t address) {
    Locator *locator = context;
    Span span = source_line(locator, image, section, address);
    return span.file ? span : (Span){locator->unit->file, 1, 1, 1, 1};
}

static const char *describe(void *context, const Image *image, const ImageSection *section,
                            uint64_t address) {
    Locator *locator = context;
    const char *member = member_of(image)->name;
    if (source_line(locator, image, section, address).file) {
        return NULL;
    }
    return format(locator->arena, "at 0x%" PRIx64 "%s%s", address, member ? " of " : "",
                  member ? member : "");
}

static const char *demangle(void *context, const char *symbol) {
    return symbol_demangled(((Locator *)context)->arena, symbol);
}

static const char *stripped_notice(Arena *arena, const Unit *unit, bool has_names,
                                   uint64_t unread_bytes) {
    const char *skipped =
        unread_bytes
            ? format(arena, ", and %" PRIu64 " bytes that it does not reach were taken as data",
                     unread_bytes)
            : "";
    return format(
        arena,
        "%s is stripped: %sits code was found by following execution%s; check it before stripping, "
        "or unpack its debugging package beside it",
        path_base_name(unit->file),
        has_names ? "" : "only exported functions have names, there are no source lines, ",
        skipped);
}

/* Distributions strip the compiler's signature from every member of a library. */
static bool has_lost_signatures(const Container *container) {
    EACH (member, container->members) {
        if (image_section_named(&(*member)->image, ".comment")) {
            return false;
        }
    }
    return container->members.count > MOST_UNSIGNED_MEMBERS;
}

/* There, it is the members without unwinding entries that are assembly, if most have them. On
 * 32-bit Arm, C has none. */
static bool has_mostly_frames(const Container *container) {
    size_t count = 0;
    EACH (member, container->members) {
        count += (*member)->image.has_frames && (*member)->image.is_aarch64;
    }
    return count * 2 > container->members.count;
}

Result built_summarize(Arena *arena, Decoder *decoder, const Unit *unit, Container *container) {
    Locator locator = {arena, unit};
    MachineCode code = {arena,
                        decoder,
                        .is_alone = strings_contain(unit->flags, ALONE_FLAG),
                        .context = &locator,
                        .locate = locate,
                        .describe = describe,
                        .demangle = demangle};
    Recovery all = {0};
    bool has_names = true;
    bool is_unsigned = has_lost_signatures(container);
    bool has_frames = is_unsigned && has_mostly_frames(container);
    EACH (member, container->members) {
        Image *image = &(*member)->image;
        image->is_hand_written &= !is_unsigned;
        image->has_frames |= has_frames;
        Recovery recovery = image_recover(container->arena, decoder, image);
        all = (Recovery){all.was_needed || recovery.was_needed,
                         all.unread_bytes + recovery.unread_bytes};
        has_names &= image->has_symbol_table || !recovery.was_needed;
        code.reserves_x18 |= image->platform == PLATFORM_ANDROID ||
                             image->platform == PLATFORM_APPLE ||
                             image->platform == PLATFORM_WINDOWS;
        PUSH(container->arena, code.images, image);
    }
    const Arch *arch = code.images.count ? code.images.items[0]->arch : arches[ARCH_AARCH64];
    Result result = {.arch = arch,
                     .triple = arch->triple,
                     .target_name = arch->name,
                     .enabled = arch->universal};
    result.instructions = machine_summarize(&code, &result.functions);
    if (locator.lines) {
        lines_close(locator.lines);
    }
    if (all.was_needed && (!has_names || all.unread_bytes)) {
        PUSH(arena, result.notices, stripped_notice(arena, unit, has_names, all.unread_bytes));
    }
    return result;
}

/* A decoder remembers each word, which would add up over many files, so each has its own. */
Result built_read(Arena *arena, const Unit *unit) {
    Decoder *decoder = decoder_open();
    Arena scratch = {0};
    Container container = {&scratch};
    const char *defect = container_open(&container, unit->file);
    Result result = defect ? (Result){.failure = copy_string(arena, defect)}
                           : built_summarize(arena, decoder, unit, &container);
    container_close(&container);
    decoder_close(decoder);
    arena_close(&scratch);
    return result;
}
