#include "sema/flow/symbols.h"

#include "builtins/arch/arm/runtime_tests.h"
#include "sema/ast/tree.h"
#include "sema/gate/policy.h"
#include "sema/libclang/internals.h"
#include "sema/target/function_target.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

#define LIBRARY_FOLDERS "sys bits asm linux arpa net netinet"
#define LIBRARY_HEADERS                                                                            \
    "assert.h complex.h ctype.h dirent.h dlfcn.h errno.h fcntl.h fenv.h fnmatch.h getopt.h "       \
    "glob.h iconv.h inttypes.h libgen.h libintl.h locale.h malloc.h math.h netdb.h poll.h "        \
    "pthread.h regex.h sched.h semaphore.h setjmp.h signal.h stdatomic.h stdio.h stdlib.h "        \
    "string.h strings.h termios.h threads.h time.h unistd.h wchar.h wctype.h arm_* _*"

const char *qualified_name(Arena *arena, CXCursor declaration) {
    const char *name = cursor_name(arena, declaration);
    for (CXCursor outer = clang_getCursorSemanticParent(declaration);
         clang_isDeclaration(outer.kind); outer = clang_getCursorSemanticParent(outer)) {
        const char *part = cursor_name(arena, outer);
        if (is_function_kind(outer.kind) || outer.kind == CXCursor_VarDecl) {
            name = declaration.kind == CXCursor_VarDecl ? name : part;
        } else if (is_word_byte(part[0]) && !strchr(part, ' ') &&
                   !clang_Cursor_isInlineNamespace(outer)) {
            name = format(arena, "%s::%s", part, name);
        }
    }
    return name;
}

const char *unique_name(Arena *arena, CXCursor declaration) {
    return take_string(arena, clang_getCursorUSR(declaration));
}

const char *slot_name(Arena *arena, CXCursor method) {
    for (;;) {
        CXCursor *overridden = NULL;
        unsigned count = 0;
        clang_getOverriddenCursors(method, &overridden, &count);
        method = count ? overridden[0] : method;
        clang_disposeOverriddenCursors(overridden);
        if (!count) {
            return unique_name(arena, method);
        }
    }
}

bool is_templated(CXCursor declaration) {
    for (; clang_isDeclaration(declaration.kind);
         declaration = clang_getCursorSemanticParent(declaration)) {
        if (declaration.kind == CXCursor_FunctionTemplate ||
            declaration.kind == CXCursor_ClassTemplate ||
            declaration.kind == CXCursor_ClassTemplatePartialSpecialization ||
            !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(declaration))) {
            return true;
        }
    }
    return false;
}

bool takes_object(const Symbol *function) {
    CXCursor cursor = function->cursor;
    enum CXCursorKind kind = cursor.kind == CXCursor_FunctionTemplate
                                 ? clang_getTemplateCursorKind(cursor)
                                 : cursor.kind;
    return kind != CXCursor_FunctionDecl && !function->is_lambda &&
           !clang_CXXMethod_isStatic(cursor);
}

static bool is_declared_noreturn(Arena *arena, CXCursor function) {
    if (clang_getCursorResultType(function).kind != CXType_Void) {
        return false;
    }
    /* GNU's attribute is part of the type, and the standard ones belong to the declaration. */
    const char *type = take_string(arena, clang_getTypeSpelling(clang_getCursorType(function)));
    return ends_with(type, "((noreturn))") || strstr(type, "((noreturn)) ") ||
           has_attribute(arena, function, "noreturn _Noreturn");
}

static const char *header_of(Symbols *symbols, CXCursor declaration) {
    const Source *source = place_at(symbols->places, clang_getCursorLocation(declaration)).source;
    return source ? source->path : "";
}

static bool is_in_library(Symbols *symbols, const Symbol *symbol) {
    if (is_among(symbol->name, "__builtin_* __sync_* __atomic_* __c11_atomic_*")) {
        return true;
    }
    if (!clang_Location_isInSystemHeader(clang_getCursorLocation(symbol->cursor))) {
        return false;
    }
    const char *header = header_of(symbols, symbol->cursor);
    const char *folder = path_base_name(path_directory(symbols->places->arena, header));
    return starts_with(symbol->name, "std::") || strstr(header, "/c++/") ||
           is_among(folder, LIBRARY_FOLDERS) || is_among(path_base_name(header), LIBRARY_HEADERS);
}

/* Such as CDE's: the calls that a family knows never get here. */
static bool is_unread_builtin(Symbols *symbols, const Symbol *symbol) {
    if (is_among(symbol->name,
                 "__builtin_arm_mve_* __builtin_arm_cde_* __builtin_sve_* __builtin_sme_*")) {
        return true;
    }
    return symbol->is_library && is_among(path_base_name(header_of(symbols, symbol->cursor)),
                                          "arm_mve.h arm_cde.h arm_sve.h arm_sme.h");
}

static const char *tested_features(Symbols *symbols, const char *name) {
    Arena *arena = symbols->places->arena;
    EACH (function, symbols->guard_functions) {
        if (function_matches(function->pattern, name)) {
            FeatureSet features = function->features.on[symbols->arch->id];
            return strings_join(arena, feature_names(arena, symbols->arch->features, features),
                                ",");
        }
    }
    const RuntimeTest *test =
        starts_with(name, "cpuinfo_") ? runtime_test_named(TEST_FUNCTION, name) : NULL;
    return test ? test->features : NULL;
}

/* Mangling is slow, and is not safe for a template as it is written. */
static const char *linker_name(Symbols *symbols, const Symbol *symbol) {
    Arena *arena = symbols->places->arena;
    CXCursor cursor = symbol->cursor;
    enum CXLinkageKind linkage = clang_getCursorLinkage(cursor);
    if (linkage == CXLinkage_NoLinkage ||
        (symbols->is_cpp && (linkage != CXLinkage_External || is_templated(cursor)))) {
        /* Overloads that differ only in vector types share a USR. */
        CXCursor first = clang_getCanonicalCursor(cursor);
        return format(arena, "%s %u", unique_name(arena, first),
                      place_at(symbols->places, clang_getCursorLocation(first)).offset);
    }
    if (!symbols->is_cpp && !clang_Cursor_hasAttrs(cursor)) {
        return symbol->name;
    }
    const char *mangled = take_string(arena, clang_Cursor_getMangling(cursor));
    return !*mangled ? symbol->name : mangled + (symbols->is_mach_o && *mangled == '_');
}

static bool is_closure(Arena *arena, CXType type) {
    const char *name = cursor_name(arena, clang_getTypeDeclaration(type));
    return starts_with(name, "(lambda") ||
           (!*name && strstr(take_string(arena, clang_getTypeSpelling(type)), "(lambda"));
}

static void describe_member(Symbols *symbols, Symbol *symbol) {
    Arena *arena = symbols->places->arena;
    symbol->name = cursor_name(arena, symbol->cursor);
    symbol->symbol = unique_name(arena, symbol->cursor);
    if (strstr(symbol->symbol, "Features@")) {
        CXType record = clang_getCursorType(clang_getCursorSemanticParent(symbol->cursor));
        const char *type = take_string(arena, clang_getTypeSpelling(record));
        const char *last = strrchr(type, ':');
        const RuntimeTest *test = runtime_test_of_member(last ? last + 1 : type, symbol->name);
        symbol->tested = test ? test->features : NULL;
    }
}

static void fold_constant(Symbols *symbols, Symbol *symbol) {
    CXType type = clang_getCursorType(symbol->cursor);
    if (!clang_isConstQualifiedType(clang_getCanonicalType(type)) ||
        clang_isVolatileQualifiedType(type) || !is_integer_type(shape_of(symbols, type)->scalar)) {
        return;
    }
    CXEvalResult result = clang_Cursor_Evaluate(symbol->cursor);
    symbol->is_number = result && clang_EvalResult_getKind(result) == CXEval_Int;
    symbol->number = symbol->is_number ? (uint64_t)clang_EvalResult_getAsLongLong(result) : 0;
    clang_EvalResult_dispose(result);
}

static Symbol *describe(Symbols *symbols, CXCursor declaration) {
    Arena *arena = symbols->places->arena;
    Symbol *symbol = NEW(arena, Symbol);
    symbol->cursor = declaration;
    if (declaration.kind == CXCursor_FieldDecl) {
        describe_member(symbols, symbol);
        return symbol;
    }
    symbol->name =
        symbols->is_cpp ? qualified_name(arena, declaration) : cursor_name(arena, declaration);
    symbol->is_library = is_in_library(symbols, symbol);
    /* A C header may be included inside a namespace. */
    if (symbol->is_library && declaration.kind == CXCursor_FunctionDecl &&
        !starts_with(symbol->name, "std::")) {
        symbol->name = cursor_name(arena, declaration);
    }
    symbol->symbol = symbol->is_library ? symbol->name : linker_name(symbols, symbol);
    if (!is_function_kind(declaration.kind)) {
        fold_constant(symbols, symbol);
        return symbol;
    }
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    symbol->is_lambda = symbols->is_cpp && parent.kind == CXCursor_ClassDecl &&
                        is_closure(arena, clang_getCursorType(parent));
    symbol->is_unread_builtin = is_unread_builtin(symbols, symbol);
    symbol->never_returns = is_declared_noreturn(arena, declaration);
    symbol->tested = tested_features(symbols, symbol->name);
    return symbol;
}

const Symbol *symbol_of(Symbols *symbols, CXCursor declaration) {
    Symbol *symbol = declaration_map_get(&symbols->declarations, declaration);
    if (!symbol) {
        symbol = describe(symbols, declaration);
        declaration_map_put(symbols->places->arena, &symbols->declarations, declaration, symbol);
    }
    return symbol;
}

static ScalarType integer_type(CXType type) {
    enum CXTypeKind kind = type.kind;
    long long size = kind >= CXType_Bool && kind <= CXType_Int128 ? clang_Type_getSizeOf(type) : 0;
    if (size <= 0 || size > 8) {
        return (ScalarType){SCALAR_OTHER};
    }
    return (ScalarType){kind == CXType_Bool      ? SCALAR_BOOL
                        : kind <= CXType_UInt128 ? SCALAR_UNSIGNED
                                                 : SCALAR_SIGNED,
                        (uint8_t)(size * 8)};
}

static Shape describe_type(Symbols *symbols, CXType type) {
    Shape shape = {type, SHAPE_SCALAR, {SCALAR_POINTER}};
    switch (type.kind) {
    case CXType_Atomic:
        return *shape_of(symbols, clang_Type_getValueType(type));
    case CXType_Enum:
        shape.scalar =
            shape_of(symbols, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)))->scalar;
        break;
    case CXType_Record:
        /* A lambda's value is its function. */
        shape.is_closure = symbols->is_cpp && is_closure(symbols->places->arena, type);
        shape.kind = shape.is_closure ? SHAPE_SCALAR : SHAPE_RECORD;
        break;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        shape.kind = SHAPE_ARRAY;
        break;
    case CXType_LValueReference:
    case CXType_RValueReference:
        shape.kind = SHAPE_REFERENCE;
        break;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        shape.kind = SHAPE_FUNCTION;
        break;
    case CXType_Pointer:
    case CXType_MemberPointer:
    case CXType_NullPtr:
        break;
    default:
        shape.scalar = integer_type(type);
    }
    return shape;
}

Shape *shape_of(Symbols *symbols, CXType type) {
    Shape *shape = type_map_get(&symbols->types, type);
    if (!shape) {
        Shape described = describe_type(symbols, clang_getCanonicalType(type));
        shape = arena_copy(symbols->places->arena, &described, sizeof described);
        type_map_put(symbols->places->arena, &symbols->types, type, shape);
    }
    return shape;
}

typedef struct {
    Symbols *symbols;
    Shape *shape;
    StringList classes;
    bool has_virtual_function, has_open_base;
} Survey;

static enum CXVisitorResult add_field(CXCursor field, CXClientData data) {
    Survey *survey = data;
    Arena *arena = survey->symbols->places->arena;
    if (!clang_Cursor_isBitField(field) || *cursor_name(arena, field)) {
        PUSH(arena, survey->shape->fields, field);
    }
    return CXVisit_Continue;
}

FieldList shape_fields(Symbols *symbols, Shape *record) {
    if (!record->has_fields) {
        record->has_fields = true;
        clang_Type_visitFields(record->type, add_field, &(Survey){symbols, record});
    }
    return record->fields;
}

static void survey_class(Survey *survey, CXCursor record);

static enum CXChildVisitResult survey_member(CXCursor member, CXCursor parent, CXClientData data) {
    (void)parent;
    Survey *survey = data;
    if (member.kind == CXCursor_CXXBaseSpecifier) {
        CXType base = clang_getCanonicalType(clang_getCursorType(member));
        CXCursor declaration = clang_getTypeDeclaration(base);
        bool is_named = base.kind == CXType_Record || declaration.kind == CXCursor_ClassTemplate;
        survey->has_open_base |= !is_named;
        const char *spelling =
            take_string(survey->symbols->places->arena, clang_getTypeSpelling(base));
        bool is_parameter = starts_with(spelling, "type-parameter-") && !strstr(spelling, "::");
        if (base.kind != CXType_Record && !is_parameter) {
            strings_add_once(survey->symbols->places->arena, &survey->classes, ANY_CLASS);
            survey->has_virtual_function |= !is_named;
        }
        if (is_named) {
            survey_class(survey, declaration);
        }
    }
    survey->has_virtual_function |=
        is_function_kind(member.kind) && clang_CXXMethod_isVirtual(member);
    return CXChildVisit_Continue;
}

static void survey_class(Survey *survey, CXCursor record) {
    Arena *arena = survey->symbols->places->arena;
    const char *name = clang_isDeclaration(record.kind) ? unique_name(arena, record) : NULL;
    if (!name || strings_contain(survey->classes, name)) {
        return;
    }
    PUSH(arena, survey->classes, name);
    clang_visitChildren(record, survey_member, survey);
    /* libclang shows no members of an instantiation. */
    CXCursor pattern = clang_getSpecializedCursorTemplate(record);
    if (clang_Cursor_isNull(pattern)) {
        return;
    }
    bool had_open_base = survey->has_open_base;
    survey->has_open_base = false;
    clang_visitChildren(pattern, survey_member, survey);
    /* Nor its bases, so a base that is a parameter may be any class among the arguments. */
    CXType type = clang_getCursorType(record);
    int count = survey->has_open_base ? clang_Type_getNumTemplateArguments(type) : 0;
    for (int index = 0; index < count; index++) {
        CXType argument =
            clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, (unsigned)index));
        if (argument.kind == CXType_Record) {
            survey_class(survey, clang_getTypeDeclaration(argument));
        }
    }
    survey->has_open_base = had_open_base;
}

const char *shape_classes(Symbols *symbols, Shape *record) {
    CXCursor declaration = clang_getTypeDeclaration(record->type);
    if (!record->has_classes &&
        !clang_Location_isInSystemHeader(clang_getCursorLocation(declaration))) {
        Survey survey = {symbols};
        survey_class(&survey, declaration);
        record->classes = survey.has_virtual_function
                              ? strings_join(symbols->places->arena, survey.classes, "\n")
                              : NULL;
    }
    record->has_classes = true;
    return record->classes;
}
