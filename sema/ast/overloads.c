#include "sema/ast/overloads.h"

#include "support/text.h"

#include <string.h>

/* A declaration's identity, as MSVC would see it and as Clang does. */
typedef struct {
    Reading *reading;
    Text blurred, exact;
    bool has_vector;
} OverloadIdentity;

typedef struct {
    const char *exact;
    Place place;
} Earlier;

static void add_both(OverloadIdentity *identity, const char *words) {
    text_printf(&identity->blurred, "%s ", words);
    text_printf(&identity->exact, "%s ", words);
}

static const char *spelling_of(OverloadIdentity *identity, CXType type) {
    return take_string(identity->reading->arena, clang_getTypeSpelling(type));
}

static const char *usr_of(OverloadIdentity *identity, CXCursor cursor) {
    return take_string(identity->reading->arena, clang_getCursorUSR(cursor));
}

static void add_type(OverloadIdentity *identity, CXType type);

/* False if some argument is no type, which libclang does not show. */
static bool add_specialisation(OverloadIdentity *identity, CXType type) {
    int count = clang_Type_getNumTemplateArguments(type);
    CXCursor pattern = clang_getSpecializedCursorTemplate(clang_getTypeDeclaration(type));
    for (int index = 0; index < count; index++) {
        if (clang_Type_getTemplateArgumentAsType(type, (unsigned)index).kind == CXType_Invalid) {
            return false;
        }
    }
    if (count <= 0 || clang_Cursor_isNull(pattern)) {
        return false;
    }
    add_both(identity, usr_of(identity, pattern));
    for (int index = 0; index < count; index++) {
        add_type(identity, clang_Type_getTemplateArgumentAsType(type, (unsigned)index));
    }
    add_both(identity, ">");
    return true;
}

static void add_type(OverloadIdentity *identity, CXType type) {
    type = clang_getCanonicalType(type);
    const ValueType *value = value_type(&identity->reading->types, type);
    add_both(identity, clang_isConstQualifiedType(type) ? "const" : "");
    add_both(identity, clang_isVolatileQualifiedType(type) ? "volatile" : "");
    if (type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
        type.kind == CXType_RValueReference) {
        add_both(identity, format(identity->reading->arena, "%d", type.kind));
        add_type(identity, clang_getPointeeType(type));
    } else if (type.kind == CXType_ConstantArray) {
        add_both(identity, format(identity->reading->arena, "[%lld]", clang_getArraySize(type)));
        add_type(identity, clang_getElementType(type));
    } else if ((value->kind == TYPE_VECTOR || value->kind == TYPE_TUPLE) &&
               value->family->id == FAMILY_NEON) {
        text_printf(&identity->blurred, "%ux%u ", value->shape.lanes * value->shape.lane_bits,
                    value->shape.vectors);
        text_printf(&identity->exact, "%s ", spelling_of(identity, type));
        identity->has_vector = true;
    } else if (!add_specialisation(identity, type)) {
        add_both(identity, spelling_of(identity, type));
    }
}

static enum CXChildVisitResult add_template_parameter(CXCursor child, CXCursor parent,
                                                      CXClientData identity) {
    (void)parent;
    if (child.kind == CXCursor_TemplateTypeParameter ||
        child.kind == CXCursor_NonTypeTemplateParameter) {
        add_type(identity, clang_getCursorType(child));
    }
    return CXChildVisit_Continue;
}

static void add_function(OverloadIdentity *identity, CXCursor function) {
    Arena *arena = identity->reading->arena;
    CXType type = clang_getCanonicalType(clang_getCursorType(function));
    add_both(identity, usr_of(identity, clang_getCursorSemanticParent(function)));
    if (function.kind == CXCursor_ConversionFunction) {
        add_type(identity, clang_getResultType(type));
    } else {
        add_both(identity, cursor_name(arena, function));
    }
    for (int index = 0; index < clang_getNumArgTypes(type); index++) {
        add_type(identity, clang_getArgType(type, (unsigned)index));
    }
    add_both(identity,
             format(arena, "%d %d %d", clang_CXXMethod_isConst(function),
                    clang_Type_getCXXRefQualifier(type), clang_isFunctionTypeVariadic(type)));
    for (int index = 0; index < clang_Cursor_getNumTemplateArguments(function); index++) {
        unsigned at = (unsigned)index;
        if (clang_Cursor_getTemplateArgumentKind(function, at) == CXTemplateArgumentKind_Integral) {
            add_both(identity,
                     format(arena, "%lld", clang_Cursor_getTemplateArgumentValue(function, at)));
        } else {
            add_type(identity, clang_Cursor_getTemplateArgumentType(function, at));
        }
    }
    if (function.kind == CXCursor_FunctionTemplate) {
        add_type(identity, clang_getResultType(type));
        clang_visitChildren(function, add_template_parameter, identity);
    }
}

/* Outside a class, declaring one function twice is no fault. */
static bool must_be_unique(CXCursor function) {
    enum CXCursorKind parent = clang_getCursorSemanticParent(function).kind;
    bool is_member = parent == CXCursor_StructDecl || parent == CXCursor_ClassDecl ||
                     parent == CXCursor_UnionDecl || parent == CXCursor_ClassTemplate;
    return is_member ? clang_equalCursors(clang_getCanonicalCursor(function), function)
                     : clang_isCursorDefinition(function);
}

static enum CXChildVisitResult find_member(CXCursor child, CXCursor parent, CXClientData found) {
    (void)parent;
    *(bool *)found |= clang_isDeclaration(child.kind) || child.kind == CXCursor_CXXBaseSpecifier;
    return CXChildVisit_Continue;
}

/* libclang shows no member of a class that was only instantiated. */
static bool is_specialised_class(CXCursor cursor) {
    bool has_member = false;
    if ((cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl) &&
        clang_Type_getNumTemplateArguments(clang_getCursorType(cursor)) > 0) {
        clang_visitChildren(cursor, find_member, &has_member);
    }
    return has_member;
}

/* All that one template gives by itself is at one place, and MSVC simply makes fewer copies. */
static bool is_instantiated(CXCursor function) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(function);
    CXSourceLocation location = clang_getCursorLocation(function);
    return !clang_Cursor_isNull(pattern) &&
           (clang_equalLocations(location, clang_getCursorLocation(pattern)) ||
            clang_equalLocations(location,
                                 clang_getCursorLocation(clang_getCursorDefinition(pattern))));
}

void overload_read(Reading *reading, Map *seen, CXCursor declaration) {
    Arena *arena = reading->arena;
    OverloadIdentity identity = {reading, {.arena = arena}, {.arena = arena}};
    if (is_specialised_class(declaration)) {
        add_type(&identity, clang_getCursorType(declaration));
    } else if (is_function_kind(declaration.kind) && must_be_unique(declaration) &&
               !is_instantiated(declaration)) {
        add_function(&identity, declaration);
    }
    if (!identity.has_vector || clang_isInvalidDeclaration(declaration)) {
        return;
    }
    Earlier own = {text_string(&identity.exact),
                   place_at(reading->places, clang_getCursorLocation(declaration))};
    const Earlier *earlier = map_get(seen, text_string(&identity.blurred));
    if (!earlier) {
        map_put(arena, seen, text_string(&identity.blurred), arena_copy(arena, &own, sizeof own));
    } else if (!equal(earlier->exact, own.exact)) {
        PUSH(arena, reading->facts.twins,
             (Twin){{own.place}, cursor_name(arena, declaration), earlier->place});
    }
}
