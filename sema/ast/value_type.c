#include "sema/ast/value_type.h"

#include "sema/libclang/internals.h"
#include "support/text.h"

#include <string.h>

static unsigned bits_of(CXType type) {
    long long size = clang_Type_getSizeOf(type);
    return size > 0 ? (unsigned)size * 8 : 0;
}

/* libclang has no kind for these two. */
static bool read_unexposed_number(CXType type, ValueType *value) {
    if (type.kind != CXType_Unexposed && type.kind != CXType_BFloat16) {
        return false;
    }
    CXString string = clang_getTypeSpelling(type);
    bool is_bfloat = ends_with(clang_getCString(string), "__bf16");
    bool is_mfloat = ends_with(clang_getCString(string), "__mfp8");
    clang_disposeString(string);
    value->bits = is_bfloat ? 16 : 8;
    value->shape = (VectorType){is_bfloat ? LANE_BFLOAT : LANE_MFLOAT, value->bits};
    return is_bfloat || is_mfloat;
}

static bool read_number(CXType type, ValueType *value) {
    if (type.kind == CXType_Enum) {
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    }
    bool has_lanes = true;
    if (type.kind >= CXType_Bool && type.kind <= CXType_UInt128) {
        value->shape.kind = LANE_UINT;
        has_lanes = type.kind != CXType_Bool;
    } else if (type.kind >= CXType_Char_S && type.kind <= CXType_Int128) {
        value->shape.kind = LANE_INT;
    } else if (type.kind == CXType_Half || type.kind == CXType_Float ||
               type.kind == CXType_Double) {
        value->shape.kind = LANE_FLOAT;
    } else if (type.kind == CXType_Float16 || type.kind == CXType_LongDouble) {
        value->shape.kind = LANE_FLOAT;
        has_lanes = false;
    } else {
        return read_unexposed_number(type, value);
    }
    value->bits = bits_of(type);
    value->shape.lane_bits = has_lanes ? value->bits : 0;
    value->is_plain_char = type.kind == CXType_Char_U || type.kind == CXType_Char_S;
    value->is_long = type.kind == CXType_Long || type.kind == CXType_ULong;
    value->is_long_long = type.kind == CXType_LongLong || type.kind == CXType_ULongLong;
    return true;
}

static void read_vector(Arena *arena, CXType type, ValueType *value) {
    const char *spelling = take_string(arena, clang_getTypeSpelling(type));
    value->kind = TYPE_GNU_VECTOR;
    value->bits = bits_of(type);
    ValueType lane = {0};
    read_number(clang_getCanonicalType(clang_getElementType(type)), &lane);
    VectorType shape = {lane.shape.kind, lane.shape.lane_bits, (unsigned)clang_getNumElements(type),
                        1};
    EACH_FAMILY(family, NULL) {
        if (family->owns_vector && family->owns_vector(spelling, &shape)) {
            value->kind = TYPE_VECTOR;
            value->family = family;
            value->shape = shape;
            value->spelling = family->type_name(arena, shape);
            return;
        }
    }
}

static void read_record(Arena *arena, CXType type, ValueType *value) {
    CXCursor declaration = clang_getTypeDeclaration(type);
    const char *name = cursor_name(arena, declaration);
    value->family = family_of_type(NULL, name, &value->shape);
    bool is_tuple = value->family && value->shape.vectors > 1 &&
                    clang_Location_isInSystemHeader(clang_getCursorLocation(declaration));
    value->kind = is_tuple ? TYPE_TUPLE : TYPE_RECORD;
    value->spelling = is_tuple ? name : value->spelling;
}

static TypeKind read_other(Arena *arena, CXType type, ValueType *value) {
    if (read_number(type, value)) {
        return TYPE_NUMBER;
    }
    if (type.kind == CXType_Unexposed) {
        const char *spelling = take_string(arena, clang_getTypeSpelling(type));
        value->family = family_of_sizeless(arena, spelling, &value->spelling);
    }
    return value->family ? TYPE_SIZELESS : TYPE_UNKNOWN;
}

static void read_pointer(TypeReader *reader, CXType type, ValueType *value) {
    value->kind = TYPE_POINTER;
    if (type.kind == CXType_Pointer) {
        value->pointee = value_type(reader, clang_getPointeeType(type));
        return;
    }
    /* A canonical array type holds its elements' qualifiers. */
    ValueType *element = arena_copy(
        reader->arena, value_type(reader, clang_getArrayElementType(type)), sizeof *element);
    element->is_const |= value->is_const;
    element->is_volatile |= value->is_volatile;
    value->pointee = element;
}

/* Whether template arguments nest more than `depth` deep anywhere in the type. */
static bool nests_beyond(CXType type, int depth) {
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Record) {
        int count = clang_Type_getNumTemplateArguments(type);
        bool is_deeper = count > 0 && depth == 0;
        for (int index = 0; !is_deeper && index < count; index++) {
            is_deeper = nests_beyond(clang_Type_getTemplateArgumentAsType(type, (unsigned)index),
                                     depth - 1);
        }
        return is_deeper;
    }
    if (type.kind == CXType_FunctionProto) {
        bool is_deeper = nests_beyond(clang_getResultType(type), depth);
        for (int index = 0; !is_deeper && index < clang_getNumArgTypes(type); index++) {
            is_deeper = nests_beyond(clang_getArgType(type, (unsigned)index), depth);
        }
        return is_deeper;
    }
    if (type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
        type.kind == CXType_RValueReference) {
        return nests_beyond(clang_getPointeeType(type), depth);
    }
    return type.kind == CXType_ConstantArray &&
           nests_beyond(clang_getArrayElementType(type), depth);
}

const char *brief_spelling(Arena *arena, CXType type) {
    enum { DEEPEST_SPELT = 4 };
    if (!nests_beyond(type, DEEPEST_SPELT)) {
        return take_string(arena, clang_getTypeSpelling(type));
    }
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Pointer) {
        return format(arena, "%s *", brief_spelling(arena, clang_getPointeeType(type)));
    }
    return type.kind == CXType_Record
               ? format(arena, "%s<...>", cursor_name(arena, clang_getTypeDeclaration(type)))
               : "...";
}

const ValueType *value_type(TypeReader *reader, CXType type) {
    ValueType *value = type_map_get(&reader->known, type);
    if (value) {
        return value;
    }
    value = NEW(reader->arena, ValueType);
    type_map_put(reader->arena, &reader->known, type, value);
    value->spelling = brief_spelling(reader->arena, type);
    CXType canonical = clang_getCanonicalType(type);
    value->is_const = clang_isConstQualifiedType(canonical);
    value->is_volatile = clang_isVolatileQualifiedType(canonical);
    switch (canonical.kind) {
    case CXType_Void:
        value->kind = TYPE_VOID;
        break;
    case CXType_Vector:
    case CXType_ExtVector:
        read_vector(reader->arena, canonical, value);
        break;
    case CXType_Record:
        read_record(reader->arena, canonical, value);
        break;
    case CXType_Pointer:
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        read_pointer(reader, canonical, value);
        break;
    default:
        value->kind = read_other(reader->arena, canonical, value);
    }
    return value;
}

const char *full_spelling(TypeReader *reader, CXType type) {
    const char *brief = value_type(reader, type)->spelling;
    return strstr(brief, "...") ? take_string(reader->arena, clang_getTypeSpelling(type)) : brief;
}

const ValueType *type_of(TypeReader *reader, const Node *node) {
    return value_type(reader, clang_getCursorType(node->cursor));
}
