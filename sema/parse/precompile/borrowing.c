#include "sema/parse/precompile/borrowing.h"

#include "sema/libclang/internals.h"
#include "sema/libclang/node.h"
#include "sema/libclang/strings.h"
#include "sema/parse/stand_ins/placeholders.h"
#include "sema/parse/stand_ins/stand_ins.h"
#include "support/words.h"

typedef struct {
    unsigned epoch; /* 0 for one of the unit's own */
    bool is_library, is_stand_in;
} Home;

/* From which epochs on the unit may name a declaration. */
typedef struct {
    unsigned plain, qualified;
} NamingEpochs;

typedef struct {
    const Visibility *visibility;
    Arena *arena;
    bool is_cpp;
    Map *trees;
    Map homes, accesses;
    unsigned epoch; /* of the code in hand */
    bool follows_namespace, borrows;
} Audit;

static const Home *home_of(Audit *audit, CXCursor declaration) {
    CXFile file = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
    Home *home = map_get_bytes(&audit->homes, (const void *)&file, sizeof file);
    if (!home) {
        const char *name = file ? take_string(audit->arena, clang_getFileName(file)) : "";
        const LibraryFile *known = map_get(&audit->visibility->library->files_by_name, name);
        home = NEW(audit->arena, Home);
        *home = (Home){known ? audit->visibility->epochs[known->number] : 0, known != NULL,
                       header_at(name) != NULL};
        map_put_bytes(audit->arena, &audit->homes, (const void *)&file, sizeof file, home);
    }
    return home;
}

static unsigned later(unsigned left, unsigned right) {
    return left > right ? left : right;
}

static bool is_global(CXCursor declaration) {
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    bool is_transparent =
        parent.kind == CXCursor_LinkageSpec || parent.kind == CXCursor_UnexposedDecl;
    return is_transparent ? is_global(parent) : parent.kind == CXCursor_TranslationUnit;
}

/* A reference does not show the using-declaration that it went through. */
static void add_aliases(Audit *audit, CXCursor declaration, const char *name,
                        NamingEpochs *access) {
    const LibraryWord *word = map_get(&audit->visibility->library->words, name);
    if (!word) {
        return;
    }
    if (word->into_std.count && is_global(declaration)) {
        access->qualified = later(access->plain, first_epoch_of(audit->visibility, word->into_std));
    } else if (word->out_of_std.count &&
               clang_getCursorSemanticParent(declaration).kind == CXCursor_Namespace) {
        access->plain = later(access->plain, first_epoch_of(audit->visibility, word->out_of_std));
    }
}

static bool is_builtin(const char *name) {
    return name[0] == '_' && is_among(name, "__builtin_* __sync_* __atomic_* __c11_atomic_*");
}

static NamingEpochs read_access(Audit *audit, CXCursor declaration) {
    const Home *home = home_of(audit, declaration);
    if (!home->is_library) {
        return (NamingEpochs){0};
    }
    /* Any declaration of a function will do, but a type may have to be complete. */
    unsigned epoch = home->epoch;
    if (declaration.kind == CXCursor_FunctionDecl || declaration.kind == CXCursor_TypedefDecl ||
        declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ClassTemplate ||
        declaration.kind == CXCursor_FunctionTemplate) {
        unsigned first = home_of(audit, clang_getCanonicalCursor(declaration))->epoch;
        epoch = first < epoch ? first : epoch;
    }
    /* A builtin is declared wherever it is first used. */
    const char *name = cursor_name(audit->arena, declaration);
    if (is_builtin(name)) {
        return (NamingEpochs){0};
    }
    NamingEpochs access = {epoch, epoch};
    if (audit->is_cpp) {
        add_aliases(audit, declaration, name, &access);
    }
    return access;
}

static NamingEpochs access_to(Audit *audit, CXCursor declaration) {
    if (!clang_isDeclaration(declaration.kind) || declaration.kind == CXCursor_Namespace ||
        declaration.kind == CXCursor_ParmDecl) {
        return (NamingEpochs){0};
    }
    NamingEpochs *access = declaration_map_get(&audit->accesses, declaration);
    if (!access) {
        access = NEW(audit->arena, NamingEpochs);
        *access = read_access(audit, declaration);
        declaration_map_put(audit->arena, &audit->accesses, declaration, access);
    }
    return *access;
}

static bool may_name(Audit *audit, CXCursor declaration, bool is_qualified) {
    NamingEpochs access = access_to(audit, declaration);
    return (is_qualified ? access.qualified : access.plain) <= audit->epoch;
}

/* For what is not named in the text, such as a constructor. */
static bool may_use(Audit *audit, CXCursor declaration) {
    NamingEpochs access = access_to(audit, declaration);
    return access.plain <= audit->epoch || access.qualified <= audit->epoch;
}

static bool is_complete(Audit *audit, CXType type) {
    type = clang_getCanonicalType(type);
    for (CXType element; (element = clang_getArrayElementType(type)).kind != CXType_Invalid;) {
        type = element;
    }
    return type.kind != CXType_Record || may_use(audit, clang_getTypeDeclaration(type));
}

static bool has_visible_candidate(Audit *audit, CXCursor overloads) {
    unsigned count = clang_getNumOverloadedDecls(overloads);
    for (unsigned index = 0; index < count; index++) {
        CXCursor candidate = clang_getOverloadedDecl(overloads, index);
        /* A using-declaration stands in the place of its function, which libclang does not give. */
        const LibraryWord *word =
            candidate.kind == CXCursor_UnexposedDecl
                ? map_get(&audit->visibility->library->words, cursor_name(audit->arena, candidate))
                : NULL;
        if (may_use(audit, candidate) ||
            (word && first_epoch_of(audit->visibility, word->mentions) <= audit->epoch)) {
            return true;
        }
    }
    return !count;
}

static bool is_sound_expression_reference(Audit *audit, CXCursor reference) {
    CXCursor declaration = clang_getCursorReferenced(reference);
    NamingEpochs access = access_to(audit, declaration);
    if (access.plain <= audit->epoch && access.qualified <= audit->epoch) {
        return audit->is_cpp || !is_implicit_declaration(reference, declaration) ||
               is_builtin(cursor_name(audit->arena, declaration));
    }
    return may_name(audit, declaration,
                    !clang_equalLocations(clang_getCursorLocation(reference),
                                          clang_getRangeStart(clang_getCursorExtent(reference))));
}

static bool is_sound(Audit *audit, CXCursor cursor, CXCursor parent) {
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
        return is_sound_expression_reference(audit, cursor);
    case CXCursor_TypeRef:
        if ((parent.kind == CXCursor_UnaryExpr || parent.kind == CXCursor_CXXBaseSpecifier) &&
            !is_complete(audit, clang_getCursorType(cursor))) {
            return false;
        }
        return may_name(audit, clang_getCursorReferenced(cursor), audit->follows_namespace);
    case CXCursor_CallExpr:
        return !audit->is_cpp || may_use(audit, clang_getCursorReferenced(cursor));
    case CXCursor_TemplateRef:
    case CXCursor_MemberRef:
    case CXCursor_MemberRefExpr:
        return may_use(audit, clang_getCursorReferenced(cursor));
    case CXCursor_OverloadedDeclRef:
        return has_visible_candidate(audit, cursor);
    case CXCursor_FieldDecl:
    case CXCursor_CXXBaseSpecifier:
        return is_complete(audit, clang_getCursorType(cursor));
    case CXCursor_VarDecl:
        return is_complete(audit, clang_getCursorType(cursor)) &&
               may_use(audit, clang_getCanonicalCursor(cursor));
    case CXCursor_FunctionDecl: /* it would inherit the attributes of the library's */
        return may_use(audit, clang_getCanonicalCursor(cursor));
    default:
        return true;
    }
}

static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent,
                                                 CXClientData data) {
    Audit *audit = data;
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec) {
        return CXChildVisit_Recurse;
    }
    const Node *tree = tree_build(audit->arena, cursor);
    declaration_map_put(audit->arena, audit->trees, cursor, tree);
    audit->borrows |= !tree;
    for (const Node *node = tree; node && !audit->borrows; node = node_following(node, tree)) {
        audit->borrows =
            !is_sound(audit, node->cursor, node->parent ? node->parent->cursor : parent);
        audit->follows_namespace = node->kind == CXCursor_NamespaceRef;
    }
    return audit->borrows ? CXChildVisit_Break : CXChildVisit_Continue;
}

static unsigned epoch_of(const Audit *audit, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
    return epoch_at(audit->visibility, file, offset);
}

static enum CXChildVisitResult visit_top(CXCursor cursor, CXCursor parent, CXClientData data) {
    Audit *audit = data;
    const Home *home = clang_isDeclaration(cursor.kind) ? home_of(audit, cursor) : NULL;
    if (!home || home->is_stand_in) {
        return CXChildVisit_Continue;
    }
    if (home->is_library) { /* an instantiation */
        audit->borrows |= home->epoch == NEVER;
        return audit->borrows ? CXChildVisit_Break : CXChildVisit_Continue;
    }
    CXSourceRange extent = clang_getCursorExtent(cursor);
    unsigned first = epoch_of(audit, clang_getRangeStart(extent));
    unsigned last = epoch_of(audit, clang_getRangeEnd(extent));
    if (cursor.kind == CXCursor_LinkageSpec) {
        for (unsigned epoch = first + 1; epoch <= last; epoch++) {
            audit->borrows |= audit->visibility->is_of_cpp.items[epoch];
        }
        return audit->borrows ? CXChildVisit_Break : CXChildVisit_Recurse;
    }
    /* What an instantiation has beyond its template is looked up at the end of the unit. */
    bool is_instantiation = !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor));
    audit->epoch = is_instantiation ? last_epoch(audit->visibility) : first;
    audit->borrows |= first != last;
    if (visit_declaration(cursor, parent, audit) == CXChildVisit_Recurse) {
        clang_visitChildren(cursor, visit_declaration, audit);
    }
    return audit->borrows ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool borrows_from_library(const Visibility *visibility, CXTranslationUnit unit, bool is_cpp,
                          Map *trees) {
    Audit audit = {visibility, visibility->arena, is_cpp, trees};
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit_top, &audit);
    return audit.borrows;
}
