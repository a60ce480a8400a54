#include "sema/ast/operands.h"

#include "sema/ast/constants.h"
#include "sema/source/expansion.h"
#include "support/text.h"

const char *written_name(Reading *reading, const Callee *callee, Place place) {
    const Family *family = callee->family;
    Token token = place_token(place);
    if (!family->macros_for || !callee->builtin || token_is(token, callee->name)) {
        return callee->name;
    }
    const char *word = copy_bytes(reading->arena, token.start, token.size);
    bool is_intrinsic = family_header_of(family, word) != NULL;
    EACH (name, callee->macros) {
        if (is_intrinsic ? equal(word, *name)
                         : macro_leads_to(reading->parsed->macros, place, *name)) {
            return *name;
        }
    }
    /* A name may have been pasted together, or passed to another macro. */
    return family->is_glue && family->is_glue(callee->name) ? NULL : callee->name;
}

/* The value that the header's macro converts, if the node is such a conversion. */
static Node *behind_glue(Reading *reading, const Call *call, Node *node) {
    const Family *family = call->callee->family;
    node = node_unwrap(node);
    if (!family->is_glue || equal(call->name, call->callee->name) || node->child_count < 2) {
        return NULL;
    }
    CXCursor function = clang_getCursorReferenced(node_unwrap(node->first)->cursor);
    Place place = place_at(reading->places, clang_getCursorLocation(node->cursor));
    bool is_glue = function.kind == CXCursor_FunctionDecl &&
                   place.source == call->site.place.source &&
                   place.offset == call->site.place.offset &&
                   family->is_glue(cursor_name(reading->arena, function));
    return is_glue ? node->first->next : NULL;
}

static enum CXChildVisitResult find_storage(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    const char **storage = data;
    if (cursor.kind == CXCursor_CUDASharedAttr || cursor.kind == CXCursor_CUDAConstantAttr) {
        *storage = cursor.kind == CXCursor_CUDASharedAttr ? "__shared__" : "__constant__";
        return CXChildVisit_Break;
    }
    *storage = cursor.kind == CXCursor_CUDADeviceAttr ? "__device__" : *storage;
    return CXChildVisit_Continue;
}

static bool is_array(const Node *node) {
    return clang_getArrayElementType(clang_getCanonicalType(clang_getCursorType(node->cursor)))
               .kind != CXType_Invalid;
}

/* For `array`, `array + n`, `&array[n]` and `&variable`. */
static const char *storage_behind(Arena *arena, Node *node) {
    node = node_uncast(node);
    while (node->kind == CXCursor_BinaryOperator && equal(node_operator(arena, node), "+")) {
        node = node_uncast(node->first);
    }
    bool is_address =
        node->kind == CXCursor_UnaryOperator && equal(node_operator(arena, node), "&");
    node = is_address ? node_unwrap(node->first) : node;
    if (!is_address && !is_array(node)) {
        return NULL;
    }
    while (node->kind == CXCursor_ArraySubscriptExpr && is_array(node_unwrap(node->first))) {
        node = node_unwrap(node->first);
    }
    CXCursor variable = clang_getCursorReferenced(node->cursor);
    if (node->kind != CXCursor_DeclRefExpr || variable.kind != CXCursor_VarDecl ||
        clang_getCanonicalType(clang_getCursorType(variable)).kind == CXType_LValueReference) {
        return NULL;
    }
    const char *storage = clang_Cursor_hasVarDeclGlobalStorage(variable) ? NULL : "auto";
    clang_visitChildren(variable, find_storage, (void *)&storage);
    return storage;
}

static void read_pointer(Reading *reading, Node *node, CXType type, PassedValue *operand) {
    /* A canonical array type holds its elements' qualifiers. */
    CXType pointee = type.kind == CXType_Pointer ? clang_getPointeeType(type) : type;
    if (clang_getAddressSpace(pointee)) {
        operand->space = take_string(reading->arena, clang_getTypeSpelling(pointee));
    }
    operand->storage = storage_behind(reading->arena, node);
}

static enum CXTypeKind type_kind(const Node *node) {
    return clang_getCanonicalType(clang_getCursorType(node->cursor)).kind;
}

/* node_unwrap stops above an ext_vector_type, as a swizzle looks like a conversion. No swizzle
 * gives the GNU vector that a builtin takes. */
static Node *before_conversion(Node *node) {
    node = node_unwrap(node);
    bool is_converted = node->kind == CXCursor_UnexposedExpr && node->child_count == 1 &&
                        type_kind(node) == CXType_Vector &&
                        type_kind(node->first) == CXType_ExtVector;
    return is_converted ? node->first : node;
}

static void read_lanes(Reading *reading, CXType type, PassedValue *operand) {
    CXType element = clang_getCanonicalType(clang_getElementType(type));
    const ValueType *lane = value_type(&reading->types, element);
    operand->shape =
        (VectorType){lane->shape.kind, lane->bits, (unsigned)clang_getNumElements(type), 1};
    operand->has_bool_lanes = element.kind == CXType_Bool;
}

/* Clang evaluates these as far as it can, so a const variable will do, in C too. */
static void read_folded(Reading *reading, const Call *call, Node *node, Argument *argument) {
    if (argument->type->kind == TYPE_POINTER) {
        Node *written = node_unwrap(node);
        CXCursor variable = clang_getCursorReferenced(written->cursor);
        bool is_variable = written->kind == CXCursor_DeclRefExpr && !argument->type->is_const &&
                           (variable.kind == CXCursor_ParmDecl ||
                            (variable.kind == CXCursor_VarDecl && !is_array(written)));
        argument->constancy = is_variable ? CONSTANT_NO : CONSTANT_UNKNOWN;
        return;
    }
    read_immediate(reading, call->site.function, node, argument);
    argument->constancy = argument->is_const_variable ? CONSTANT_YES : argument->constancy;
    argument->is_const_variable = false;
}

void read_operand(Reading *reading, Call *call, unsigned index) {
    const Family *family = call->callee->family;
    Argument *argument = &call->arguments.items[index];
    Node *node = argument_node(call, index);
    if (family->folded_arguments && (family->folded_arguments(call->callee) >> index & 1)) {
        read_folded(reading, call, node, argument);
    }
    /* The value as it is written: a parameter of 16 bits would cut it. */
    long long written = 0;
    if (argument->constancy == CONSTANT_YES && node_integer(node_unwrap(node), &written)) {
        argument->value = written;
    }
    if (family->value_needs && argument->constancy == CONSTANT_YES) {
        call->needs |= family->value_needs(call->callee, index, argument->value,
                                           reading->pass->target->features);
    }
    Node *glued = behind_glue(reading, call, node);
    Node *inner = before_conversion(glued ? glued : node);
    argument->type = inner == node_unwrap(node) ? argument->type : type_of(&reading->types, inner);
    node = inner;
    TypeKind kind = argument->type->kind;
    if (kind == TYPE_UNKNOWN || (kind == TYPE_RECORD && reading->facts.is_cpp)) {
        return;
    }
    PassedValue *operand = NEW(reading->arena, PassedValue);
    *operand = (PassedValue){.is_number = kind == TYPE_NUMBER,
                             .is_pointer = kind == TYPE_POINTER,
                             .is_glued = glued != NULL,
                             .is_cpp = reading->facts.is_cpp,
                             .is_opencl = strings_contain(reading->pass->unit->flags, "-xcl")};
    const char *plain = after_prefix(argument->type->spelling, "__private ");
    if (plain && !operand->is_pointer) { /* as OpenCL calls every variable's type */
        ValueType *renamed = arena_copy(reading->arena, argument->type, sizeof *renamed);
        renamed->spelling = plain;
        argument->type = renamed;
    }
    CXType type = clang_getCanonicalType(clang_getCursorType(node->cursor));
    if (operand->is_pointer) {
        read_pointer(reading, node, type, operand);
    } else if (kind == TYPE_GNU_VECTOR) {
        read_lanes(reading, type, operand);
    }
    argument->operand = operand;
}
