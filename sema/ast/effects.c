#include "sema/ast/effects.h"

#include "sema/ast/calls.h"
#include "support/text.h"

#include <string.h>

enum { DEEPEST_CALL = 4 };

typedef struct {
    Node *reference;
    bool is_written;
} VariableAccess;

/* Memory is all but the local numbers, pointers and vectors. */
typedef struct {
    bool reads_memory, writes_memory;
    LIST(VariableAccess) locals;
} Effects;

static CXCursor variable_of(const Node *node) {
    return node->kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(node->cursor)
                                              : clang_getNullCursor();
}

static bool is_local(CXCursor variable) {
    enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(variable)).kind;
    return (variable.kind == CXCursor_ParmDecl || variable.kind == CXCursor_VarDecl) &&
           clang_Cursor_hasVarDeclGlobalStorage(variable) == 0 && kind != CXType_LValueReference &&
           kind != CXType_RValueReference;
}

/* libclang 16 cannot name an operator inside a macro. */
static bool may_assign(Reading *reading, const Node *node) {
    const char *symbol = node_operator(reading->arena, node);
    bool is_operator =
        node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_UnaryOperator;
    return node->kind == CXCursor_CompoundAssignOperator || equal(symbol, "=") ||
           equal(symbol, "++") || equal(symbol, "--") ||
           (is_operator && !*symbol && node->first && node->first->kind != CXCursor_UnexposedExpr);
}

/* The variable of which the node is the whole, a lane or a member; or else some other node. */
static Node *object_of(Reading *reading, Node *node) {
    for (;;) {
        bool is_part = node->first && (node->kind == CXCursor_ArraySubscriptExpr ||
                                       node->kind == CXCursor_MemberRefExpr);
        if (!(node->first && node->kind == CXCursor_ParenExpr) &&
            !(is_part && type_of(&reading->types, node->first)->kind != TYPE_POINTER)) {
            return node;
        }
        node = node->first;
    }
}

static void collect(Reading *reading, Node *root, int depth, Effects *effects);

/* A stand-in's declaration tells all: a store returns nothing, and a load takes a pointer. */
static bool collect_intrinsic(Reading *reading, CXCursor callee, Effects *effects) {
    Place place = place_at(reading->places, clang_getCursorLocation(callee));
    const Intrinsic *intrinsic = is_stand_in(place.source) ? stand_in_intrinsic(place) : NULL;
    for (unsigned index = 0; intrinsic && index < intrinsic->parameter_count; index++) {
        effects->reads_memory |= strchr(intrinsic->parameters[index].type, '*') != NULL;
    }
    effects->writes_memory |= intrinsic && equal(intrinsic->result, "void");
    return intrinsic != NULL;
}

static void collect_call(Reading *reading, const Node *call, int depth, Effects *effects) {
    CXCursor callee = clang_getCursorReferenced(call->cursor);
    if (collect_intrinsic(reading, callee, effects)) {
        return;
    }
    CXCursor definition = clang_getCursorDefinition(callee);
    bool is_known = depth < DEEPEST_CALL && is_function_kind(definition.kind) &&
                    definition.kind != CXCursor_Constructor &&
                    !clang_CXXMethod_isVirtual(definition);
    Node *body = is_known ? tree_build(reading->arena, definition) : NULL;
    Effects inner = {.writes_memory =
                         !body || !body->last || body->last->kind != CXCursor_CompoundStmt};
    if (!inner.writes_memory) {
        collect(reading, body, depth + 1, &inner);
    }
    effects->reads_memory |= inner.reads_memory || definition.kind == CXCursor_CXXMethod;
    effects->writes_memory |= inner.writes_memory;
    /* A lambda's body names the variables that it has captured. */
    EACH (access, inner.locals) {
        effects->writes_memory |= access->is_written && definition.kind == CXCursor_CXXMethod;
    }
}

static bool is_opaque(const Node *node) {
    return node->kind == CXCursor_GCCAsmStmt || node->kind == CXCursor_CXXNewExpr ||
           node->kind == CXCursor_CXXDeleteExpr || node->kind == CXCursor_CXXThrowExpr ||
           /* va_arg, atomic builtins and the like */
           (node->kind == CXCursor_UnexposedExpr && !node_is_wrapper(node));
}

static void collect(Reading *reading, Node *root, int depth, Effects *effects) {
    for (Node *node = root; node; node = node_following(node, root)) {
        CXCursor variable = variable_of(node);
        if (is_local(variable)) {
            PUSH(reading->arena, effects->locals, (VariableAccess){node});
        } else if (node->kind == CXCursor_CallExpr) {
            collect_call(reading, node, depth, effects);
        } else if (node->first && may_assign(reading, node)) {
            Node *object = object_of(reading, node->first);
            if (is_local(variable_of(object))) {
                PUSH(reading->arena, effects->locals, (VariableAccess){object, true});
            } else {
                effects->writes_memory = true;
            }
        }
        bool is_part =
            node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_MemberRefExpr;
        effects->reads_memory |=
            (is_part && !is_local(variable_of(object_of(reading, node)))) ||
            (node->kind == CXCursor_UnaryOperator &&
             type_of(&reading->types, node->first)->kind == TYPE_POINTER &&
             !may_assign(reading, node)) ||
            (clang_isDeclaration(variable.kind) && !is_local(variable) &&
             !is_function_kind(variable.kind) && variable.kind != CXCursor_EnumConstantDecl);
        effects->writes_memory |= is_opaque(node) || (clang_isExpression(node->kind) &&
                                                      type_of(&reading->types, node)->is_volatile);
    }
}

static Effects effects_of(Reading *reading, Node *node) {
    Effects effects = {0};
    collect(reading, node, 0, &effects);
    return effects;
}

static bool name_one_variable(const Node *left, const Node *right) {
    return is_same_node(variable_of(left), variable_of(right));
}

/* Whether the use could give a pointer or a lambda a way to the variable. */
static bool exposes(Reading *reading, Node *use) {
    for (const Node *outer = use; outer; outer = outer->parent) {
        if (outer->kind == CXCursor_LambdaExpr) {
            return true;
        }
    }
    Node *whole = use;
    while (whole->parent && whole == whole->parent->first &&
           object_of(reading, whole->parent) == use) {
        whole = whole->parent;
    }
    bool is_array =
        clang_getArraySize(clang_getCanonicalType(clang_getCursorType(whole->cursor))) >= 0;
    return is_array || !whole->parent ||
           !(whole->parent->kind == CXCursor_UnexposedExpr ||
             (whole == whole->parent->first && may_assign(reading, whole->parent)));
}

static bool is_in_memory(Reading *reading, Node *reference) {
    Node *root = node_root(reference);
    if (root != reading->exposed_root) {
        reading->exposed_root = root;
        for (Node *node = root; node; node = node_following(node, root)) {
            CXCursor variable = variable_of(node);
            if (is_local(variable) && exposes(reading, node)) {
                declaration_map_put(reading->arena, &reading->exposed, variable, node);
            }
        }
    }
    return declaration_map_get(&reading->exposed, variable_of(reference));
}

static bool disturbs(Reading *reading, const Effects *writer, const Effects *other) {
    bool touches_memory = other->reads_memory || other->writes_memory;
    EACH (write, writer->locals) {
        if (write->is_written && touches_memory && is_in_memory(reading, write->reference)) {
            return true;
        }
        EACH (access, other->locals) {
            if (write->is_written && name_one_variable(write->reference, access->reference)) {
                return true;
            }
        }
    }
    EACH (access, other->locals) {
        if (writer->writes_memory && is_in_memory(reading, access->reference)) {
            return true;
        }
    }
    return writer->writes_memory && touches_memory;
}

bool are_independent(Reading *reading, Node *left, Node *right) {
    Effects first = effects_of(reading, left);
    Effects second = effects_of(reading, right);
    return !disturbs(reading, &first, &second) && !disturbs(reading, &second, &first);
}

bool is_repeatable(Reading *reading, Node *node) {
    Effects effects = effects_of(reading, node);
    EACH (access, effects.locals) {
        if (access->is_written) {
            return false;
        }
    }
    return !effects.writes_memory;
}

bool is_still_unset(Reading *reading, Node *node) {
    Node *reference = node_unwrap(node);
    CXCursor variable = variable_of(reference);
    if (variable.kind != CXCursor_VarDecl || !is_local(variable) ||
        !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable))) {
        return false;
    }
    Node *root = node_root(node);
    for (Node *each = root; each && each != reference; each = node_following(each, root)) {
        if (equal(node_operator(reading->arena, each), "=") && each->first != reference &&
            name_one_variable(each->first, reference)) {
            return false;
        }
    }
    return true;
}
