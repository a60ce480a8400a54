#include "sema/lower/shapes.h"

#include "sema/ast/reading.h"
#include "sema/libclang/internals.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Arena *arena, *scratch;
    Map by_type, by_symbol;
} ShapeReader;

typedef struct {
    ShapeReader *reader;
    TypeShape *shape;
} OpenShape;

static const TypeShape ambiguous;

static const TypeShape *shape_of(ShapeReader *reader, CXType type);

static enum CXVisitorResult add_field(CXCursor field, CXClientData data) {
    OpenShape *open = data;
    CXType type = clang_getCursorType(field);
    long long size = clang_Type_getSizeOf(type);
    if (size > 0 && !clang_Cursor_isBitField(field)) {
        ShapeField own = {(uint32_t)(clang_Cursor_getOffsetOfField(field) / 8), (uint32_t)size,
                          shape_of(open->reader, type)};
        PUSH(open->reader->arena, open->shape->fields, own);
    }
    return CXVisit_Continue;
}

/* The members of a union overlap, so it stands for a struct only if it has no other. */
static bool keep_only_struct(TypeShape *shape) {
    size_t count = 0;
    EACH (field, shape->fields) {
        if (field->shape) {
            shape->fields.items[count++] = *field;
        }
    }
    shape->fields.count = count;
    return count == 1;
}

static const TypeShape *read_shape(ShapeReader *reader, CXType type, uint32_t size) {
    TypeShape shape = {size};
    if (type.kind == CXType_ConstantArray) {
        shape.element = shape_of(reader, clang_getArrayElementType(type));
        return shape.element ? arena_copy(reader->arena, &shape, sizeof shape) : NULL;
    }
    CXCursor record = clang_getTypeDeclaration(type);
    const char *name = cursor_name(reader->scratch, record);
    shape.name = format(reader->arena, "struct.%s", *name && !strchr(name, ' ') ? name : "anon");
    clang_Type_visitFields(type, add_field, &(OpenShape){reader, &shape});
    return record.kind == CXCursor_UnionDecl && !keep_only_struct(&shape)
               ? NULL
               : arena_copy(reader->arena, &shape, sizeof shape);
}

static const TypeShape *shape_of(ShapeReader *reader, CXType type) {
    type = clang_getCanonicalType(type);
    if (type.kind != CXType_Record && type.kind != CXType_ConstantArray) {
        return NULL;
    }
    const TypeShape *shape = type_map_get(&reader->by_type, type);
    if (!shape) {
        long long size = clang_Type_getSizeOf(type);
        shape = size > 0 && size <= UINT32_MAX ? read_shape(reader, type, (uint32_t)size) : NULL;
        type_map_put(reader->scratch, &reader->by_type, type, shape ? shape : &ambiguous);
    }
    return shape == &ambiguous ? NULL : shape;
}

static const char *key_of(Arena *arena, const char *name, uint64_t size) {
    return format(arena, "%s %" PRIu64, name, size);
}

/* Clang names what is in a function after both. */
static void add_variable(ShapeReader *reader, const Node *variable, const Node *root) {
    const TypeShape *shape = shape_of(reader, clang_getCursorType(variable->cursor));
    if (!shape) {
        return;
    }
    const char *name = cursor_name(reader->scratch, variable->cursor);
    if (variable != root) {
        name = format(reader->scratch, "%s.%s", cursor_name(reader->scratch, root->cursor), name);
    }
    const char *key = key_of(reader->scratch, name, shape->size);
    const TypeShape *earlier = map_get(&reader->by_symbol, key);
    map_put(reader->arena, &reader->by_symbol, key,
            earlier && earlier != shape ? &ambiguous : shape);
}

Map shapes_read(Arena *arena, const Reading *reading) {
    ShapeReader reader = {arena, reading->arena};
    for (size_t index = 0; !reading->facts.is_cpp && index < reading->bodies.count; index++) {
        const Node *root = reading->bodies.items[index].node;
        for (const Node *node = root; node; node = node_following(node, root)) {
            if (node->kind == CXCursor_VarDecl && node->last &&
                clang_isExpression(node->last->kind)) {
                add_variable(&reader, node, root);
            }
        }
    }
    return reader.by_symbol;
}

const TypeShape *shape_of_symbol(Arena *scratch, const Map *shapes, const char *symbol,
                                 uint64_t size) {
    const char *constant = after_prefix(symbol, "__const.");
    char *name = copy_string(scratch, constant ? constant : symbol);
    /* LLVM tells namesakes apart by a number. */
    char *dot = strrchr(name, '.');
    if (dot && dot[1] >= '0' && dot[1] <= '9') {
        *dot = '\0';
    }
    const TypeShape *shape = map_get(shapes, key_of(scratch, name, size));
    return shape == &ambiguous ? NULL : shape;
}
