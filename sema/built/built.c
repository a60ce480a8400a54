#include "sema/built/built.h"

#include "sema/built/formats.h"
#include "sema/built/package.h"
#include "sema/built/summarize.h"
#include "sema/built/universal.h"

#include <errno.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Unit *unit;
    MappedFiles *files;     /* NULL if the disk is not to be looked at */
    const Target *baseline; /* may be NULL */
    Result result;
    bool has_arm_code;
} BuiltReading;

bool is_built_unit(const Unit *unit) {
    return strings_contain(unit->flags, BUILT_FLAG);
}

/* A decoder remembers each word, which would add up over many files, so each has its own. */
static Defect read_alone(const BuiltReading *reading, Arena *arena, const char *member, Bytes bytes,
                         Result *result) {
    const Unit *unit = reading->unit;
    bool is_packed = member != NULL;
    Arena scratch = {0};
    Container container = {&scratch, is_packed ? NULL : reading->files, unit->file};
    Defect defect = container_open(&container, bytes);
    if (defect.kind) {
        defect.reason = copy_string(arena, defect.reason);
        defect.machine = defect.machine ? copy_string(arena, defect.machine) : NULL;
    } else {
        BuiltRequest request = {decoder_open(),
                                unit->file,
                                is_packed || strings_contain(unit->flags, ALONE_FLAG),
                                is_packed,
                                reading->baseline,
                                member};
        *result = built_summarize(arena, &request, &container);
        defect = (Defect){result->failure ? DEFECT_UNSUPPORTED : DEFECT_NONE, result->failure};
        decoder_close(request.decoder);
    }
    arena_close(&scratch);
    return defect;
}

static void add_coded(BuiltReading *reading, const char *name, Result *result) {
    Arena scratch = {0};
    result->packed = summaries_pack(&scratch, result->functions);
    result->functions = (SummaryList){0};
    Codec writer = codec_writer(&scratch);
    CODE(&writer, Result, result);
    Buffer coded = {"", copy_bytes(reading->arena, writer.output.bytes, writer.output.size),
                    writer.output.size};
    PUSH(reading->arena, reading->result.members, (MemberResult){name, NULL, coded});
    reading->has_arm_code = true;
    arena_close(&scratch);
}

static void name_member(Arena *arena, const char *name, Result *result) {
    EACH (unread, result->unread) {
        unread->subject = unread->subject ? format(arena, "%s: %s", name, unread->subject) : name;
    }
}

static void add_defect(BuiltReading *reading, const char *name, Defect defect) {
    Arena *arena = reading->arena;
    if (defect.kind == DEFECT_FOREIGN) {
        PUSH(arena, reading->result.members,
             (MemberResult){name, copy_string(arena, defect.machine), {""}});
    } else if (defect.kind == DEFECT_UNSUPPORTED) {
        PUSH(arena, reading->result.unread,
             (Unread){{reading->unit->file},
                      copy_string(arena, defect.reason),
                      .may_hide_feature = true,
                      .subject = name});
    } else if (defect.kind == DEFECT_DAMAGED) {
        const char *failure =
            name ? format(arena, "its member %s cannot be read: %s", name, defect.reason)
                 : copy_string(arena, defect.reason);
        add_coded(reading, name, &(Result){.failure = failure});
    }
}

static void add_member(BuiltReading *reading, const char *name, Bytes bytes) {
    Arena scratch = {0};
    Result result = {0};
    Defect defect = read_alone(reading, &scratch, name, bytes, &result);
    if (defect.kind) {
        add_defect(reading, name, defect);
    } else {
        result_sum_up(&scratch, reading->unit->file, &result);
        if (name) {
            name_member(&scratch, name, &result);
        }
        add_coded(reading, name, &result);
    }
    arena_close(&scratch);
}

/* The slice that a device loads has the file's own name. That is arm64e only if there is no arm64.
 */
static void add_slices(BuiltReading *reading, const char *name, Bytes bytes) {
    Arena *arena = reading->arena;
    UniversalSlices slices = {0};
    if (!universal_list(arena, bytes, &slices)) {
        add_defect(reading, name, defect_damaged());
        return;
    }
    const char *loaded = "arm64e";
    EACH (slice, slices) {
        loaded = equal(slice->name, "arm64") ? slice->name : loaded;
    }
    EACH (slice, slices) {
        const char *own = name ? format(arena, "%s(%s)", name, slice->name) : slice->name;
        if (equal(slice->name, loaded)) {
            add_member(reading, name, slice->bytes);
        } else if (equal(slice->name, "arm64e")) {
            add_defect(reading, own, defect_foreign(arena, slice->name));
        } else {
            add_member(reading, own, slice->bytes);
        }
    }
}

/* The name is NULL for the unit's own file. */
static void visit(void *context, const char *name, Bytes bytes) {
    BuiltReading *reading = context;
    name = name ? copy_string(reading->arena, name) : NULL;
    if (is_universal(bytes)) {
        add_slices(reading, name, bytes);
    } else {
        add_member(reading, name, bytes);
    }
}

const char *no_arm_code(Arena *arena, StringList machines) {
    strings_sort(&machines);
    return machines.count ? format(arena, "it holds no Arm code, only code for %s",
                                   strings_join(arena, machines, " and "))
                          : "it holds no Arm code: it has no object, library or program";
}

static const char *why_empty(const BuiltReading *reading) {
    Arena *arena = reading->arena;
    if (reading->result.unread.count) {
        return format(arena, "it holds no Arm code that can be read: %s",
                      unread_reason(arena, reading->result.unread.items));
    }
    StringList machines = {0};
    EACH (member, reading->result.members) {
        strings_add_once(arena, &machines, member->machine);
    }
    return no_arm_code(arena, machines);
}

static Result read_file(BuiltReading *reading, Bytes bytes) {
    Arena *arena = reading->arena;
    const char *path = reading->unit->file;
    Result *result = &reading->result;
    bool is_found = strings_contain(reading->unit->flags, FOUND_FLAG);
    PackageVisitor visitor = {reading, looks_built, visit};
    if (is_package(bytes)) {
        /* Read from the file, it leaves no pages behind in our memory. */
        result->failure = reading->files ? package_walk_file(arena, path, bytes, visitor)
                                         : package_walk_bytes(arena, path, bytes, visitor);
    } else if (is_found || is_universal(bytes)) {
        visit(reading, NULL, bytes);
    } else {
        result->failure = read_alone(reading, arena, NULL, bytes, result).reason;
        return *result;
    }
    result->is_container = true;
    if (!result->failure && !reading->has_arm_code && !is_found) {
        result->failure = why_empty(reading);
    }
    return *result;
}

Result built_read_bytes(Arena *arena, const Unit *unit, Bytes bytes) {
    return read_file(&(BuiltReading){arena, unit}, bytes);
}

Result built_read(Arena *arena, const Unit *unit, const Target *baseline, StringList *sought) {
    MappedFiles files = {arena};
    Bytes bytes = {0};
    Result result = mapped_files_open(&files, unit->file, &bytes)
                        ? read_file(&(BuiltReading){arena, unit, &files, baseline}, bytes)
                        : (Result){.failure = copy_string(arena, strerror(errno))};
    mapped_files_close(&files);
    *sought = files.sought;
    return result;
}
