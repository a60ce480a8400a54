#include "sema/ast/names.h"

#include "sema/parse/compilers/disguise.h"
#include "sema/parse/stand_ins/placeholders.h"
#include "support/text.h"

#include <string.h>

static void add_redefinition(Reading *reading, CXCursor function, const char *name) {
    Place place = place_at(reading->places, clang_getCursorLocation(function));
    PUSH(reading->arena, reading->facts.redefinitions, (Site){place, NULL, name});
}

static bool is_global(CXCursor declaration) {
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    if (parent.kind == CXCursor_LinkageSpec || parent.kind == CXCursor_UnexposedDecl) {
        return is_global(parent);
    }
    return parent.kind == CXCursor_TranslationUnit;
}

void names_read_function(NameReader *reader, CXCursor function) {
    Reading *reading = reader->reading;
    const char *name = cursor_name(reading->arena, function);
    const char *macro = after_prefix(name, MACRO_PREFIX);
    if (macro) {
        add_redefinition(reading, function, macro);
    } else if (intrinsic_for(reading->pass->target, name, strlen(name)) &&
               clang_isCursorDefinition(function) && is_global(function)) {
        reading->has_namesakes = true;
        PUSH(reading->arena, reader->namesakes, function);
    }
}

void names_finish(NameReader *reader) {
    Reading *reading = reader->reading;
    Map firsts = {0};
    EACH (namesake, reader->namesakes) {
        CXCursor first = clang_getCanonicalCursor(*namesake);
        declaration_map_put(reading->arena, &firsts, first, namesake);
    }
    for (size_t index = 0; reader->namesakes.count && index < reader->prototypes.count; index++) {
        CXCursor first = clang_getCanonicalCursor(reader->prototypes.items[index]);
        const CXCursor *namesake = declaration_map_get(&firsts, first);
        if (namesake) {
            add_redefinition(reading, *namesake, cursor_name(reading->arena, *namesake));
        }
    }
}

void names_read_typedef(NameReader *reader, CXCursor declaration) {
    Arena *arena = reader->reading->arena;
    map_put(arena, &reader->own_types, cursor_name(arena, declaration), reader);
}

/* Whether the file is the compiler's or ours, rather than the user's or the C library's. */
static bool is_compiler_header(const Source *source) {
    return is_made_up(source) || starts_with(path_base_name(source->path), "arm_");
}

void names_read_type_use(NameReader *reader, const Function *function, const Node *reference) {
    Reading *reading = reader->reading;
    CXCursor declaration = clang_getCursorReferenced(reference->cursor);
    const char *name = cursor_name(reading->arena, declaration);
    VectorType type;
    if (map_get(&reader->own_types, name)) {
        return;
    }
    if (starts_with(name, KEYWORD_TYPEDEF)) {
        name += strlen(KEYWORD_TYPEDEF);
    } else {
        const Family *owner = family_of_type_for(reading->pass->target, name, &type);
        if (!owner || (reading->pass->compiler != AS_CLANG && !owner->is_in_gcc_model)) {
            return;
        }
    }
    Source *home = place_at(reading->places, clang_getCursorLocation(declaration)).source;
    bool is_placeholder = home && equal(home->path, PLACEHOLDER_PATH);
    if (!home || !is_compiler_header(home)) {
        return;
    }
    Site site = {place_at(reading->places, clang_getCursorLocation(reference->cursor)), function};
    PUSH(reading->arena, reading->facts.type_uses,
         (TypeUse){site, name, .is_declared = !is_placeholder});
}
