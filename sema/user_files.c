#include "sema/user_files.h"

#include "build_info.h"
#include "sema/scan.h"
#include "sema/stand_ins.h"
#include "support/text.h"

/* How often each line of a file was skipped, as differences from the line before. */
typedef struct {
    Source *source;
    int inclusions;
    int *skip_changes;
} Tally;

typedef struct {
    Facts *facts;
    Map by_path;
    LIST(Tally *) tallies;
} Census;

bool is_user_location(Facts *facts, CXSourceLocation location) {
    if (clang_Location_isInSystemHeader(location) && !facts->pass->checks->in_system_headers) {
        return false;
    }
    Source *source = place_at(facts->places, location).source;
    return source && !is_stand_in(source) && !starts_with(source->path, NEONCHECK_RESOURCE_DIR) &&
           !starts_with(source->path, MADE_UP_FOLDER);
}

static void count_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth,
                            CXClientData data) {
    Census *census = data;
    Facts *facts = census->facts;
    const char *name = take_string(facts->arena, clang_getFileName(file));
    for (Header header = 0; header < HEADER_COUNT; header++) {
        if (depth && !facts->includes[header].source && equal(name, stand_in_path(header))) {
            unsigned level = 0;
            while (level + 1 < depth && !is_user_location(facts, stack[level])) {
                level++;
            }
            Place place = place_at(facts->places, stack[level]);
            facts->includes[header] =
                place.source ? place : (Place){places_source(facts->places, file)};
        }
    }
    if (!is_user_location(facts, clang_getLocationForOffset(facts->places->unit, file, 0))) {
        return;
    }
    Source *source = places_source(facts->places, file);
    Tally *tally = map_get(&census->by_path, source->path);
    if (!tally) {
        tally = NEW(facts->arena, Tally);
        tally->source = source;
        map_put(facts->arena, &census->by_path, source->path, tally);
        PUSH(facts->arena, census->tallies, tally);
    }
    tally->inclusions++;
}

static void count_skipped(Census *census, CXSourceRange range) {
    Facts *facts = census->facts;
    if (!is_user_location(facts, clang_getRangeStart(range))) {
        return;
    }
    Place start = place_at(facts->places, clang_getRangeStart(range));
    Place end = place_at(facts->places, clang_getRangeEnd(range));
    Tally *tally = map_get(&census->by_path, start.source->path);
    if (!tally || start.source != end.source) {
        return;
    }
    unsigned first = place_line(facts->places, start);
    unsigned last = place_line(facts->places, end);
    if (!tally->skip_changes) {
        tally->skip_changes = NEW_ARRAY(facts->arena, int, start.source->line_starts.count + 2);
    }
    tally->skip_changes[first]++;
    tally->skip_changes[last]--;
}

/* A range runs from the directive that starts the skipping to the one that ends it. */
static SourceFile skipped_lines(Arena *arena, const Tally *tally) {
    const Source *source = tally->source;
    SourceFile file = {.path = source->path};
    int skips = 0;
    unsigned first = 0;
    for (unsigned line = 1; tally->skip_changes && line <= source->line_starts.count; line++) {
        skips += tally->skip_changes[line];
        if (skips >= tally->inclusions && !first) {
            first = line;
        } else if (skips < tally->inclusions && first) {
            const unsigned *starts = source->line_starts.items;
            Lexer text = {source->bytes + starts[first - 1], source->bytes + starts[line - 1]};
            PUSH(arena, file.skipped, (SkippedLines){first, line, names_intrinsic(text)});
            first = 0;
        }
    }
    return file;
}

void user_files_read(Facts *facts) {
    Census census = {.facts = facts};
    clang_getInclusions(facts->places->unit, count_inclusion, &census);
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(facts->places->unit);
    for (unsigned index = 0; index < skipped->count; index++) {
        count_skipped(&census, skipped->ranges[index]);
    }
    clang_disposeSourceRangeList(skipped);
    EACH (tally, census.tallies) {
        UserFile file = {
            (*tally)->source, skipped_lines(facts->arena, *tally),
            (*tally)->inclusions > 1 &&
                !clang_isFileMultipleIncludeGuarded(facts->places->unit, (*tally)->source->handle)};
        directives_read(facts->places, &file);
        facts->has_target_pragmas |= file.pragmas.count > 0;
        PUSH(facts->arena, facts->files, file);
    }
}
