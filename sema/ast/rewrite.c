#include "sema/ast/rewrite.h"

#include "builtins/families/neon/type_code.h"
#include "sema/ast/constants.h"
#include "sema/ast/effects.h"
#include "sema/ast/extent.h"
#include "sema/ast/safety.h"
#include "sema/ast/vectors.h"
#include "sema/facts/queries.h"
#include "support/text.h"

#include <string.h>

/* The operands stay where they are, and only the tokens around them are edited. */
typedef struct {
    Reading *reading;
    const Extension *extension;
    Edits edits;
    unsigned done; /* the offset up to which the text is dealt with */
    bool is_editable, is_safe;
    bool drops_type; /* of a cast, which may well be a macro */
} Rewriter;

static const char *typed_name(Rewriter *rewriter, const char *stem, const char *form) {
    Arena *arena = rewriter->reading->arena;
    VectorType type = rewriter->extension->type;
    const char *name =
        format(arena, "%s%s%s_%s", stem, type.lanes * type.lane_bits == 128 ? "q" : "", form,
               neon_type_suffix(arena, type));
    return is_usable(arena, rewriter->reading->pass, rewriter->extension->site, name) ? name : NULL;
}

static Excerpt operand_excerpt(Rewriter *rewriter, Node *node) {
    Reading *reading = rewriter->reading;
    Excerpt excerpt = editable_excerpt(reading, rewriter->extension->site.function, node);
    Excerpt name = excerpt_of(reading, node);
    /* A constant's macro can be an argument as it stands. */
    return !excerpt.source && name.source && !node_unwrap(node)->first &&
                   macro_is_number(reading->parsed->macros, name)
               ? name
               : excerpt;
}

/* Without the parentheses that an argument does not need. */
static Excerpt argument_excerpt(Rewriter *rewriter, Node *node) {
    Excerpt whole = operand_excerpt(rewriter, node);
    Excerpt inner = operand_excerpt(rewriter, node_unwrap(node));
    Excerpt excerpt = whole.source && inner.source && !excerpt_would_split(inner) ? inner : whole;
    rewriter->is_editable &= excerpt.source && excerpt.source == rewriter->edits.source;
    return excerpt;
}

/* Whether the tokens up to `end` are the code's own. A macro among them could hide anything. */
static bool may_remove_until(Rewriter *rewriter, unsigned end) {
    for (unsigned at = rewriter->done; rewriter->is_editable && !rewriter->drops_type && at < end;
         at++) {
        rewriter->is_editable =
            !macro_covers(rewriter->reading->parsed->macros, (Place){rewriter->edits.source, at});
    }
    rewriter->is_editable &= rewriter->done <= end;
    return rewriter->is_editable;
}

static void begin(Rewriter *rewriter, Node *node) {
    Excerpt whole = excerpt_of(rewriter->reading, node);
    rewriter->edits.source = whole.source;
    rewriter->done = whole.start;
    rewriter->is_editable &= is_node_editable(rewriter->reading, rewriter->extension->site.function,
                                              node, (Place){whole.source, whole.start});
}

/* Puts the text in place of the tokens before the excerpt, and steps over that. */
static void keep_excerpt(Rewriter *rewriter, const char *before, Excerpt excerpt) {
    if (!may_remove_until(rewriter, excerpt.start)) {
        return;
    }
    edits_replace(&rewriter->edits, rewriter->done, excerpt.start, before);
    rewriter->done = excerpt.end;
}

static void keep(Rewriter *rewriter, const char *before, Node *operand) {
    Excerpt excerpt = argument_excerpt(rewriter, operand);
    bool needs_parentheses = rewriter->is_editable && excerpt_would_split(excerpt);
    keep_excerpt(rewriter,
                 needs_parentheses ? format(rewriter->reading->arena, "%s(", before) : before,
                 excerpt);
    if (rewriter->is_editable && needs_parentheses) {
        edits_insert(&rewriter->edits, excerpt.end, ")");
    }
}

/* Keeps the target of an assignment, and gives a copy of it that is fit to be an argument. */
static const char *keep_target(Rewriter *rewriter, Node *target) {
    Excerpt excerpt = operand_excerpt(rewriter, node_unwrap(target));
    bool is_bare = excerpt.source && !excerpt_would_split(excerpt) &&
                   node_unwrap(target)->kind != CXCursor_ConditionalOperator;
    excerpt = is_bare ? excerpt : operand_excerpt(rewriter, target);
    rewriter->is_editable &= excerpt.source && is_repeatable(rewriter->reading, target);
    keep_excerpt(rewriter, "", excerpt);
    return rewriter->is_editable
               ? format(rewriter->reading->arena, excerpt_would_split(excerpt) ? "(%s)" : "%s",
                        excerpt_code(excerpt))
               : "";
}

static Rewrite finish(Rewriter *rewriter, Node *node, const char *intrinsic, const char *after) {
    Reading *reading = rewriter->reading;
    Excerpt whole = excerpt_of(reading, node);
    if (!may_remove_until(rewriter, whole.end) ||
        !is_name_free(reading, rewriter->extension->site, intrinsic)) {
        return (Rewrite){intrinsic};
    }
    /* The closing text goes last, as a comment in what is removed may end its line. */
    edits_replace(&rewriter->edits, rewriter->done, whole.end, "");
    edits_insert(&rewriter->edits, whole.end, after);
    return (Rewrite){intrinsic, rewriter->edits,
                     rewriter->is_safe && may_become_call(reading, node)};
}

static const char *opening(Rewriter *rewriter, const char *intrinsic) {
    return format(rewriter->reading->arena, "%s(", intrinsic);
}

static bool is_constant_within(Rewriter *rewriter, Node *node, long long low, long long high) {
    Reading *reading = rewriter->reading;
    Node *written = node_unwrap(node);
    Argument argument = {type_of(&reading->types, written)};
    read_immediate(reading, rewriter->extension->site.function, written, &argument);
    return argument.constancy == CONSTANT_YES && argument.value >= low && argument.value <= high;
}

/* Whether its value is unused. */
static bool is_statement(const Node *node) {
    const Node *parent = node->parent;
    switch (parent->kind) {
    case CXCursor_CompoundStmt:
        return node->next || parent->parent->kind != CXCursor_StmtExpr;
    case CXCursor_IfStmt:
        return node != parent->first && clang_isExpression(parent->first->kind);
    case CXCursor_DoStmt:
        return node == parent->first;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        return node == parent->last;
    default:
        return false;
    }
}

static bool is_changed_by(Reading *reading, const Node *user, const Node *operand) {
    const char *symbol = node_operator(reading->arena, user);
    return (user->kind == CXCursor_CompoundAssignOperator && user->first == operand) ||
           user->kind == CXCursor_GCCAsmStmt || equal(symbol, "++") || equal(symbol, "--") ||
           (user->kind == CXCursor_UnaryOperator && equal(symbol, "&"));
}

static Rewrite rewrite_lane_store(Rewriter *rewriter, Node *subscript, Node *assignment) {
    Reading *reading = rewriter->reading;
    const char *name = typed_name(rewriter, "vset", "_lane");
    if (!name) {
        return (Rewrite){0};
    }
    rewriter->is_editable &= is_statement(assignment);
    rewriter->is_safe &= are_independent(reading, subscript->first, assignment->last) &&
                         !is_still_unset(reading, subscript->first);
    begin(rewriter, assignment);
    const char *vector = keep_target(rewriter, subscript->first);
    Excerpt lane = argument_excerpt(rewriter, subscript->last);
    if (!rewriter->is_editable || excerpt_would_split(lane)) {
        return (Rewrite){name};
    }
    /* The lane moves, so it may be a macro. */
    edits_replace(&rewriter->edits, rewriter->done, lane.end, "");
    rewriter->done = lane.end;
    keep(rewriter, format(reading->arena, " = %s(", name), assignment->last);
    return finish(rewriter, assignment, name,
                  format(reading->arena, ", %s, %s)", vector, excerpt_code(lane)));
}

static Rewrite rewrite_subscript(Rewriter *rewriter, Node *node) {
    Reading *reading = rewriter->reading;
    if (!is_constant_within(rewriter, node->last, 0, rewriter->extension->type.lanes - 1)) {
        return (Rewrite){0};
    }
    /* The intrinsics access every lane. */
    rewriter->is_safe &= !reading->pass->target->is_big_endian &&
                         !type_of(&reading->types, node->first)->is_volatile;
    Node *user = node_outermost(node)->parent;
    if (user->first == node_outermost(node) && equal(node_operator(reading->arena, user), "=")) {
        return rewrite_lane_store(rewriter, node, user);
    }
    const char *name = typed_name(rewriter, "vget", "_lane");
    if (!name || is_changed_by(reading, user, node_outermost(node))) {
        return (Rewrite){0};
    }
    begin(rewriter, node);
    keep(rewriter, opening(rewriter, name), node->first);
    keep(rewriter, ", ", node->last);
    return finish(rewriter, node, name, ")");
}

/* The cast stays, so that the expression keeps its exact type. */
static Rewrite rewrite_cast_to_integer(Rewriter *rewriter, Node *node, VectorType from) {
    Reading *reading = rewriter->reading;
    VectorType whole;
    neon_type_parse("uint64x1_t", &whole);
    bool is_whole = vector_types_equal(from, whole);
    const char *inner =
        reinterpret_name(reading->arena, reading->pass, rewriter->extension->site, whole, from);
    if (!is_whole && !inner) {
        return (Rewrite){0};
    }
    /* reinterpret_cast does not convert one integer type to another. */
    rewriter->is_editable &= node->kind != CXCursor_CXXReinterpretCastExpr;
    rewriter->is_safe &= may_become_call(reading, node);
    begin(rewriter, node->last);
    keep(rewriter,
         format(reading->arena, "vget_lane_u64(%s", is_whole ? "" : opening(rewriter, inner)),
         node->last);
    return finish(rewriter, node->last, "vget_lane_u64", is_whole ? ", 0)" : "), 0)");
}

static bool is_64_bit_integer(const ValueType *type) {
    return type->kind == TYPE_NUMBER && type->bits == 64 && has_integer_lanes(type->shape);
}

/* A cast to a reference names the object, where the others load it. */
static bool casts_to_reference(Reading *reading, Node *cast) {
    Excerpt type = excerpt_of(reading, cast);
    type.end = excerpt_of(reading, cast->last).start;
    bool has_typedef = cast->first->kind == CXCursor_TypeRef;
    return (type.source && type.start < type.end &&
            (excerpt_has_token(type, "&") || excerpt_has_token(type, "&&"))) ||
           (has_typedef &&
            clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(cast->first->cursor)))
                    .kind != CXType_Invalid);
}

static Rewrite rewrite_cast(Rewriter *rewriter, Node *node) {
    Reading *reading = rewriter->reading;
    const ValueType *from = type_of(&reading->types, node_unwrap(node->last));
    const ValueType *to = type_of(&reading->types, node);
    rewriter->is_editable &=
        !has_disputed_type(reading, node->last) && !casts_to_reference(reading, node);
    const char *name = NULL;
    if (from->kind == TYPE_VECTOR && to->kind == TYPE_VECTOR) {
        name = reinterpret_name(reading->arena, reading->pass, rewriter->extension->site, to->shape,
                                from->shape);
    } else {
        rewriter->is_safe &= !reading->pass->target->is_big_endian;
        if (from->kind == TYPE_VECTOR && is_64_bit_integer(to)) {
            return rewrite_cast_to_integer(rewriter, node, from->shape);
        }
        name = is_64_bit_integer(from) ? typed_name(rewriter, "vcreate", "") : NULL;
    }
    if (!name) {
        return (Rewrite){0};
    }
    begin(rewriter, node);
    rewriter->drops_type = true;
    keep(rewriter, opening(rewriter, name), node->last);
    rewriter->drops_type = false;
    return finish(rewriter, node, name, ")");
}

/* What makes the operand a vector of the operation's type: "", a call's start, or else NULL. */
static const char *spreading(Rewriter *rewriter, Node *node) {
    const ValueType *type = type_of(&rewriter->reading->types, node_unwrap(node));
    if (type->kind == TYPE_NUMBER) {
        const char *spread = typed_name(rewriter, "vdup", "_n");
        return spread ? opening(rewriter, spread) : NULL;
    }
    return type->kind == TYPE_VECTOR && vector_types_equal(type->shape, rewriter->extension->type)
               ? ""
               : NULL;
}

static const char *binary_intrinsic(Rewriter *rewriter, Node *node, const char *symbol,
                                    const char **right) {
    static const char symbols[] = "+-*/&|^";
    static const char *const stems[] = {"vadd", "vsub", "vmul", "vdiv", "vand", "vorr", "veor"};
    if (starts_with(symbol, "<<") || starts_with(symbol, ">>")) {
        *right = "";
        return is_constant_within(rewriter, node->last, *symbol == '>',
                                  rewriter->extension->type.lane_bits - 1)
                   ? typed_name(rewriter, *symbol == '<' ? "vshl" : "vshr", "_n")
                   : NULL;
    }
    const char *found = strchr(symbols, *symbol);
    *right = spreading(rewriter, node->last);
    return found && symbol[1] != *symbol ? typed_name(rewriter, stems[found - symbols], "") : NULL;
}

/* These take or give other types than the operator does, so they are named but not written. */
static const char *similar_intrinsic(Rewriter *rewriter, const char *symbol) {
    static const char *const stems[][2] = {{"==", "vceq"}, {"<", "vclt"},  {"<=", "vcle"},
                                           {">", "vcgt"},  {">=", "vcge"}, {"<<", "vshl"},
                                           {"<<=", "vshl"}};
    for (size_t index = 0; index < COUNT_OF(stems); index++) {
        if (equal(symbol, stems[index][0])) {
            return typed_name(rewriter, stems[index][1], "");
        }
    }
    return NULL;
}

static Rewrite rewrite_binary(Rewriter *rewriter, Node *node, const char *symbol,
                              const char *left) {
    Arena *arena = rewriter->reading->arena;
    const char *right = NULL;
    const char *name = binary_intrinsic(rewriter, node, symbol, &right);
    if (!name || !right) {
        return (Rewrite){similar_intrinsic(rewriter, symbol)};
    }
    /* Compilers take a call's arguments in other orders than an operator's operands. */
    rewriter->is_safe &= are_independent(rewriter->reading, node->first, node->last);
    begin(rewriter, node);
    if (node->kind == CXCursor_CompoundAssignOperator) {
        const char *target = keep_target(rewriter, node->first);
        keep(rewriter, format(arena, " = %s(%s, %s", name, target, right), node->last);
    } else {
        keep(rewriter, format(arena, "%s(%s", name, left), node->first);
        keep(rewriter, format(arena, "%s, %s", *left ? ")" : "", right), node->last);
    }
    return finish(rewriter, node, name, *right ? "))" : ")");
}

static Rewrite rewrite_operator(Rewriter *rewriter, Node *node) {
    Reading *reading = rewriter->reading;
    const char *symbol = node_operator(reading->arena, node);
    const char *left = spreading(rewriter, node->first);
    /* The operators treat polynomials as plain integers, and the intrinsics do not. */
    if (!left || rewriter->extension->type.kind == LANE_POLY) {
        return (Rewrite){0};
    }
    if (!has_integer_lanes(rewriter->extension->type)) {
        /* On 32-bit Arm the intrinsics flush denormals, and GCC's operators do not. */
        rewriter->is_safe &=
            reading->pass->target->arch->id == ARCH_AARCH64 && !may_be_fused(reading, node);
    }
    if (node->kind != CXCursor_UnaryOperator) {
        return rewrite_binary(rewriter, node, symbol, left);
    }
    bool is_known = equal(symbol, "-") || equal(symbol, "~");
    const char *name = is_known ? typed_name(rewriter, *symbol == '-' ? "vneg" : "vmvn", "") : NULL;
    if (!name) {
        return (Rewrite){0};
    }
    begin(rewriter, node);
    keep(rewriter, opening(rewriter, name), node->first);
    return finish(rewriter, node, name, ")");
}

Rewrite rewrite_extension(Reading *reading, const Extension *extension, Node *node) {
    Rewriter rewriter = {reading, extension, .is_editable = true, .is_safe = true};
    switch (extension->kind) {
    case EXTENSION_SUBSCRIPT:
        return rewrite_subscript(&rewriter, node);
    case EXTENSION_CAST:
        return rewrite_cast(&rewriter, node);
    case EXTENSION_OPERATOR:
        return rewrite_operator(&rewriter, node);
    default:
        return (Rewrite){0};
    }
}
