#include "sema/ast/instances.h"

#include "sema/parse/user_files.h"
#include "support/text.h"

static bool is_template_kind(enum CXCursorKind kind) {
    return kind == CXCursor_FunctionTemplate || kind == CXCursor_ClassTemplate ||
           kind == CXCursor_ClassTemplatePartialSpecialization;
}

static bool is_in_template(CXCursor cursor) {
    while (clang_isDeclaration(cursor.kind) && !is_template_kind(cursor.kind)) {
        cursor = clang_getCursorLexicalParent(cursor);
    }
    return is_template_kind(cursor.kind);
}

bool is_template(CXCursor declaration) {
    return is_in_template(declaration) ||
           is_in_template(clang_getCursorSemanticParent(declaration));
}

bool may_be_in_template(const Node *node) {
    for (; node; node = node->parent) {
        if (node->kind == CXCursor_TypeAliasTemplateDecl || node->kind == CXCursor_ConceptDecl ||
            node->cursor.kind == CXCursor_UnexposedDecl ||
            (clang_isDeclaration(node->kind) && is_template(node->cursor))) {
            return true;
        }
    }
    return false;
}

bool is_instantiation(CXCursor declaration) {
    return !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(declaration));
}

static bool has_initializer(CXCursor variable) {
    return !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
}

static bool is_users(Instances *instances, CXCursor declaration) {
    return is_user_location(instances->reading->parsed, clang_getCursorLocation(declaration));
}

bool instances_claim(Instances *instances, CXCursor declaration) {
    bool is_new = !declaration_map_get(&instances->walked, declaration);
    if (is_new) {
        declaration_map_put(instances->reading->arena, &instances->walked, declaration, instances);
    }
    return is_new;
}

typedef struct {
    Instances *instances;
    const Function *function;
    const Node *node; /* NULL if no use is known */
} InstanceUse;

static void enqueue(const InstanceUse *use, CXCursor declaration) {
    Instances *instances = use->instances;
    Reading *reading = instances->reading;
    if (use->node && !declaration_map_get(&reading->first_uses, declaration)) {
        Site site = {place_at(reading->places, clang_getCursorLocation(use->node->cursor)),
                     use->function};
        declaration_map_put(reading->arena, &reading->first_uses, declaration,
                            arena_copy(reading->arena, &site, sizeof site));
    }
    if (!declaration_map_get(&instances->queued, declaration) && is_users(instances, declaration)) {
        declaration_map_put(reading->arena, &instances->queued, declaration, instances);
        PUSH(reading->arena, instances->pending, declaration);
    }
}

static void follow_type(const InstanceUse *use, CXType type);

static enum CXVisitorResult follow_field(CXCursor field, CXClientData use) {
    if (is_instantiation(clang_getCursorSemanticParent(field))) {
        enqueue(use, field);
    }
    follow_type(use, clang_getCursorType(field));
    return CXVisit_Continue;
}

/* An implicit constructor shows no code, and a container constructs its elements in a system
 * header. So each class that is named is searched; Clang instantiates only the initialisers of
 * fields that something runs. */
static void follow_type(const InstanceUse *use, CXType type) {
    Instances *instances = use->instances;
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Pointer || type.kind == CXType_LValueReference) {
        follow_type(use, clang_getPointeeType(type));
    } else if (type.kind == CXType_ConstantArray) {
        follow_type(use, clang_getArrayElementType(type));
    } else if (type.kind == CXType_Record && !type_map_get(&instances->types, type)) {
        type_map_put(instances->reading->arena, &instances->types, type, instances);
        if (is_users(instances, clang_getTypeDeclaration(type))) {
            clang_Type_visitFields(type, follow_field, (CXClientData)use);
        }
        for (int index = 0; index < clang_Type_getNumTemplateArguments(type); index++) {
            follow_type(use, clang_Type_getTemplateArgumentAsType(type, (unsigned)index));
        }
    }
}

/* A lambda that is written in a type is instantiated where no visit goes. One in a precompiled
 * prefix, whose files have no source here, was walked with that. */
static bool may_be_hidden_lambda(Reading *reading, CXCursor method) {
    if (!equal(cursor_name(reading->arena, method), "operator()")) {
        return false;
    }
    Place place = place_at(reading->places, clang_getCursorLocation(method));
    return user_file_at(reading->parsed->files, place) && !is_template(method) &&
           clang_isCursorDefinition(method);
}

static void follow_reference(const InstanceUse *use) {
    CXCursor declaration = clang_getCursorReferenced(use->node->cursor);
    if (declaration.kind == CXCursor_UnexposedDecl ||
        (declaration.kind == CXCursor_VarDecl && is_instantiation(declaration))) {
        CXCursor definition = clang_getCursorDefinition(declaration);
        /* A constant member may have its initialiser and no definition. */
        declaration = has_initializer(definition) ? definition : declaration;
        if (has_initializer(declaration)) {
            enqueue(use, declaration);
        }
    } else if (declaration.kind == CXCursor_FieldDecl) {
        follow_type(use, clang_getCursorType(clang_getCursorSemanticParent(declaration)));
    } else if (declaration.kind == CXCursor_CXXMethod &&
               may_be_hidden_lambda(use->instances->reading, declaration)) {
        enqueue(use, declaration);
    }
}

/* libclang has one kind for a variable template, its specialisations and its instantiations. An
 * instantiation is at the place of what it was made from, and comes after it. */
static bool note_unexposed(Instances *instances, Node *node) {
    Reading *reading = instances->reading;
    bool is_pattern = clang_getCursorType(node->cursor).kind == CXType_Invalid;
    if (is_pattern ? !*cursor_name(reading->arena, node->cursor) : !has_initializer(node->cursor)) {
        return true;
    }
    Place place = place_at(reading->places, clang_getCursorLocation(node->cursor));
    const char *key = format(reading->arena, "%p:%u", (void *)place.source, place.offset);
    bool is_local = node->parent && node->parent->kind == CXCursor_DeclStmt;
    if (!is_pattern && !is_local && map_get(&instances->written_places, key)) {
        enqueue(&(InstanceUse){instances}, node->cursor);
        return false;
    }
    map_put(reading->arena, &instances->written_places, key, instances);
    instances->has_variable_templates |= is_pattern;
    if (!is_pattern) {
        node->kind = CXCursor_VarDecl;
        instances_claim(instances, node->cursor);
    }
    return true;
}

bool instances_note(Instances *instances, const Function *function, Node *node) {
    InstanceUse use = {instances, function, node};
    switch (node->kind) {
    case CXCursor_UnexposedDecl:
        return note_unexposed(instances, node);
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr:
        follow_reference(&use);
        break;
    case CXCursor_Constructor:
        follow_type(&use, clang_getCursorType(clang_getCursorSemanticParent(node->cursor)));
        break;
    case CXCursor_FieldDecl:
    case CXCursor_VarDecl:
        instances_claim(instances, node->cursor);
        follow_type(&use, clang_getCursorType(node->cursor));
        break;
    case CXCursor_CallExpr:
    case CXCursor_InitListExpr:
    case CXCursor_CXXNewExpr:
    case CXCursor_CXXFunctionalCastExpr:
    case CXCursor_CXXBaseSpecifier:
        follow_type(&use, clang_getCursorType(node->cursor));
        break;
    default:
        break;
    }
    return true;
}

typedef struct {
    Instances *instances;
    CursorList patterns;
} PatternSearch;

static void note_pattern(CXClientData data, const CXIdxDeclInfo *declaration) {
    PatternSearch *search = data;
    CXCursor cursor = declaration->cursor;
    if (cursor.kind == CXCursor_VarDecl &&
        declaration->entityInfo->templateKind == CXIdxEntity_Template && has_initializer(cursor) &&
        is_users(search->instances, cursor)) {
        PUSH(search->instances->reading->arena, search->patterns, cursor);
    }
}

/* Only the indexer hands out the variable inside the template. */
CursorList variable_patterns(Instances *instances) {
    PatternSearch search = {instances};
    if (instances->has_variable_templates) {
        CXIndex index = clang_createIndex(1, 0);
        CXIndexAction action = clang_IndexAction_create(index);
        IndexerCallbacks callbacks = {.indexDeclaration = note_pattern};
        clang_indexTranslationUnit(action, &search, &callbacks, sizeof callbacks, 0,
                                   instances->reading->places->unit);
        clang_IndexAction_dispose(action);
        clang_disposeIndex(index);
    }
    return search.patterns;
}

static bool is_left_out(const Node *argument) {
    return argument->kind == CXCursor_UnexposedExpr && !argument->first &&
           clang_equalLocations(clang_getCursorLocation(argument->cursor), clang_getNullLocation());
}

void add_default_arguments(Reading *reading, Node *call) {
    if (!call->last || !is_left_out(call->last)) {
        return;
    }
    CXCursor callee = clang_getCursorReferenced(call->cursor);
    int index = clang_Cursor_getNumArguments(callee) - (int)call->child_count;
    for (Node *argument = call->first; argument; argument = argument->next, index++) {
        if (index < 0 || !is_left_out(argument)) {
            continue;
        }
        CXCursor value =
            clang_Cursor_getVarDeclInitializer(clang_Cursor_getArgument(callee, (unsigned)index));
        bool is_shown = clang_isExpression(value.kind) &&
                        is_user_location(reading->parsed, clang_getCursorLocation(value));
        Node *copy = is_shown ? tree_build(reading->arena, value) : NULL;
        if (copy) {
            copy->parent = argument;
            copy->is_borrowed = true;
            argument->first = argument->last = copy;
            argument->child_count = 1;
        }
    }
}
