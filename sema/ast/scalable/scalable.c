#include "sema/ast/scalable/scalable.h"

#include "sema/ast/constants.h"
#include "sema/ast/scalable/dependence.h"
#include "sema/ast/scalable/steps.h"

/* Most functions only step by the length. */
static bool tells_length(Survey *survey, Node *root) {
    if (!is_function_kind(root->kind)) {
        return true;
    }
    for (Node *node = root; node; node = node_following(node, root)) {
        Node *target = is_operation(survey, node, "=") ? node_unwrap(node->first) : NULL;
        bool is_kept = target && !plain_variable(&survey->variables, target);
        Node *value = is_kept ? node->last : node->kind == CXCursor_ReturnStmt ? node->first : NULL;
        bool is_number = value &&
                         has_integer_lanes(type_of(&survey->reading->types, value)->shape) &&
                         type_of(&survey->reading->types, value)->kind == TYPE_NUMBER;
        if (is_number && dependence_of(survey, value) == ON_LENGTH) {
            return true;
        }
    }
    return holds_test(survey, root);
}

static void read_tellers(Survey *survey) {
    Map counting = {0};
    EACH (call, survey->reading->facts.calls) {
        Node *node = ((const ReadCall *)*call)->node;
        if (node && meaning_of(survey, node).action == DOES_COUNT_LANES) {
            node = root_of(node);
            map_put_bytes(survey->arena, &counting, (const void *)&node, sizeof(Node *), node);
        }
    }
    for (size_t index = 0; counting.entries && index < survey->reading->bodies.count; index++) {
        Body *body = &survey->reading->bodies.items[index];
        Node *root = root_of(body->node);
        body->tells_length = map_get_bytes(&counting, (const void *)&root, sizeof(Node *)) &&
                             tells_length(survey, body->node);
    }
}

void scalable_read(Reading *reading) {
    Survey survey = {reading, reading->arena, {reading->arena}};
    read_tellers(&survey);
    EACH (item, reading->facts.calls) {
        const Call *call = *item;
        Node *node = ((const ReadCall *)call)->node;
        Action action = node ? meaning_of(&survey, node).action : DOES_OTHER;
        if ((action == DOES_LOAD || action == DOES_STORE) && call->site.function &&
            !call->site.function->is_template && is_emitted(reading, call->site.function, node)) {
            assumptions_read(&survey, node);
        }
    }
}
