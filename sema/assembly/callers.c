#include "sema/assembly/callers.h"

#include "sema/ast/constants.h"

#include <string.h>

typedef struct {
    const Body *body;
    Node *node;
} CallSite;

typedef struct {
    LIST(const Body *) users;
    LIST(CallSite) calls;
} Uses;

static void fill(Callers *callers) {
    Arena *arena = callers->reading->arena;
    callers->is_filled = true;
    EACH (body, callers->reading->bodies) {
        for (Node *node = body->node; node; node = node_following(node, body->node)) {
            bool is_name = node->kind == CXCursor_DeclRefExpr ||
                           node->kind == CXCursor_MemberRefExpr || node->kind == CXCursor_CallExpr;
            CXCursor named =
                is_name ? clang_getCursorReferenced(node->cursor) : clang_getNullCursor();
            CXCursor definition = is_function_kind(named.kind) ? clang_getCursorDefinition(named)
                                                               : clang_getNullCursor();
            if (!is_function_kind(definition.kind)) {
                continue;
            }
            Uses *uses = declaration_map_get(&callers->by_function, definition);
            if (!uses) {
                uses = NEW(arena, Uses);
                declaration_map_put(arena, &callers->by_function, definition, uses);
            }
            if (node->kind == CXCursor_CallExpr) {
                PUSH(arena, uses->calls, (CallSite){body, node});
            }
            if (!uses->users.count || LAST(uses->users) != body) {
                PUSH(arena, uses->users, body);
            }
        }
    }
}

static bool is_discardable(CXCursor function) {
    return is_function_kind(function.kind) &&
           (clang_Cursor_isFunctionInlined(function) ||
            clang_getCursorLinkage(function) == CXLinkage_Internal ||
            !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function)));
}

static bool is_optimizing(StringList flags) {
    bool is_on = false;
    EACH (flag, flags) {
        is_on = starts_with(*flag, "-O") ? !equal(*flag, "-O0") : is_on;
    }
    return is_on;
}

static bool may_be_inlined(const Callers *callers, CXCursor function) {
    const char *declaration = cursor_declaration(callers->reading->arena, function);
    return strstr(declaration, "always_inline") ||
           (is_optimizing(callers->reading->pass->unit->flags) && !strstr(declaration, "noinline"));
}

static bool is_in_main_file(const Callers *callers, CXCursor function) {
    Place place = place_at(callers->reading->places, clang_getCursorLocation(function));
    return place.source && equal(place.source->path, callers->reading->pass->unit->file);
}

static bool reaches(Callers *callers, CXCursor function, const Need *need, Map *seen) {
    if (!is_discardable(function)) {
        return true;
    }
    if (declaration_map_get(seen, function)) {
        return false;
    }
    declaration_map_put(callers->reading->arena, seen, function, callers);
    const Uses *uses = declaration_map_get(&callers->by_function, function);
    if (!uses) {
        return is_in_main_file(callers, function);
    }
    bool may_inherit = need && may_be_inlined(callers, function);
    EACH (user, uses->users) {
        if (!(may_inherit && need_is_met(need, (*user)->target.features)) &&
            reaches(callers, (*user)->node->cursor, may_inherit ? need : NULL, seen)) {
            return true;
        }
    }
    return false;
}

bool reaches_assembler(Callers *callers, const Function *function, const Need *need) {
    /* Only its instantiations are assembled. */
    if (function->is_template) {
        return is_in_main_file(callers, function_cursor(function));
    }
    if (!callers->is_filled) {
        fill(callers);
    }
    Map seen = {0};
    return reaches(callers, function_cursor(function), need, &seen);
}

static InlineCopies count_copies(Callers *callers, CXCursor function, unsigned depth) {
    enum { DEEPEST_CALL = 4 };
    const Uses *uses = declaration_map_get(&callers->by_function, function);
    if (!uses || depth == DEEPEST_CALL || !is_function_kind(function.kind) ||
        !may_be_inlined(callers, function)) {
        return (InlineCopies){1, .is_forced = true};
    }
    const char *declaration = cursor_declaration(callers->reading->arena, function);
    InlineCopies all = {!is_discardable(function),
                        .is_forced = strstr(declaration, "always_inline")};
    EACH (call, uses->calls) {
        CXCursor caller = call->body->node->cursor;
        Map seen = {0};
        if (all.copies < 2 && reaches(callers, caller, NULL, &seen) &&
            is_emitted(callers->reading, &(ReadFunction){.cursor = caller}.function, call->node)) {
            InlineCopies outer = count_copies(callers, caller, depth + 1);
            all.copies += outer.copies;
            all.is_forced &= outer.copies < 2 || outer.is_forced;
            all.last_call =
                place_at(callers->reading->places, clang_getCursorLocation(call->node->cursor));
        }
    }
    return all;
}

InlineCopies copies_of(Callers *callers, const Function *function) {
    if (!callers->is_filled) {
        fill(callers);
    }
    return count_copies(callers, function_cursor(function), 0);
}
