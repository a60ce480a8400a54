#include "sema/ast/details.h"

#include "sema/ast/extent.h"
#include "sema/ast/safety.h"
#include "support/text.h"

Excerpt argument_excerpt(Reading *reading, const Call *call, size_t index) {
    return excerpt_of(reading, argument_node(call, index));
}

Wrappable wrappable_argument(Reading *reading, const Call *call, size_t index) {
    return wrappable_value(reading, call->site.function, argument_node(call, index));
}

bool may_call(Reading *reading, Site site, const char *intrinsic) {
    return is_name_free(reading, site, intrinsic);
}

const Function *function_around(Reading *reading, Place place) {
    const Function *last = NULL;
    EACH (item, reading->facts.functions) {
        const Function *function = *item;
        if (function->place.source == place.source && function->place.offset <= place.offset &&
            !function->instantiation && (!last || function->place.offset > last->place.offset)) {
            last = function;
        }
    }
    if (!last) {
        return NULL;
    }
    CXSourceLocation end = clang_getRangeEnd(clang_getCursorExtent(function_cursor(last)));
    return place.offset < place_at(reading->places, end).offset ? last : NULL;
}

static const char *instance_name(Arena *arena, CXCursor function) {
    const char *name = cursor_name(arena, function);
    int count = clang_Cursor_getNumTemplateArguments(function);
    StringList arguments = {0};
    for (unsigned index = 0; (int)index < count; index++) {
        enum CXTemplateArgumentKind kind = clang_Cursor_getTemplateArgumentKind(function, index);
        const char *text = "...";
        if (kind == CXTemplateArgumentKind_Integral) {
            text = format(arena, "%lld", clang_Cursor_getTemplateArgumentValue(function, index));
        } else if (kind == CXTemplateArgumentKind_Type) {
            CXType type = clang_Cursor_getTemplateArgumentType(function, index);
            text = value_type(&(TypeReader){arena}, type)->spelling;
        }
        PUSH(arena, arguments, text);
    }
    if (count > 0) {
        name = format(arena, "%s<%s>", name, strings_join(arena, arguments, ", "));
    }
    CXType owner = clang_getCursorType(clang_getCursorSemanticParent(function));
    if (owner.kind != CXType_Record) {
        return name;
    }
    const char *owner_name = brief_spelling(arena, owner);
    return starts_with(owner_name, "(lambda at ") ? "a lambda"
                                                  : format(arena, "%s::%s", owner_name, name);
}

RemarkList instantiation_trail(Reading *reading, const Function *function) {
    enum { LONGEST_TRAIL = 6 };
    Arena *arena = reading->arena;
    RemarkList trail = {0};
    while (trail.count < LONGEST_TRAIL && function && function->instantiation) {
        CXCursor cursor = function_cursor(function->instantiation);
        const Site *use = declaration_map_get(&reading->first_uses, cursor);
        Place place = use ? use->place : place_at(reading->places, clang_getCursorLocation(cursor));
        PUSH(arena, trail,
             (Remark){place, format(arena, "in the instantiation of %s%s",
                                    instance_name(arena, cursor), use ? ", used here" : "")});
        function = use && use->function != function ? use->function : NULL;
    }
    return trail;
}
