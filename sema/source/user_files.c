#include "sema/source/user_files.h"

#include "build_info.h"
#include "sema/parse/prefix.h"
#include "sema/parse/scan.h"
#include "sema/parse/stand_ins.h"
#include "support/text.h"

/* What is known of a file before its UserFile is made. */
typedef struct {
    int inclusions;
    int *skip_changes; /* how often each line was skipped, as differences from the line before */
    bool is_listed;
} Tally;

typedef struct {
    Facts *facts;
    LIST(Source *) sources;
    Place latest_include; /* in a file of the user's */
} Census;

static Tally *tally_of(Facts *facts, const char *path) {
    Tally *tally = map_get(&facts->tallies, path);
    if (!tally) {
        tally = NEW(facts->arena, Tally);
        map_put(facts->arena, &facts->tallies, path, tally);
    }
    return tally;
}

static Source *user_source(Facts *facts, CXSourceLocation location) {
    if (clang_Location_isInSystemHeader(location) && !facts->pass->checks->in_system_headers) {
        return NULL;
    }
    Source *source = place_at(facts->places, location).source;
    bool is_ours =
        !source || is_stand_in(source) || starts_with(source->path, NEONCHECK_RESOURCE_DIR) ||
        starts_with(source->path, MADE_UP_FOLDER) || ends_with(source->path, PREFIX_NAME);
    return is_ours ? NULL : source;
}

/* A range runs from the directive that starts the skipping to the one that ends it. */
static SourceFile skipped_lines(Arena *arena, const Source *source, const int *changes,
                                int readings) {
    SourceFile file = {.path = source->path};
    int skips = 0;
    unsigned first = 0;
    for (unsigned line = 1; changes && line <= source->line_starts.count; line++) {
        skips += changes[line];
        if (skips >= readings && !first) {
            first = line;
        } else if (skips < readings && first) {
            const unsigned *starts = source->line_starts.items;
            Lexer text = {source->bytes + starts[first - 1], source->bytes + starts[line - 1]};
            PUSH(arena, file.skipped, (SkippedLines){first, line, names_intrinsic(text)});
            first = 0;
        }
    }
    return file;
}

static void list_file(Facts *facts, Source *source) {
    Tally *tally = tally_of(facts, source->path);
    if (tally->is_listed) {
        return;
    }
    tally->is_listed = true;
    int readings = tally->inclusions + equal(source->path, facts->pass->unit->file);
    bool is_read_again =
        readings > 1 && !clang_isFileMultipleIncludeGuarded(facts->places->unit, source->handle);
    UserFile file = {
        source,
        skipped_lines(facts->arena, source, tally->skip_changes, is_read_again ? readings : 1),
        is_read_again};
    directives_read(facts->places, &file);
    file.leaks_target |=
        file.pragmas.count && LAST(file.pragmas).targets.count && tally->inclusions;
    facts->has_target_pragmas |= file.pragmas.count > 0;
    PUSH(facts->arena, facts->files, file);
}

bool is_user_location(Facts *facts, CXSourceLocation location) {
    Source *source = user_source(facts, location);
    if (source) {
        list_file(facts, source);
    }
    return source != NULL;
}

static void note_source(Census *census, Source *source) {
    if (source && (!census->sources.count || LAST(census->sources) != source)) {
        PUSH(census->facts->arena, census->sources, source);
    }
}

static void note_inclusion(Census *census, CXCursor directive) {
    Facts *facts = census->facts;
    CXFile file = clang_getIncludedFile(directive);
    const char *name = file ? take_string(facts->arena, clang_getFileName(file)) : NULL;
    CXSourceLocation location = clang_getCursorLocation(directive);
    if (!name) {
        return;
    }
    strings_add_once(facts->arena, &facts->included, name);
    if (!clang_Location_isInSystemHeader(location) || facts->pass->checks->in_system_headers) {
        Place place = place_at(facts->places, location);
        census->latest_include = place.source ? place : census->latest_include;
        note_source(census, user_source(facts, location));
        Tally *tally = tally_of(facts, places_path(facts->places, name));
        tally->inclusions++;
        facts->rereads_prefix |=
            tally->is_listed && !clang_isFileMultipleIncludeGuarded(facts->places->unit, file);
    }
    for (Header header = 0; header < HEADER_COUNT; header++) {
        if (!facts->includes[header].source && equal(name, stand_in_path(header))) {
            facts->includes[header] = census->latest_include;
        }
    }
}

static enum CXChildVisitResult visit_directive(CXCursor cursor, CXCursor parent,
                                               CXClientData data) {
    (void)parent;
    Census *census = data;
    if (cursor.kind == CXCursor_InclusionDirective) {
        note_inclusion(census, cursor);
    } else if (cursor.kind == CXCursor_MacroDefinition) {
        note_source(census, user_source(census->facts, clang_getCursorLocation(cursor)));
    }
    /* The preprocessing record comes before all declarations. */
    return clang_isPreprocessing(cursor.kind) ? CXChildVisit_Continue : CXChildVisit_Break;
}

static void count_skipped(Census *census, CXSourceRange range) {
    Facts *facts = census->facts;
    Source *source = user_source(facts, clang_getRangeStart(range));
    Place end = source ? place_at(facts->places, clang_getRangeEnd(range)) : (Place){0};
    if (!source || source != end.source) {
        return;
    }
    unsigned first = place_line(facts->places, place_at(facts->places, clang_getRangeStart(range)));
    Tally *tally = tally_of(facts, source->path);
    if (!tally->skip_changes) {
        tally->skip_changes = NEW_ARRAY(facts->arena, int, source->line_starts.count + 2);
    }
    tally->skip_changes[first]++;
    tally->skip_changes[place_line(facts->places, end)]--;
    note_source(census, source);
}

static void inherit_files(Facts *facts, const Prefix *prefix, Place start) {
    EACH (file, prefix->files) {
        tally_of(facts, file->lines.path)->is_listed = true;
        PUSH(facts->arena, facts->files, user_file_copy(facts->arena, file));
    }
    for (Header header = 0; header < HEADER_COUNT; header++) {
        facts->includes[header] = prefix->includes[header] ? start : (Place){0};
    }
}

void user_files_read(Facts *facts) {
    CXTranslationUnit unit = facts->places->unit;
    Source *main_file = places_source(facts->places, clang_getFile(unit, facts->pass->unit->file));
    Census census = {facts, .latest_include = {main_file}};
    if (facts->pass->prefix) {
        inherit_files(facts, facts->pass->prefix, census.latest_include);
    }
    note_source(&census, facts->pass->is_prefix ? NULL : main_file);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit_directive, &census);
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(unit);
    for (unsigned index = 0; index < skipped->count; index++) {
        count_skipped(&census, skipped->ranges[index]);
    }
    clang_disposeSourceRangeList(skipped);
    EACH (source, census.sources) {
        list_file(facts, *source);
    }
}
