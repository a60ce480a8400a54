#include "sema/parse/precompile/trace.h"

#include "sema/libclang/internals.h"
#include "sema/libclang/strings.h"
#include "sema/parse/dependencies.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    EventKind kind;
    unsigned start, end;
} TracedLine;

typedef struct {
    LIST(TracedLine) lines; /* each #undef and #pragma, skipped or not */
    bool is_doubtful, has_conditions;
} Directives;

typedef struct {
    Visit visit; /* first, so that a Visit is also its Frame */
    const Directives *directives;
    size_t lines_done;
    unsigned base;        /* the number of its first location; 0 until something there shows it */
    unsigned included_at; /* the number of a location in its #include */
    Event resumption;
    bool is_repeat;
} IncludeFrame;

typedef struct {
    unsigned start, end;
} NumberRange;

typedef struct {
    Tracer *tracer;
    Arena *arena;
    CXTranslationUnit unit;
    Trace trace;
    Map first_frames;
    LIST(IncludeFrame *) open;
    size_t frames_entered;
    LIST(NumberRange) skipped;
    NumberRange last_include;
    const Visit *last_includer;
} Replay;

static Directives read_directives(Arena *arena, const char *bytes, size_t size) {
    Lexer lexer = {bytes + byte_order_mark_size(bytes, size), bytes + size};
    Directives directives = {.is_doubtful = lexer_may_err(lexer)};
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (!token.opens_line || token.size != 1 || token.start[0] != '#') {
            continue;
        }
        Token keyword = lexer_next_in_line(&lexer);
        unsigned start = (unsigned)(lexer.at - bytes);
        while (lexer_next_in_line(&lexer).kind) {
        }
        bool is_undef = token_is(keyword, "undef");
        directives.has_conditions |= token_is(keyword, "endif");
        if (is_undef || token_is(keyword, "pragma")) {
            PUSH(arena, directives.lines,
                 (TracedLine){is_undef ? EVENT_UNDEF : EVENT_PRAGMA, start,
                              (unsigned)(lexer.at - bytes)});
        }
    }
    return directives;
}

static const Directives *directives_of(Tracer *tracer, const char *bytes, size_t size) {
    uint64_t key[] = {size, contents_hash(bytes, size)};
    Directives *directives = map_get_bytes(&tracer->texts, key, sizeof key);
    if (!directives) {
        directives = NEW(&tracer->arena, Directives);
        *directives = read_directives(&tracer->arena, bytes, size);
        map_put_bytes(&tracer->arena, &tracer->texts, key, sizeof key, directives);
    }
    return directives;
}

static void add_frame(CXFile file, CXSourceLocation *includes, unsigned depth, CXClientData data) {
    Replay *replay = data;
    IncludeFrame *frame = NEW(replay->arena, IncludeFrame);
    const IncludeFrame *first =
        map_get_bytes(&replay->first_frames, (const void *)&file, sizeof file);
    if (first) {
        *frame = (IncludeFrame){first->visit, first->directives, .is_repeat = true};
    } else {
        Visit *visit = &frame->visit;
        *visit = (Visit){file, take_string(replay->arena, clang_getFileName(file))};
        visit->bytes = clang_getFileContents(replay->unit, file, &visit->size);
        replay->trace.is_doubtful |= !visit->bytes;
        visit->bytes = visit->bytes ? visit->bytes : "";
        frame->directives = directives_of(replay->tracer, visit->bytes, visit->size);
        replay->trace.is_doubtful |= frame->directives->is_doubtful;
        map_put_bytes(replay->arena, &replay->first_frames, (const void *)&file, sizeof file,
                      frame);
    }
    frame->included_at = depth ? location_number(includes[0]) : 0;
    PUSH(replay->arena, replay->trace.visits, &frame->visit);
}

static int compare_numbers(const void *left_item, const void *right_item) {
    const NumberRange *left = left_item;
    const NumberRange *right = right_item;
    return (left->start > right->end) - (left->end < right->start);
}

static NumberRange numbers_of(CXSourceRange range) {
    return (NumberRange){location_number(clang_getRangeStart(range)),
                         location_number(clang_getRangeEnd(range))};
}

static void read_skipped(Replay *replay) {
    CXSourceRangeList *ranges = clang_getAllSkippedRanges(replay->unit);
    for (unsigned index = 0; index < ranges->count; index++) {
        if (!is_precompiled(clang_getRangeStart(ranges->ranges[index]))) {
            PUSH(replay->arena, replay->skipped, numbers_of(ranges->ranges[index]));
        }
    }
    clang_disposeSourceRangeList(ranges);
    SORT(replay->skipped, compare_numbers);
}

static bool is_skipped(const Replay *replay, unsigned number) {
    return replay->skipped.count &&
           bsearch(&(NumberRange){number, number}, replay->skipped.items, replay->skipped.count,
                   sizeof(NumberRange), compare_numbers);
}

static void add_lines_before(Replay *replay, IncludeFrame *frame, size_t offset) {
    const Directives *directives = frame->directives;
    const char *bytes = frame->visit.bytes;
    for (; frame->lines_done < directives->lines.count; frame->lines_done++) {
        const TracedLine *line = &directives->lines.items[frame->lines_done];
        if (line->start > offset) {
            return;
        }
        if (!frame->base && directives->has_conditions) {
            /* libclang gives locations in a file's first reading only. */
            replay->trace.is_doubtful |= frame->is_repeat;
            frame->base =
                location_number(clang_getLocationForOffset(replay->unit, frame->visit.file, 0));
        }
        if (!frame->base || !is_skipped(replay, frame->base + line->start)) {
            PUSH(replay->arena, replay->trace.events,
                 (Event){line->kind,
                         &frame->visit,
                         line->start,
                         {bytes + line->start, bytes + line->end, true}});
        }
    }
}

static void leave_file(Replay *replay) {
    IncludeFrame *frame = replay->open.items[--replay->open.count];
    add_lines_before(replay, frame, frame->visit.size);
    if (replay->open.count) {
        PUSH(replay->arena, replay->trace.events, frame->resumption);
    }
}

/* Leaves the files above the one that holds a location. The command line's come before the main
 * file, and are taken as its children. */
static IncludeFrame *return_to(Replay *replay, CXFile file, unsigned base) {
    size_t depth = replay->open.count - 1;
    while (depth && replay->open.items[depth]->base != base) {
        depth--;
    }
    bool is_known = replay->open.items[depth]->base == base;
    if (file && !is_known && LAST(replay->open)->visit.file == file && !LAST(replay->open)->base) {
        depth = replay->open.count - 1;
    }
    while (replay->open.count > depth + 1) {
        leave_file(replay);
    }
    IncludeFrame *frame = LAST(replay->open);
    if (!file) {
        return NULL;
    }
    if (frame->visit.file != file || (frame->base && frame->base != base)) {
        replay->trace.is_doubtful = true;
        return NULL;
    }
    frame->base = base;
    return frame;
}

static void add_inclusion(Replay *replay, Event event) {
    CXFile found = clang_getIncludedFile(event.cursor);
    NumberRange extent = numbers_of(clang_getCursorExtent(event.cursor));
    Event resumption = {EVENT_RESUME, event.visit, event.offset};
    IncludeFrame *next = replay->frames_entered < replay->trace.visits.count
                             ? (IncludeFrame *)replay->trace.visits.items[replay->frames_entered]
                             : NULL;
    const Event *before = replay->trace.events.count ? &LAST(replay->trace.events) : NULL;
    event.is_asking = before && before->kind == EVENT_DEFINE && before->visit &&
                      before->visit == event.visit && starts_with(before->text.at, "__need_");
    if (next && next->included_at >= extent.start && next->included_at <= extent.end) {
        replay->frames_entered++;
        next->visit.parent = event.visit;
        next->visit.is_asked = event.is_asking;
        next->resumption = resumption;
        event.entered = &next->visit;
        PUSH(replay->arena, replay->open, next);
    }
    replay->last_include = extent;
    replay->last_includer = event.visit;
    event.kind = EVENT_INCLUDE;
    event.included = found ? take_string(replay->arena, clang_getFileName(found)) : "";
    PUSH(replay->arena, replay->trace.events, event);
    if (!event.entered) {
        PUSH(replay->arena, replay->trace.events, resumption);
    }
}

/* The expansion may end in another macro's name, which takes the next arguments. */
static void take_call(Lexer *text) {
    Lexer call = *text;
    lexer_next(&call);
    for (Lexer ahead = call; token_is(lexer_next(&ahead), "(") && lexer_skip_group(&ahead);) {
        call = ahead;
    }
    text->end = call.at;
}

static void take_line(Lexer *text) {
    Lexer line = *text;
    while (lexer_next_in_line(&line).kind) {
    }
    text->end = line.at;
}

static enum CXChildVisitResult add_entity(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Replay *replay = data;
    if (!clang_isPreprocessing(cursor.kind)) {
        return CXChildVisit_Break; /* the record comes before all declarations */
    }
    CXSourceLocation location = clang_getCursorLocation(cursor);
    unsigned number = location_number(location);
    Event event = {.cursor = cursor};
    CXFile file = NULL;
    clang_getFileLocation(location, &file, NULL, NULL, &event.offset);
    if (number >= replay->last_include.start && number < replay->last_include.end) {
        event.visit = replay->last_includer; /* a macro that names the header */
    } else {
        IncludeFrame *frame = return_to(replay, file, number - event.offset);
        if (frame) {
            add_lines_before(replay, frame, event.offset);
            event.visit = &frame->visit;
            frame->visit.is_system = clang_Location_isInSystemHeader(location);
        }
    }
    if (cursor.kind == CXCursor_InclusionDirective) {
        add_inclusion(replay, event);
        return CXChildVisit_Continue;
    }
    event.kind = cursor.kind == CXCursor_MacroDefinition ? EVENT_DEFINE : EVENT_EXPAND;
    if (event.visit) {
        const char *bytes = event.visit->bytes;
        event.text = (Lexer){bytes + event.offset, bytes + event.visit->size, true};
        (event.kind == EVENT_DEFINE ? take_line : take_call)(&event.text);
    }
    PUSH(replay->arena, replay->trace.events, event);
    return CXChildVisit_Continue;
}

Trace trace_read(Tracer *tracer, Arena *arena, CXTranslationUnit unit) {
    Replay replay = {tracer, arena, unit, .frames_entered = 1};
    clang_getInclusions(unit, add_frame, &replay);
    if (!replay.trace.visits.count) {
        return (Trace){.is_doubtful = true};
    }
    read_skipped(&replay);
    IncludeFrame *main_file = (IncludeFrame *)replay.trace.visits.items[0];
    main_file->base = location_number(clang_getLocationForOffset(unit, main_file->visit.file, 0));
    PUSH(arena, replay.open, main_file);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), add_entity, &replay);
    while (replay.open.count) {
        leave_file(&replay);
    }
    replay.trace.is_doubtful |= replay.frames_entered != replay.trace.visits.count;
    return replay.trace;
}
