#include "sema/ast/scalable/predicates.h"

#include "support/text.h"

enum { PATTERN_ALL = 31, MOST_SOURCES = 16 };

/* Gathers the expressions that the value may come from. False if one cannot be seen. */
static bool add_sources(Survey *survey, Node *node, NodeList *sources, int depth) {
    node = node_uncast(node);
    if (node->kind != CXCursor_DeclRefExpr) {
        PUSH(survey->arena, *sources, node);
        return sources->count <= MOST_SOURCES;
    }
    WriteList writes = writes_reaching(&survey->variables, node);
    EACH (write, writes) {
        if (depth == MOST_SOURCES || !equal(write->symbol, "=") ||
            !add_sources(survey, write->value, sources, depth + 1)) {
            return false;
        }
    }
    return writes.count > 0;
}

static bool makes_all_true(Survey *survey, Node *source, unsigned lane_bits) {
    Meaning meaning = meaning_of(survey, source);
    long long value = 0;
    bool is_constant = (meaning.action == DOES_SET_PATTERN || meaning.action == DOES_SET_IF) &&
                       node_integer(operand(source, 0), &value);
    return meaning.lane_bits <= lane_bits &&
           (meaning.action == DOES_SET_ALL ||
            (is_constant && (meaning.action == DOES_SET_IF ? value != 0 : value == PATTERN_ALL)));
}

bool is_all_true(Survey *survey, Node *predicate, unsigned lane_bits) {
    NodeList sources = {0};
    bool is_all = add_sources(survey, predicate, &sources, 0);
    EACH (source, sources) {
        is_all &= makes_all_true(survey, *source, lane_bits);
    }
    return is_all;
}
