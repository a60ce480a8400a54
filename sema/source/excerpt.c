#include "sema/source/excerpt.h"

#include "support/text.h"

Excerpt excerpt_from(Place name) {
    if (!name.source) {
        return (Excerpt){0};
    }
    Lexer lexer = place_lexer(name);
    lexer_next(&lexer);
    const char *end = lexer.at;
    while (token_is(lexer_next(&lexer), "(") && lexer_skip_group(&lexer)) {
        end = lexer.at;
    }
    return (Excerpt){name.source, name.offset, (unsigned)(end - name.source->bytes)};
}

static bool ends_with_last_child(Facts *facts, const Node *node) {
    if (node->kind == CXCursor_UnaryOperator) {
        const char *symbol = node_operator(facts->arena, node);
        return !equal(symbol, "++") && !equal(symbol, "--");
    }
    return node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator ||
           node->kind == CXCursor_ConditionalOperator || node->kind == CXCursor_CStyleCastExpr ||
           (node->kind == CXCursor_UnexposedExpr && node_is_wrapper(node));
}

/* libclang misplaces the end of a macro intrinsic that is an argument of another. */
static Place end_of(Facts *facts, const Node *node) {
    while (node->last && ends_with_last_child(facts, node)) {
        node = node->last;
    }
    if (node->call && node->call->intrinsic && node->call->intrinsic->is_macro) {
        Excerpt call = excerpt_from(node->call->site.place);
        return (Place){call.source, call.end};
    }
    return place_at(facts->places, clang_getRangeEnd(clang_getCursorExtent(node->cursor)));
}

Excerpt excerpt_of(Facts *facts, Node *node) {
    Place start = place_at(facts->places, clang_getRangeStart(clang_getCursorExtent(node->cursor)));
    Place end = end_of(facts, node);
    if (start.source != end.source || end.offset <= start.offset) {
        return excerpt_from(start);
    }
    return (Excerpt){start.source, start.offset, end.offset};
}

bool is_editable_at(Facts *facts, const Function *function, Place place) {
    EACH (file, facts->files) {
        if (place.source && file->source == place.source) {
            return !file->is_read_again && !(function && function->instantiation) &&
                   !macro_covers(facts->macros, place);
        }
    }
    return false;
}

Excerpt editable_excerpt(Facts *facts, const Function *function, Node *node) {
    Excerpt excerpt = excerpt_of(facts, node);
    bool is_editable = is_editable_at(facts, function, (Place){excerpt.source, excerpt.start}) &&
                       !macro_covers(facts->macros, (Place){excerpt.source, excerpt.end - 1});
    return is_editable ? excerpt : (Excerpt){0};
}

bool excerpt_holds(Excerpt excerpt, Place place) {
    return excerpt.source && excerpt.source == place.source && excerpt.start <= place.offset &&
           place.offset < excerpt.end;
}

const char *excerpt_text(Facts *facts, Excerpt excerpt) {
    return copy_bytes(facts->arena, excerpt.source->bytes + excerpt.start,
                      excerpt.end - excerpt.start);
}

Span excerpt_span(Facts *facts, Excerpt excerpt) {
    return span_between(facts->places, excerpt.source, excerpt.start, excerpt.end);
}
