#include "sema/source/diagnostics.h"

#include "builtins/families/family.h"
#include "support/text.h"

#include <string.h>

const char *quoted_name(Arena *arena, const char *message, unsigned index) {
    for (const char *open = strchr(message, '\''); open; index--) {
        const char *close = strchr(open + 1, '\'');
        if (close && index == 0) {
            return copy_bytes(arena, open + 1, (size_t)(close - open - 1));
        }
        open = close ? strchr(close + 1, '\'') : NULL;
    }
    return NULL;
}

static bool mentions_any(const char *message, const char *const *phrases) {
    while (*phrases && !strstr(message, *phrases)) {
        phrases++;
    }
    return *phrases != NULL;
}

bool is_conversion_error(const Diagnostic *diagnostic) {
    static const char *const phrases[] = {"incompatible type",    "incompatible result type",
                                          "cannot initialize",    "no viable conversion",
                                          "no matching function", "cannot convert between vector",
                                          "is ambiguous",         NULL};
    return mentions_any(diagnostic->message, phrases);
}

bool is_call_error(const Diagnostic *diagnostic) {
    static const char *const phrases[] = {
        "arguments to function call", "argument to '__builtin",     "argument value",
        "argument should be",         "builtin function must be",   "__builtin_neon function",
        "changes address space",      "invalid size value",         "not a string literal",
        "where integer is required",  "must be a constant integer", NULL};
    return is_conversion_error(diagnostic) || mentions_any(diagnostic->message, phrases);
}

const char *refused_intrinsic(Arena *arena, const Diagnostic *diagnostic) {
    if (!is_conversion_error(diagnostic)) {
        return NULL;
    }
    EACH (note, diagnostic->notes) {
        const Intrinsic *intrinsic =
            is_stand_in(note->place.source) ? stand_in_intrinsic(note->place) : NULL;
        if (intrinsic) {
            return intrinsic->name;
        }
    }
    const char *name = quoted_name(arena, diagnostic->message, 0);
    return name && family_of_builtin(NULL, name) ? name : NULL;
}

const char *refusal_cause(Arena *arena, const Diagnostic *diagnostic) {
    const char *cause = diagnostic->message;
    EACH (note, diagnostic->notes) {
        const char *reason = after_prefix(note->message, "candidate function not viable: ");
        cause = reason && (is_stand_in(note->place.source) || note == diagnostic->notes.items)
                    ? reason
                    : cause;
    }
    return plain_message(arena, cause);
}

bool names_two_vectors(Arena *arena, const char *message) {
    StringList names = {0};
    const char *name = NULL;
    for (unsigned index = 0; (name = quoted_name(arena, message, index)); index++) {
        VectorType type;
        name = starts_with(name, "const ") ? name + strlen("const ") : name;
        if ((family_of_type(NULL, name, &type) && type.lanes) ||
            family_of_sizeless(arena, name, &name)) {
            strings_add_once(arena, &names, name);
        }
    }
    return names.count >= 2;
}

static bool is_gloss(Arena *arena, const char *text) {
    const char *name = starts_with(text, " (aka '") ? quoted_name(arena, text, 0) : NULL;
    return name && strstr(name, "__") && family_of_sizeless(arena, name, &name);
}

const char *plain_message(Arena *arena, const char *message) {
    Text text = {.arena = arena};
    while (*message) {
        if (starts_with(message, MACRO_PREFIX)) {
            message += strlen(MACRO_PREFIX);
        } else if ((starts_with(message, " (vector of ") || is_gloss(arena, message)) &&
                   strchr(message, ')')) {
            message = strchr(message, ')') + 1;
        } else {
            text_add_bytes(&text, message++, 1);
        }
    }
    return text_string(&text);
}

static int compare_places(Place left, Place right) {
    if (left.source != right.source) {
        return strcmp(left.source ? left.source->path : "", right.source ? right.source->path : "");
    }
    return (left.offset > right.offset) - (left.offset < right.offset);
}

static int compare_diagnostics(const void *left_item, const void *right_item) {
    const Diagnostic *left = left_item;
    const Diagnostic *right = right_item;
    int order = compare_places(left->place, right->place);
    return order ? order : (left->order > right->order) - (left->order < right->order);
}

void diagnostics_sort(DiagnosticList *diagnostics) {
    SORT(*diagnostics, compare_diagnostics);
}

Diagnostic *diagnostic_within(DiagnosticList diagnostics, Excerpt excerpt, Diagnostic *previous) {
    size_t low = previous ? (size_t)(previous - diagnostics.items) + 1 : 0;
    for (size_t high = previous ? low : diagnostics.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_places(diagnostics.items[middle].place,
                           (Place){excerpt.source, excerpt.start}) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool is_within =
        excerpt.source && low < diagnostics.count &&
        compare_places(diagnostics.items[low].place, (Place){excerpt.source, excerpt.end}) < 0;
    return is_within ? &diagnostics.items[low] : NULL;
}

const char *undeclared_name(Arena *arena, const char *message) {
    static const char *const phrases[] = {"undeclared identifier '",
                                          "undeclared function '",
                                          "implicit declaration of function '",
                                          "unknown type name '",
                                          "unknown builtin '",
                                          "' in the global namespace",
                                          NULL};
    return mentions_any(message, phrases) ? quoted_name(arena, message, 0) : NULL;
}
