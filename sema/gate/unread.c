#include "sema/gate/unread.h"

#include "support/map.h"

/* A built file has no lines to tell its functions apart by. */
static Unread of_function(const char *file, const FunctionSummary *function, const char *reason) {
    return (Unread){function->span.file ? function->span : (Span){file}, reason,
                    .subject = function->is_machine_code ? function->name : NULL};
}

static void add_breaches(Arena *arena, const char *file, const FunctionSummary *function,
                         UnreadList *all) {
    EACH (breach, function->breaches) {
        if (breach->kind == BREACH_UNREAD) {
            const char *reason =
                format(arena, "the calling convention is not checked, because %s", breach->where);
            PUSH(arena, *all, of_function(file, function, reason));
            LAST(*all).is_about_convention = true;
        }
    }
}

void unread_add_functions(Arena *arena, const char *file, SummaryList functions, UnreadList *all) {
    Arena scratch = {0};
    Map placed = {0};
    Map of_functions = {0};
    EACH (unread, *all) {
        map_put(&scratch, &placed, unread->reason, file);
    }
    EACH (function, functions) {
        add_breaches(arena, file, function, all);
        if (function->unreadable) {
            map_put(&scratch, &of_functions, function->unreadable, function);
        }
        if (function->unreadable && !map_get(&placed, function->unreadable)) {
            PUSH(arena, *all, of_function(file, function, function->unreadable));
            LAST(*all).may_hide_feature = true;
        }
    }
    EACH (unread, *all) {
        unread->has_entry = map_get(&of_functions, unread->reason) != NULL;
    }
    arena_close(&scratch);
}

const char *unread_reason(Arena *arena, const Unread *unread) {
    return unread->subject ? format(arena, "%s: %s", unread->subject, unread->reason)
                           : unread->reason;
}
