#include "sema/source/macros.h"

#include "sema/libclang/strings.h"
#include "sema/source/macro_table.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

typedef struct MacroCursor {
    CXCursor cursor;
    const struct MacroCursor *earlier;
} MacroCursor;

static const char *place_key(Arena *arena, Place place) {
    return format(arena, "%p:%u", (void *)place.source, place.offset);
}

static void read_definition(Macros *macros, CXCursor cursor) {
    Arena *arena = macros->places->arena;
    const char *name = cursor_name(arena, cursor);
    MacroCursor *definition = NEW(arena, MacroCursor);
    *definition = (MacroCursor){cursor, map_get(&macros->definitions, name)};
    map_put(arena, &macros->definitions, name, definition);
}

static void read_expansion(Macros *macros, CXCursor cursor) {
    Places *places = macros->places;
    CXCursor definition = clang_getCursorReferenced(cursor);
    if (is_stand_in(place_at(places, clang_getCursorLocation(definition)).source)) {
        return;
    }
    CXSourceRange extent = clang_getCursorExtent(cursor);
    Place start = place_at(places, clang_getRangeStart(extent));
    Place end = place_at(places, clang_getRangeEnd(extent));
    if (!start.source || start.source != end.source || end.offset < start.offset) {
        return;
    }
    char *expanded = map_get(&macros->expanded_bytes, start.source->path);
    if (!expanded) {
        expanded = arena_alloc(places->arena, start.source->size + 1);
        map_put(places->arena, &macros->expanded_bytes, start.source->path, expanded);
    }
    memset(expanded + start.offset, 1, end.offset - start.offset);
    map_put(places->arena, &macros->definitions, place_key(places->arena, start),
            arena_copy(places->arena, &(MacroCursor){definition}, sizeof(MacroCursor)));
}

static enum CXChildVisitResult read_macro(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    if (cursor.kind == CXCursor_MacroDefinition) {
        read_definition(data, cursor);
    } else if (cursor.kind == CXCursor_MacroExpansion &&
               !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        read_expansion(data, cursor);
    }
    return CXChildVisit_Continue;
}

static const MacroCursor *definition_of(Macros *macros, const char *name_or_place) {
    if (!macros->is_read) {
        macros->is_read = true;
        clang_visitChildren(clang_getTranslationUnitCursor(macros->places->unit), read_macro,
                            macros);
    }
    return map_get(&macros->definitions, name_or_place);
}

static const char *number_among(const PrecompiledMacros *macros, const char *name) {
    return strings_contain(macros->changed, name) ? NULL : map_get(&macros->numbers, name);
}

static const char *precompiled_number(const Macros *macros, const char *name) {
    bool is_hidden = macros->is_hidden && macros->is_hidden(macros->visibility, name);
    const char *earlier = is_hidden ? NULL : number_among(&macros->of_library, name);
    const char *later = number_among(&macros->of_prefix, name);
    if (earlier && later) {
        return equal(earlier, later) ? later : "";
    }
    return earlier ? earlier : later;
}

bool macro_is_defined(Macros *macros, const char *name) {
    return precompiled_number(macros, name) || definition_of(macros, name);
}

/* `earlier` is the number of the macro's other definitions, or NULL if it has none. The thousands
 * of macros in system headers are not worth reading. */
static const char *agreed_number(Arena *arena, CXCursor definition, const char *earlier) {
    CXSourceLocation location = clang_getCursorLocation(definition);
    CXFile file = NULL;
    clang_getFileLocation(location, &file, NULL, NULL, NULL);
    if (file && clang_Location_isInSystemHeader(location)) {
        return "";
    }
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(definition);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit, clang_getCursorExtent(definition), &tokens, &count);
    const char *body =
        count == 2 ? take_string(arena, clang_getTokenSpelling(unit, tokens[1])) : "";
    clang_disposeTokens(unit, tokens, count);
    return isdigit((unsigned char)*body) && (!earlier || equal(body, earlier)) ? body : "";
}

const char *macro_number(Macros *macros, const char *name) {
    const char *number = precompiled_number(macros, name);
    for (const MacroCursor *each = definition_of(macros, name); each; each = each->earlier) {
        number = agreed_number(macros->places->arena, each->cursor, number);
    }
    return number ? number : "";
}

void macro_remember(Arena *arena, Map *precompiled, CXCursor definition) {
    const char *name = cursor_name(arena, definition);
    map_put(arena, precompiled, name, agreed_number(arena, definition, map_get(precompiled, name)));
}

Place macro_own_definition(Macros *macros, const char *name) {
    for (const MacroCursor *each = definition_of(macros, name); each; each = each->earlier) {
        Place place = place_at(macros->places, clang_getCursorLocation(each->cursor));
        if (place.source && !is_stand_in(place.source)) {
            return place;
        }
    }
    return (Place){0};
}

bool macro_is_number(Macros *macros, Excerpt use) {
    const MacroCursor *definition =
        definition_of(macros, place_key(macros->places->arena, (Place){use.source, use.start}));
    if (!definition) {
        return false;
    }
    Lexer lexer =
        place_lexer(place_at(macros->places, clang_getCursorLocation(definition->cursor)));
    lexer_next(&lexer);
    return lexer_next_in_line(&lexer).kind == TOKEN_NUMBER && !lexer_next_in_line(&lexer).kind;
}

bool macro_covers(Macros *macros, Place place) {
    definition_of(macros, "");
    const char *expanded = map_get(&macros->expanded_bytes, place.source->path);
    return expanded && expanded[place.offset];
}

static Place user_place(Macros *macros, const MacroCursor *definition) {
    Place place = place_at(macros->places, clang_getCursorLocation(definition->cursor));
    return is_stand_in(place.source) ? (Place){0} : place;
}

Place macro_used_at(Macros *macros, Place place) {
    const MacroCursor *definition = definition_of(macros, place_key(macros->places->arena, place));
    return definition ? user_place(macros, definition) : (Place){0};
}

Place macro_definition_for(Macros *macros, const char *name, Place use) {
    for (const MacroCursor *each = definition_of(macros, name); each; each = each->earlier) {
        Place place = user_place(macros, each);
        if (place.source != use.source || place.offset < use.offset) {
            return place;
        }
    }
    return (Place){0};
}
