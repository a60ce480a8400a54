#include "sema/ast/names.h"

#include "sema/parse/disguise.h"
#include "sema/parse/phantoms.h"
#include "support/text.h"

#include <string.h>

static void add_redefinition(Facts *facts, CXCursor function, const char *name) {
    Place place = place_at(facts->places, clang_getCursorLocation(function));
    PUSH(facts->arena, facts->redefinitions, (Site){place, NULL, name});
}

static bool is_global(CXCursor declaration) {
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    if (parent.kind == CXCursor_LinkageSpec || parent.kind == CXCursor_UnexposedDecl) {
        return is_global(parent);
    }
    return parent.kind == CXCursor_TranslationUnit;
}

void names_read_function(NameReader *reader, CXCursor function) {
    Facts *facts = reader->facts;
    const char *name = cursor_name(facts->arena, function);
    const char *macro = after_prefix(name, MACRO_PREFIX);
    if (macro) {
        add_redefinition(facts, function, macro);
    } else if (name[0] == 'v' && clang_isCursorDefinition(function) &&
               catalog_find(name, strlen(name)) && is_global(function)) {
        facts->has_namesakes = true;
        PUSH(facts->arena, reader->namesakes, function);
    }
}

void names_finish(NameReader *reader) {
    Facts *facts = reader->facts;
    Map firsts = {0};
    EACH (namesake, reader->namesakes) {
        CXCursor first = clang_getCanonicalCursor(*namesake);
        map_put_bytes(facts->arena, &firsts, (const void *)first.data, sizeof(void *), namesake);
    }
    for (size_t index = 0; reader->namesakes.count && index < reader->prototypes.count; index++) {
        CXCursor first = clang_getCanonicalCursor(reader->prototypes.items[index]);
        const CXCursor *namesake = map_get_bytes(&firsts, (const void *)first.data, sizeof(void *));
        if (namesake) {
            add_redefinition(facts, *namesake, cursor_name(facts->arena, *namesake));
        }
    }
}

void names_read_typedef(NameReader *reader, CXCursor declaration) {
    Arena *arena = reader->facts->arena;
    map_put(arena, &reader->own_types, cursor_name(arena, declaration), reader);
}

/* Whether the file is the compiler's or ours, rather than the user's or the C library's. */
static bool is_compiler_header(const Source *source) {
    return is_stand_in(source) || starts_with(source->path, MADE_UP_FOLDER) ||
           starts_with(path_base_name(source->path), "arm_");
}

void names_read_type_use(NameReader *reader, const Function *function, const Node *reference) {
    Facts *facts = reader->facts;
    CXCursor declaration = clang_getCursorReferenced(reference->cursor);
    const char *name = cursor_name(facts->arena, declaration);
    NeonType type;
    if (equal(name, FP16_TYPEDEF)) {
        name = "__fp16";
    } else if (!neon_type_parse(name, &type) || map_get(&reader->own_types, name)) {
        return;
    }
    Source *home = place_at(facts->places, clang_getCursorLocation(declaration)).source;
    bool is_phantom = home && equal(home->path, PHANTOM_PATH);
    if (!home || !is_compiler_header(home)) {
        return;
    }
    Site site = {place_at(facts->places, clang_getCursorLocation(reference->cursor)), function};
    PUSH(facts->arena, facts->type_uses, (TypeUse){site, name, .is_declared = !is_phantom});
}
