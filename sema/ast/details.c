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

/* How many of the sorted functions start at the place or before it. */
static size_t count_up_to(const Reading *reading, Place place) {
    size_t low = 0, high = reading->by_place.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        Place own = reading->by_place.items[middle]->place;
        if (own.source == place.source ? own.offset <= place.offset
                                       : (uintptr_t)own.source < (uintptr_t)place.source) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Of those that a macro puts at one place, the first stands for all. */
static void sort_new_functions(Reading *reading) {
    for (; reading->placed < reading->facts.functions.count; reading->placed++) {
        const Function *function = reading->facts.functions.items[reading->placed];
        size_t at = count_up_to(reading, function->place);
        const Place *before = at ? &reading->by_place.items[at - 1]->place : NULL;
        if (function->instantiation || (before && before->source == function->place.source &&
                                        before->offset == function->place.offset)) {
            continue;
        }
        PUSH(reading->arena, reading->by_place, function);
        for (size_t index = reading->by_place.count - 1; index > at; index--) {
            reading->by_place.items[index] = reading->by_place.items[index - 1];
        }
        reading->by_place.items[at] = function;
    }
}

const Function *function_around(Reading *reading, Place place) {
    sort_new_functions(reading);
    size_t count = count_up_to(reading, place);
    const Function *last = count ? reading->by_place.items[count - 1] : NULL;
    if (!last || last->place.source != place.source) {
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
