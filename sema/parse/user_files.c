#include "sema/parse/user_files.h"

#include "build_info.h"
#include "builtins/families/unjudged.h"
#include "sema/libclang/internals.h"
#include "sema/libclang/strings.h"
#include "sema/parse/precompile/prefix.h"
#include "sema/parse/stand_ins/scan.h"
#include "sema/parse/stand_ins/stand_ins.h"
#include "support/text.h"

/* What is known of a file before its UserFile is made. */
typedef struct {
    int inclusions;
    int *skip_changes; /* how often each line was skipped, as differences from the line before */
    bool is_listed;
} Tally;

typedef struct {
    Parsed *parsed;
    LIST(Source *) sources;
    Place latest_include; /* in a file of the user's */
    Map included;
    LIST(Source *) reread; /* files of the prefix */
} InclusionWalk;

static Tally *tally_of(Parsed *parsed, const char *path) {
    Tally *tally = map_get(&parsed->tallies, path);
    if (!tally) {
        tally = NEW(parsed->arena, Tally);
        map_put(parsed->arena, &parsed->tallies, path, tally);
    }
    return tally;
}

static Source *user_source(Parsed *parsed, CXSourceLocation location) {
    if (clang_Location_isInSystemHeader(location) && !parsed->pass->checks->in_system_headers) {
        return NULL;
    }
    Source *source = place_at(parsed->places, location).source;
    bool is_ours = !source || is_made_up(source) ||
                   starts_with(source->path, NEONCHECK_RESOURCE_DIR) ||
                   ends_with(source->path, PREFIX_NAME);
    return is_ours ? NULL : source;
}

/* A range runs from the directive that starts the skipping to the one that ends it. */
static SourceFile skipped_lines(Arena *arena, const Target *target, const Source *source,
                                const int *changes, int readings) {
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
            PUSH(arena, file.skipped, (SkippedLines){first, line, names_intrinsic(target, text)});
            first = 0;
        }
    }
    return file;
}

static void list_file(Parsed *parsed, Source *source) {
    Tally *tally = tally_of(parsed, source->path);
    if (tally->is_listed) {
        return;
    }
    tally->is_listed = true;
    int readings = tally->inclusions + equal(source->path, parsed->pass->unit->file);
    bool is_read_again = readings > 1 && !clang_isFileMultipleIncludeGuarded(parsed->places->unit,
                                                                             source_handle(source));
    UserFile file = {source,
                     skipped_lines(parsed->arena, parsed->pass->target, source, tally->skip_changes,
                                   is_read_again ? readings : 1),
                     is_read_again};
    directives_read(parsed->arena, &file);
    file.leaks_target |=
        file.pragmas.count && LAST(file.pragmas).targets.count && tally->inclusions;
    parsed->has_target_pragmas |= file.pragmas.count > 0;
    PUSH(parsed->arena, parsed->files, file);
}

bool is_user_location(Parsed *parsed, CXSourceLocation location) {
    Source *source = user_source(parsed, location);
    if (source) {
        list_file(parsed, source);
    }
    return source != NULL;
}

static void note_source(InclusionWalk *walk, Source *source) {
    if (source && (!walk->sources.count || LAST(walk->sources) != source)) {
        PUSH(walk->parsed->arena, walk->sources, source);
    }
}

static void note_inclusion(InclusionWalk *walk, CXCursor directive) {
    Parsed *parsed = walk->parsed;
    CXFile file = clang_getIncludedFile(directive);
    const char *name = file ? take_string(parsed->arena, clang_getFileName(file)) : NULL;
    CXSourceLocation location = clang_getCursorLocation(directive);
    if (!name) {
        return;
    }
    if (!map_get(&walk->included, name)) {
        map_put(parsed->arena, &walk->included, name, name);
        PUSH(parsed->arena, parsed->included, name);
        const char *spelling = cursor_name(parsed->arena, directive);
        const Prefix *library = parsed->pass->library;
        if (is_standard_header(spelling) &&
            !(library && map_get(&library->library->files_by_name, name))) {
            strings_add_once(parsed->arena, &parsed->standard_headers, spelling);
        }
    }
    parsed->system_inclusions += clang_Location_isInSystemHeader(location) != 0;
    if (!clang_Location_isInSystemHeader(location) || parsed->pass->checks->in_system_headers) {
        Place place = place_at(parsed->places, location);
        walk->latest_include = place.source ? place : walk->latest_include;
        note_source(walk, user_source(parsed, location));
        Tally *tally = tally_of(parsed, places_path(parsed->places, name));
        tally->inclusions++;
        if (tally->is_listed && !clang_isFileMultipleIncludeGuarded(parsed->places->unit, file)) {
            PUSH(parsed->arena, walk->reread, places_source(parsed->places, file));
        }
    }
    parsed->has_unjudged_header |= unjudged_header(name) != NULL;
    const Header *header = header_at(name);
    if (header && !inclusion_of(parsed->inclusions, header).source) {
        PUSH(parsed->arena, parsed->inclusions, (Inclusion){header, walk->latest_include});
    }
}

static enum CXChildVisitResult visit_directive(CXCursor cursor, CXCursor parent,
                                               CXClientData data) {
    (void)parent;
    InclusionWalk *walk = data;
    if (cursor.kind == CXCursor_InclusionDirective) {
        note_inclusion(walk, cursor);
    } else if (cursor.kind == CXCursor_MacroDefinition) {
        note_source(walk, user_source(walk->parsed, clang_getCursorLocation(cursor)));
    }
    /* The preprocessing record comes before all declarations. */
    return clang_isPreprocessing(cursor.kind) ? CXChildVisit_Continue : CXChildVisit_Break;
}

static void count_skipped(InclusionWalk *walk, CXSourceRange range) {
    Parsed *parsed = walk->parsed;
    Source *source = user_source(parsed, clang_getRangeStart(range));
    Place end = source ? place_at(parsed->places, clang_getRangeEnd(range)) : (Place){0};
    if (!source || source != end.source) {
        return;
    }
    unsigned first = place_line(place_at(parsed->places, clang_getRangeStart(range)));
    Tally *tally = tally_of(parsed, source->path);
    if (!tally->skip_changes) {
        tally->skip_changes = NEW_ARRAY(parsed->arena, int, source->line_starts.count + 2);
    }
    tally->skip_changes[first]++;
    tally->skip_changes[place_line(end)]--;
    note_source(walk, source);
}

static void inherit_files(Parsed *parsed, const Prefix *prefix, Place start) {
    EACH (file, prefix->files) {
        tally_of(parsed, file->lines.path)->is_listed = true;
        PUSH(parsed->arena, parsed->files, user_file_copy(parsed->arena, file));
    }
    EACH (header, prefix->headers) {
        PUSH(parsed->arena, parsed->inclusions, (Inclusion){*header, start});
    }
}

static bool has_only_macros(const Source *source) {
    Lexer lexer = {source->bytes, source->bytes + source->size};
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (token.opens_line && !token_is(token, "#")) {
            return false;
        }
    }
    return true;
}

/* Whether a further reading leaves all that the prefix told of a file true, as with a config.h. */
static bool reads_as_before(Parsed *parsed, Source *source) {
    const Tally *tally = tally_of(parsed, source->path);
    UserFile now = {source, skipped_lines(parsed->arena, parsed->pass->target, source,
                                          tally->skip_changes, tally->inclusions)};
    directives_read(parsed->arena, &now);
    EACH (before, parsed->pass->prefix->files) {
        if (equal(before->lines.path, source->path)) {
            size_t count = now.lines.skipped.count;
            bool is_same = count == before->lines.skipped.count;
            for (size_t index = 0; is_same && index < count; index++) {
                const SkippedLines *old = &before->lines.skipped.items[index];
                const SkippedLines *new = &now.lines.skipped.items[index];
                is_same = old->first == new->first && old->last == new->last;
            }
            return is_same && !now.has_directives && has_only_macros(source);
        }
    }
    return false;
}

void user_files_read(Parsed *parsed) {
    CXTranslationUnit unit = parsed->places->unit;
    Source *main_file =
        places_source(parsed->places, clang_getFile(unit, parsed->pass->unit->file));
    InclusionWalk walk = {parsed, .latest_include = {main_file}};
    if (parsed->pass->prefix) {
        inherit_files(parsed, parsed->pass->prefix, walk.latest_include);
    }
    note_source(&walk, parsed->pass->is_prefix ? NULL : main_file);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit_directive, &walk);
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(unit);
    for (unsigned index = 0; index < skipped->count; index++) {
        if (!is_precompiled(clang_getRangeStart(skipped->ranges[index]))) {
            count_skipped(&walk, skipped->ranges[index]);
        }
    }
    clang_disposeSourceRangeList(skipped);
    EACH (source, walk.reread) {
        parsed->rereads_prefix |= !reads_as_before(parsed, *source);
    }
    EACH (source, walk.sources) {
        list_file(parsed, *source);
    }
}
