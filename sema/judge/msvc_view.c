#include "sema/judge/msvc_view.h"

#include "sema/judge/report.h"
#include "support/text.h"

#include <string.h>

bool msvc_has_distinct_types(Judge *judge) {
    return macro_is_defined(judge->macros, DISTINCT_TYPES_MACRO);
}

static bool line_names_intrinsic(Place place) {
    const Source *source = place.source;
    const char *start = source->bytes + source->line_starts.items[place_line(place) - 1];
    const char *end = source->bytes + source->size;
    const char *feed = memchr(start, '\n', (size_t)(end - start));
    Lexer lexer = {start, feed ? feed : end};
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (intrinsic_named(token.start, token.size)) {
            return true;
        }
    }
    return false;
}

static bool is_users(const Judge *judge, const Source *source) {
    EACH (file, judge->facts->files) {
        if (source && file->source == source) {
            return true;
        }
    }
    return false;
}

void msvc_add_unread(Judge *judge, bool has_lost_calls, UnreadList *unread) {
    Arena *arena = judge->arena;
    if (has_lost_calls) {
        PUSH(arena, *unread,
             (Unread){{judge->pass->unit->file},
                      "under MSVC's macros, #if leaves out all the NEON code of the file",
                      "if your MSVC build defines __ARM_NEON or the like, give it after --"});
        return;
    }
    EACH (diagnostic, judge->facts->diagnostics) {
        Place place = diagnostic->place;
        if (!diagnostic->is_warning && !diagnostic->is_claimed && is_users(judge, place.source) &&
            !is_reported(judge, place) && line_names_intrinsic(place)) {
            PUSH(arena, *unread,
                 (Unread){token_span(place),
                          format(arena, "the code for MSVC is beyond our model of it: %s",
                                 plain_message(arena, diagnostic->message))});
        }
    }
}
