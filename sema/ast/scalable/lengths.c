#include "sema/ast/scalable/lengths.h"

#include "sema/ast/scalable/dependence.h"
#include "support/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_VALUE = 24, MOST_CALLERS_DEEP = 8 };

static bool value_at(Survey *survey, Node *node, unsigned bits, int depth, long long *value);

static bool apply(const char *symbol, long long left, long long right, long long *value) {
    bool is_shift_count = right >= 0 && right < 32;
    const struct {
        const char *symbol;
        long long value;
    } results[] = {{"==", left == right},
                   {"!=", left != right},
                   {"<", left < right},
                   {"<=", left <= right},
                   {">", left > right},
                   {">=", left >= right},
                   {"+", left + right},
                   {"-", left - right},
                   {"*", left * right},
                   {"&", left & right},
                   {"/", right ? left / right : -1},
                   {"%", right ? left % right : -1},
                   {"<<", is_shift_count ? left << right : -1},
                   {">>", is_shift_count ? left >> right : -1}};
    for (size_t index = 0; index < COUNT_OF(results); index++) {
        if (equal(results[index].symbol, symbol)) {
            *value = results[index].value;
            return true;
        }
    }
    return false;
}

static bool value_of_call(Survey *survey, Node *call, unsigned bits, int depth, long long *value) {
    Meaning meaning = meaning_of(survey, call);
    if (meaning.action == DOES_COUNT_LANES) {
        *value = bits / meaning.lane_bits;
        return true;
    }
    return equal(cursor_name(survey->arena, call->cursor), "__builtin_expect") &&
           value_at(survey, operand(call, 0), bits, depth, value);
}

/* Only small numbers that are not negative, on which all of C's integer types agree. */
static bool value_at(Survey *survey, Node *node, unsigned bits, int depth, long long *value) {
    node = traced_value(&survey->variables, node);
    long long left = 0;
    long long right = 0;
    bool is_known = node_integer(node, value);
    if (is_known || ++depth > DEEPEST_VALUE) {
        return is_known && *value >= 0 && *value <= INT_MAX;
    }
    if (node->kind == CXCursor_CallExpr) {
        return value_of_call(survey, node, bits, depth, value);
    }
    return node->kind == CXCursor_BinaryOperator &&
           value_at(survey, node->first, bits, depth, &left) &&
           value_at(survey, node->last, bits, depth, &right) &&
           apply(node_operator(survey->arena, node), left, right, value) && *value >= 0 &&
           *value <= INT_MAX;
}

/* The lengths at which the condition may have that truth. False if that cannot be worked out. */
static bool lengths_for(Survey *survey, Node *condition, bool truth, int depth, Lengths *lengths) {
    Node *node = traced_value(&survey->variables, condition);
    bool is_and = is_operation(survey, node, "&&");
    *lengths = ALL_LENGTHS;
    if (dependence_of(survey, condition) != ON_LENGTH || ++depth > DEEPEST_VALUE) {
        return depth <= DEEPEST_VALUE;
    }
    if (is_operation(survey, node, "!")) {
        return lengths_for(survey, node->first, !truth, depth, lengths);
    }
    if (is_and || is_operation(survey, node, "||")) {
        Lengths right = 0;
        bool is_read = lengths_for(survey, node->first, truth, depth, lengths) &&
                       lengths_for(survey, node->last, truth, depth, &right);
        *lengths = is_and == truth ? *lengths & right : *lengths | right;
        return is_read;
    }
    for (unsigned bits = SHORTEST_LENGTH; bits <= LONGEST_LENGTH; bits *= 2) {
        long long value = 0;
        if (!value_at(survey, node, bits, 0, &value)) {
            return false;
        }
        *lengths &= (value != 0) == truth ? ALL_LENGTHS : ~bits;
    }
    return true;
}

static Lengths passing(Survey *survey, Node *condition, bool truth) {
    Lengths lengths = 0;
    return lengths_for(survey, condition, truth, 0, &lengths) ? lengths : 0;
}

static bool always_leaves(Survey *survey, const Node *statement) {
    while (statement->kind == CXCursor_CompoundStmt && statement->last) {
        statement = statement->last;
    }
    CXType callee = clang_getCursorType(clang_getCursorReferenced(statement->cursor));
    return is_jump(statement) ||
           (statement->kind == CXCursor_CallExpr &&
            strstr(full_spelling(&survey->reading->types, callee), "((noreturn))"));
}

/* Any function of the user's may be one that does not return. */
static bool may_leave(const Node *root) {
    for (const Node *node = root; node; node = node_following(node, root)) {
        if (is_jump(node) || (node->kind == CXCursor_CallExpr && !node->call) ||
            node->kind == CXCursor_GCCAsmStmt) {
            return true;
        }
    }
    return false;
}

/* As in require_256_bits(), assert or prctl(PR_SVE_SET_VL, 32). */
static bool may_refuse(Survey *survey, Node *root, int depth) {
    for (Node *node = root; node; node = node_following(node, root)) {
        Node *condition = condition_of(survey->arena, node);
        if (condition && may_leave(node) && dependence_of(survey, condition) == ON_LENGTH) {
            return true;
        }
        if (node->kind != CXCursor_CallExpr || node->call) {
            continue;
        }
        CXCursor function = clang_getCursorReferenced(node->cursor);
        bool is_void = clang_getCursorType(node->cursor).kind == CXType_Void;
        Node *tree = is_void && depth < 2 && is_function_kind(function.kind)
                         ? definition_of(survey, function)
                         : NULL;
        if (equal(cursor_name(survey->arena, function), "prctl") ||
            (tree && may_refuse(survey, tree, depth + 1))) {
            return true;
        }
        /* As in check(svcntb() == 32). */
        for (Node *argument = is_void ? operand(node, 0) : NULL; argument;
             argument = argument->next) {
            const char *symbol = node_operator(survey->arena, node_uncast(argument));
            if (strpbrk(symbol, "=<>") && dependence_of(survey, argument) == ON_LENGTH) {
                return true;
            }
        }
    }
    return false;
}

static Lengths lengths_after(Survey *survey, Node *statement) {
    Node *condition =
        statement->kind == CXCursor_IfStmt ? condition_of(survey->arena, statement) : NULL;
    if (condition && condition->next == statement->last && always_leaves(survey, statement->last)) {
        return passing(survey, condition, false);
    }
    return may_refuse(survey, statement, 0) ? 0 : ALL_LENGTHS;
}

/* Those with which the node's parent runs it. */
static Lengths lengths_into(Survey *survey, Node *node) {
    Node *parent = node->parent;
    Node *condition = condition_over(survey->arena, node);
    if (condition && parent->kind == CXCursor_SwitchStmt) {
        return dependence_of(survey, condition) == ON_LENGTH ? 0 : ALL_LENGTHS;
    }
    if (condition) {
        return passing(survey, condition,
                       node == condition->next && !is_operation(survey, parent, "||"));
    }
    if (parent->kind == CXCursor_LambdaExpr) { /* it may be called after any test */
        return holds_test(survey, root_of(node)) ? 0 : ALL_LENGTHS;
    }
    Lengths lengths = ALL_LENGTHS;
    bool is_block = parent->kind == CXCursor_CompoundStmt;
    for (Node *before = parent->first; is_block && before != node; before = before->next) {
        lengths &= lengths_after(survey, before);
    }
    return lengths;
}

static bool unit_holds_test(Survey *survey) {
    EACH (body, survey->reading->bodies) {
        if (holds_test(survey, body->node)) {
            return true;
        }
    }
    return false;
}

static Lengths lengths_within(Survey *survey, Node *node, int depth);

static Lengths lengths_of_use(Survey *survey, Node *use, int depth) {
    Node *call = consumer_of(use);
    if (!call || node_outermost(use) != call->first) {
        /* Its address is kept, and may be chosen by a test somewhere else. */
        Lengths lengths = lengths_within(survey, use, depth);
        return lengths == ALL_LENGTHS && unit_holds_test(survey) ? 0 : lengths;
    }
    for (Node *argument = call->first->next; argument; argument = argument->next) {
        if (dependence_of(survey, argument)) {
            return 0;
        }
    }
    return lengths_within(survey, call, depth);
}

static Lengths lengths_of_callers(Survey *survey, const Node *function, int depth) {
    CXCursor declaration = clang_getCanonicalCursor(function->cursor);
    Lengths lengths = 0;
    bool is_used = false;
    Map seen = {0};
    EACH (body, survey->reading->bodies) {
        Node *root = root_of(body->node);
        const Variable *named = variable_in(&survey->variables, root, declaration);
        if (!named || map_get_bytes(&seen, (const void *)&root, sizeof(Node *))) {
            continue;
        }
        map_put_bytes(survey->arena, &seen, (const void *)&root, sizeof(Node *), root);
        EACH (use, named->uses) {
            if (lengths != ALL_LENGTHS && !is_inside(*use, function)) {
                is_used = true;
                lengths |= lengths_of_use(survey, *use, depth);
            }
        }
    }
    bool may_be_chosen = clang_CXXMethod_isVirtual(function->cursor) && unit_holds_test(survey);
    return is_used || may_be_chosen ? lengths : ALL_LENGTHS;
}

static Lengths lengths_within(Survey *survey, Node *node, int depth) {
    Lengths lengths = ALL_LENGTHS;
    for (; lengths && node->parent && !is_function_kind(node->kind); node = node->parent) {
        lengths &= lengths_into(survey, node);
    }
    if (!lengths || !is_function_kind(node->kind)) {
        return lengths;
    }
    const Lengths *known = declaration_map_get(&survey->entries, node->cursor);
    if (!known && depth < MOST_CALLERS_DEEP) {
        Lengths *entry = NEW(survey->arena, Lengths); /* none, while a recursion comes back */
        declaration_map_put(survey->arena, &survey->entries, node->cursor, entry);
        *entry = lengths_of_callers(survey, node, depth + 1);
        known = entry;
    }
    return known ? lengths & *known : 0;
}

/* -msve-vector-bits takes "256", "256+" and "scalable". */
static Lengths lengths_by_flags(const Unit *unit) {
    Lengths lengths = ALL_LENGTHS;
    EACH (flag, unit->flags) {
        const char *value = after_prefix(*flag, "-msve-vector-bits=");
        unsigned bits = value ? (unsigned)strtoul(value, NULL, 10) : 0;
        if (value) {
            lengths = !bits                   ? ALL_LENGTHS
                      : ends_with(value, "+") ? ALL_LENGTHS & ~(bits - 1)
                                              : bits;
        }
    }
    return lengths;
}

Lengths lengths_at(Survey *survey, Node *node) {
    return lengths_by_flags(survey->reading->pass->unit) & lengths_within(survey, node, 0);
}
