#include "sema/parse/precompile/vocabulary.h"

#include "sema/libclang/strings.h"
#include "sema/parse/precompile/pragmas.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

/* The compiler looks these up for code that does not spell them. */
#define IMPLICIT_NAMES "operator* begin end get"

/* The part of a file that is in the stretch. */
typedef struct {
    const Visit *visit;
    size_t size;
} FilePart;

typedef struct {
    Arena *arena, *scratch;
    const Stretch *stretch;
    Vocabulary vocabulary;
    Map parts; /* by CXFile */
    MacroBodies macros;
    MacroReach reach;
    PragmaState pragmas;
} VocabularyReader;

static FilePart *part_of(const VocabularyReader *reader, CXFile file) {
    return map_get_bytes(&reader->parts, (const void *)&file, sizeof file);
}

static bool is_in_library(const VocabularyReader *reader, const Visit *visit) {
    return map_get(&reader->stretch->visibility->library->files_by_name, visit->name) != NULL;
}

static void read_up_to(VocabularyReader *reader, const Visit *visit, size_t size) {
    FilePart *part = part_of(reader, visit->file);
    if (!part) {
        part = arena_copy(reader->scratch, &(FilePart){visit}, sizeof *part);
        map_put_bytes(reader->scratch, &reader->parts, (const void *)&visit->file,
                      sizeof visit->file, part);
    }
    part->size = size;
}

static void add_word(VocabularyReader *reader, Map *words, Token token) {
    if (token.kind == TOKEN_WORD || token.kind == TOKEN_NUMBER) {
        map_put_bytes(reader->arena, words, token.start, token.size, reader->arena);
    }
}

/* One file may go by several names. */
static void follow_inclusion(VocabularyReader *reader, const Event *event) {
    Vocabulary *vocabulary = &reader->vocabulary;
    CXFileUniqueID id = {0};
    clang_getFileUniqueID(clang_getIncludedFile(event->cursor), &id);
    const char *file = format(reader->arena, "%llu:%llu", id.data[0], id.data[1]);
    map_put(reader->arena, &vocabulary->words, file, file);
    read_up_to(reader, event->visit, event->offset);
    if (event->entered) {
        vocabulary->is_bound |= event->entered->is_system || is_in_library(reader, event->entered);
    }
    if (event->entered && !is_in_library(reader, event->entered)) {
        PUSH(reader->arena, vocabulary->names, file);
        read_up_to(reader, event->entered, event->entered->size);
    }
}

static void follow_expansion(VocabularyReader *reader, const Event *event) {
    macro_reach(&reader->macros, event->text, &reader->reach);
    pragmas_add_expansion(&reader->pragmas, &reader->reach);
    EACH (token, reader->reach.tokens) {
        add_word(reader, &reader->vocabulary.words, *token);
        if (reader->reach.pastes) {
            add_word(reader, &reader->vocabulary.pieces, *token);
        }
    }
}

static void follow_event(VocabularyReader *reader, const Event *event) {
    Lexer text = event->text;
    if (event->kind == EVENT_INCLUDE) {
        follow_inclusion(reader, event);
    } else if (event->kind == EVENT_RESUME) {
        read_up_to(reader, event->visit, event->visit->size);
    } else if (event->kind == EVENT_EXPAND) {
        follow_expansion(reader, event);
    } else if (event->kind == EVENT_PRAGMA) {
        pragmas_add_directive(&reader->pragmas, text);
    } else {
        Token name = lexer_next(&text);
        const char *macro = copy_bytes(reader->arena, name.start, name.size);
        /* An earlier macro may be the guard of a file that is then read again. */
        reader->vocabulary.is_pervasive |=
            event->kind == EVENT_UNDEF && !strings_contain(reader->vocabulary.names, macro);
        PUSH(reader->arena, reader->vocabulary.names, macro);
    }
}

static void follow_events(VocabularyReader *reader) {
    const Stretch *stretch = reader->stretch;
    for (const Event *event = stretch->first; event < stretch->end; event++) {
        if (event->visit && !is_in_library(reader, event->visit)) {
            follow_event(reader, event);
        }
    }
    const Trace *trace = stretch->trace;
    if (stretch->end < trace->events.items + trace->events.count) {
        read_up_to(reader, stretch->end->visit, stretch->end->offset);
    }
    reader->vocabulary.is_pervasive |=
        pragmas_are_in_force(&reader->pragmas) || reader->pragmas.sets_warnings;
}

static void read_texts(VocabularyReader *reader) {
    EACH (visit, reader->stretch->trace->visits) {
        const FilePart *part = part_of(reader, (*visit)->file);
        if (part && part->visit != *visit) {
            /* A place would not tell which reading it is of. */
            reader->vocabulary.is_pervasive |= !(*visit)->is_system;
        } else if (part) {
            Lexer text = {(*visit)->bytes, (*visit)->bytes + part->size};
            for (Token token; (token = lexer_next(&text)).kind;) {
                add_word(reader, &reader->vocabulary.words, token);
            }
        }
    }
}

static bool holds(const VocabularyReader *reader, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
    const FilePart *part = part_of(reader, file);
    return part && offset <= part->size;
}

static bool is_record(enum CXCursorKind kind) {
    return kind == CXCursor_StructDecl || kind == CXCursor_ClassDecl ||
           kind == CXCursor_UnionDecl || kind == CXCursor_ClassTemplate;
}

/* Whether its name is in the scope of a namespace, or of the file. */
static bool is_open_to_all(const VocabularyReader *reader, CXCursor declaration) {
    CXCursor owner = clang_getCursorSemanticParent(declaration);
    if (owner.kind == CXCursor_EnumDecl || (is_record(owner.kind) && !reader->stretch->is_cpp)) {
        return declaration.kind != CXCursor_FieldDecl && is_open_to_all(reader, owner);
    }
    if (is_record(owner.kind) && clang_Cursor_isAnonymousRecordDecl(owner)) {
        return is_open_to_all(reader, owner);
    }
    return owner.kind == CXCursor_TranslationUnit || owner.kind == CXCursor_Namespace ||
           owner.kind == CXCursor_LinkageSpec || owner.kind == CXCursor_UnexposedDecl;
}

static void note_declaration(VocabularyReader *reader, CXCursor cursor) {
    Vocabulary *vocabulary = &reader->vocabulary;
    enum CXCursorKind kind = cursor.kind;
    if (kind == CXCursor_VarDecl) {
        vocabulary->is_bound |= clang_isCursorDefinition(cursor) ||
                                clang_Cursor_getStorageClass(cursor) != CX_SC_Extern;
    } else if (is_record(kind) && clang_isCursorDefinition(cursor)) {
        vocabulary->is_bound |=
            !holds(reader, clang_getCursorLocation(clang_getCanonicalCursor(cursor)));
        vocabulary->is_pervasive |=
            !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor));
    }
    vocabulary->is_pervasive |=
        kind == CXCursor_UsingDirective || kind == CXCursor_ClassTemplatePartialSpecialization;
    bool is_scope = kind == CXCursor_Namespace || kind == CXCursor_LinkageSpec;
    const char *name =
        !is_scope && is_open_to_all(reader, cursor) ? cursor_name(reader->arena, cursor) : "";
    if (*name) {
        PUSH(reader->arena, vocabulary->names, name);
        vocabulary->is_pervasive |=
            kind == CXCursor_UnexposedDecl || is_among(name, IMPLICIT_NAMES);
    }
}

static bool is_parameter(enum CXCursorKind kind) {
    return kind == CXCursor_ParmDecl || kind == CXCursor_TemplateTypeParameter ||
           kind == CXCursor_NonTypeTemplateParameter || kind == CXCursor_TemplateTemplateParameter;
}

static enum CXChildVisitResult visit_part(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    VocabularyReader *reader = data;
    if (cursor.kind == CXCursor_TypeRef) {
        /* `struct unknown *` declares the type, and no cursor may show that. */
        CXCursor type = clang_getCursorReferenced(cursor);
        if (clang_equalLocations(clang_getCursorLocation(type), clang_getCursorLocation(cursor))) {
            PUSH(reader->arena, reader->vocabulary.names, cursor_name(reader->arena, type));
        }
    } else if (clang_isDeclaration(cursor.kind) && !is_parameter(cursor.kind)) {
        note_declaration(reader, cursor);
    }
    return cursor.kind == CXCursor_CompoundStmt ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

static enum CXChildVisitResult visit_top(CXCursor cursor, CXCursor parent, CXClientData data) {
    VocabularyReader *reader = data;
    if (!clang_isDeclaration(cursor.kind)) {
        return CXChildVisit_Continue;
    }
    CXSourceRange extent = clang_getCursorExtent(cursor);
    bool starts_here = holds(reader, clang_getRangeStart(extent));
    reader->vocabulary.is_pervasive |= starts_here != holds(reader, clang_getRangeEnd(extent));
    if (starts_here) {
        visit_part(cursor, parent, reader);
        clang_visitChildren(cursor, visit_part, reader);
    }
    return CXChildVisit_Continue;
}

Vocabulary vocabulary_of(Arena *arena, const Stretch *stretch) {
    Arena scratch = {0};
    VocabularyReader reader = {arena, &scratch, stretch,
                               .macros = {&scratch, &stretch->visibility->macros},
                               .pragmas = {&scratch}};
    follow_events(&reader);
    read_texts(&reader);
    clang_visitChildren(clang_getTranslationUnitCursor(stretch->unit), visit_top, &reader);
    arena_close(&scratch);
    return reader.vocabulary;
}

bool may_spell(Arena *arena, const Map *words, const char *name) {
    size_t size = strlen(name);
    bool *is_reached = NEW_ARRAY(arena, bool, size + 1);
    is_reached[0] = true;
    for (size_t start = 0; start < size; start++) {
        for (size_t end = start + 1; is_reached[start] && end <= size; end++) {
            is_reached[end] |= map_get_bytes(words, name + start, end - start) != NULL;
        }
    }
    return is_reached[size];
}

static bool names_any(Arena *arena, const Vocabulary *user, const Vocabulary *owner) {
    EACH (name, owner->names) {
        if (map_get(&user->words, *name) ||
            (user->pieces.entries && may_spell(arena, &user->pieces, *name))) {
            return true;
        }
    }
    return false;
}

bool may_overtake(Arena *arena, const Vocabulary *later, const Vocabulary *earlier) {
    return !later->is_bound && !later->is_pervasive && !earlier->is_pervasive &&
           !names_any(arena, later, earlier) && !names_any(arena, earlier, later);
}
