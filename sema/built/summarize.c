#include "sema/built/summarize.h"

#include "sema/built/context.h"
#include "sema/built/lines.h"
#include "sema/built/symbols.h"
#include "sema/disassembly/recovery.h"
#include "sema/formats/attributes.h"
#include "sema/lift/summarize.h"

#include <inttypes.h>

enum { MOST_UNSIGNED_MEMBERS = 8 };

/* Members are asked about in turn, so only one's debugging information is open. */
typedef struct {
    Arena *arena;
    const char *file;
    bool is_packed;
    const Member *member;
    Lines *lines;
    LibraryContext libraries;
} BuiltReader;

static const Member *member_of(const Image *image) {
    return (const Member *)((const char *)image - offsetof(Member, image));
}

static Span source_line(BuiltReader *reader, const Image *image, const ImageSection *section,
                        uint64_t address) {
    if (!reader->is_packed && reader->member != member_of(image)) {
        if (reader->lines) {
            lines_close(reader->lines);
        }
        reader->member = member_of(image);
        reader->lines =
            lines_open(reader->arena, reader->member, path_directory(reader->arena, reader->file));
    }
    return reader->lines ? lines_find(reader->lines, section, address) : (Span){0};
}

static Span locate(void *context, const Image *image, const ImageSection *section,
                   uint64_t address) {
    BuiltReader *reader = context;
    Span span = source_line(reader, image, section, address);
    return span.file ? span : (Span){reader->file, 1, 1, 1, 1};
}

static const char *describe(void *context, const Image *image, const ImageSection *section,
                            uint64_t address) {
    BuiltReader *reader = context;
    const char *member = member_of(image)->name;
    if (source_line(reader, image, section, address).file) {
        return NULL;
    }
    return format(reader->arena, "at 0x%" PRIx64 "%s%s", address, member ? " of " : "",
                  member ? member : "");
}

static const char *demangle(void *context, const char *symbol) {
    return symbol_demangled(((BuiltReader *)context)->arena, symbol);
}

static StringList find_outside_tests(void *context, StringList imports) {
    return context_read(&((BuiltReader *)context)->libraries, imports);
}

static void add_context(Arena *arena, const BuiltRequest *request, const LibraryContext *libraries,
                        Result *result) {
    context_join(libraries, &result->functions);
    result->context = libraries->paths;
    EACH (path, libraries->paths) {
        PUSH(arena, result->notices,
             format(arena, "%s relies on the CPU tests of %s, which was read for those alone",
                    path_base_name(request->file),
                    path_relative(arena, path_directory(arena, request->file), *path)));
    }
}

/* Distributions strip the compiler's signature from every member of a library. */
static bool has_lost_signatures(const Container *container) {
    EACH (member, container->members) {
        if (!BYTES_START_WITH((*member)->file.bytes, ELFMAG) ||
            image_section_named(&(*member)->image, ".comment")) {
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
        count +=
            (*member)->image.has_frames && (*member)->image.arch->objects->unwinds_all_compiled;
    }
    return count * 2 > container->members.count;
}

static void note_losses(Arena *arena, const BuiltRequest *request, uint64_t unread_bytes,
                        bool has_names, Result *result) {
    if (unread_bytes) {
        PUSH(arena, result->unread,
             (Unread){
                 {request->file},
                 "they lie among the code, and were taken as data because nothing leads to them",
                 .subject = format(arena, "%" PRIu64 " bytes", unread_bytes)});
    }
    if (!has_names && !request->is_packed) {
        PUSH(arena, result->notices,
             format(arena,
                    "%s is stripped: only exported functions have names, and there are no source "
                    "lines; check it before stripping, or unpack its debugging package beside it",
                    path_base_name(request->file)));
    }
}

static FeatureSet floor_for(const BuiltRequest *request, const Arch *arch) {
    return request->baseline && request->baseline->arch == arch ? request->baseline->instructions
                                                                : 0;
}

static void add_unreached(Arena *arena, const BuiltRequest *request, const Member *member,
                          GapNeeds needs, Result *result) {
    FeatureSet floor = floor_for(request, member->image.arch);
    EACH (gap, needs) {
        const char *place = format(arena, "the code at 0x%" PRIx64 "%s%s", gap->address,
                                   member->name ? " of " : "", member->name ? member->name : "");
        PUSH(arena, result->unreached,
             (UnreachedUse){place, gap->need ? need_nearest(gap->need, floor) : 0, !gap->need});
    }
}

/* The highest of its members'. Assembly often says nothing. */
static CoreProfile profile_of(const Container *container) {
    CoreProfile highest = PROFILE_OTHER;
    EACH (member, container->members) {
        CoreProfile profile = image_profile(&(*member)->image);
        highest = profile > highest ? profile : highest;
    }
    return highest;
}

static void note_profile(CoreProfile profile, Result *result) {
    result->enabled |= profile ? FEATURE_BIT(M_PROFILE) : 0;
    result->assembled_for = profile == PROFILE_ARMV6_M      ? 0
                            : profile == PROFILE_M_BASELINE ? FEATURE_BIT(HWDIV)
                                                            : FEATURE_BIT(HWDIV) | FEATURE_BIT(SAT);
}

Result built_summarize(Arena *arena, const BuiltRequest *request, Container *container) {
    BuiltReader reader = {arena, request->file, request->is_packed};
    CoreProfile profile = profile_of(container);
    size_t unlifted = 0;
    MachineCode code = {arena,
                        profile ? decoder_for_m_profile(request->decoder) : request->decoder,
                        .is_alone = request->is_alone,
                        .is_packed = request->is_packed,
                        .unlifted = &unlifted,
                        .context = &reader,
                        .locate = locate,
                        .describe = describe,
                        .demangle = demangle,
                        .find_outside_tests = container->files ? find_outside_tests : NULL};
    reader.libraries = (LibraryContext){container, &code};
    Result result = {0};
    uint64_t unread_bytes = 0;
    bool has_names = true;
    bool is_unsigned = has_lost_signatures(container);
    bool has_frames = is_unsigned && has_mostly_frames(container);
    Platform platform = PLATFORM_UNKNOWN;
    EACH (member, container->members) {
        Image *image = &(*member)->image;
        image->is_hand_written &= !is_unsigned;
        image->has_frames |= has_frames;
        Recovery recovery = image_recover(container->arena, code.decoder, image);
        unread_bytes += recovery.unread_bytes;
        add_unreached(arena, request, *member, recovery.needs, &result);
        has_names &= image->has_symbol_table || !recovery.was_needed ||
                     !BYTES_START_WITH((*member)->file.bytes, ELFMAG);
        platform = platform > PLATFORM_LINUX ? platform : image->platform;
        PUSH(container->arena, code.images, image);
    }
    code.reserves_x18 =
        platform == PLATFORM_ANDROID || platform == PLATFORM_APPLE || platform == PLATFORM_WINDOWS;
    const Arch *arch = code.images.count ? code.images.items[0]->arch : arches[ARCH_AARCH64];
    code.floor = floor_for(request, arch);
    code.needs_only_toolchain =
        code.images.count == 1 && context_is_toolchain(code.images.items[0]);
    code.triple = platform_triple(arena, platform, arch->triple);
    result = (Result){.arch = arch,
                      .triple = code.triple,
                      .target_name = arch->name,
                      .enabled = arch->universal,
                      .unreached = result.unreached};
    note_profile(profile, &result);
    result.instructions = machine_summarize(&code, &result.functions);
    result.is_linked = code.images.count == 1 && !code.images.items[0]->is_object;
    /* Its users are better served by the solver's models than by its code. */
    if (result.is_linked &&
        is_of_toolchain(path_base_name(request->member ? request->member : request->file))) {
        EACH (summary, result.functions) {
            summary->is_shared = false;
        }
    }
    if (reader.lines) {
        lines_close(reader.lines);
    }
    if (!result.instructions && unread_bytes) {
        return (Result){.failure = "none of its instructions could be read"};
    }
    add_context(arena, request, &reader.libraries, &result);
    note_losses(arena, request, unread_bytes, has_names, &result);
    if (unlifted && request->baseline) {
        PUSH(arena, result.unread,
             (Unread){{request->file},
                      "they are far from its kernels, and were only scanned for their features and "
                      "for the addresses that they name",
                      .subject = format(arena, "%zu instructions", unlifted)});
    }
    return result;
}
