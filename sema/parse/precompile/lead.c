#include "sema/parse/precompile/lead.h"

#include "sema/parse/precompile/opening.h"
#include "support/text.h"

#include <string.h>

static void add_words(Arena *arena, Map *words, Lexer text) {
    for (Token token; (token = lexer_next(&text)).kind;) {
        if ((token.kind == TOKEN_WORD || token.kind == TOKEN_NUMBER) &&
            !map_get_bytes(words, token.start, token.size)) {
            map_put_bytes(arena, words, token.start, token.size, words);
        }
    }
}

static bool is_library_file(const Library *library, const char *name) {
    return map_get(&library->files_by_name, name) != NULL;
}

/* On its way to the headers a unit may read assert.h and the library's headers again, which would
 * undo this. */
static bool changes_standard_macro(const Event *event, const Library *library) {
    if ((event->kind != EVENT_DEFINE && event->kind != EVENT_UNDEF) || !event->visit ||
        is_library_file(library, event->visit->name)) {
        return false;
    }
    Lexer text = event->text;
    Token name = lexer_next(&text);
    const LibraryWord *word = map_get_bytes(&library->words, name.start, name.size);
    bool is_in_assert_h = event->visit->is_system && ends_with(event->visit->name, "/assert.h");
    bool is_heeded =
        word && word->mentions.count && (word->definitions.count || starts_with(name.start, "__"));
    return !is_in_assert_h && (is_heeded || token_is(name, "assert") || token_is(name, "NDEBUG") ||
                               token_is(name, "static_assert"));
}

const char *name_beside(Arena *arena, const char *includer, const char *include) {
    return include[0] == '"' ? path_join(arena, path_directory(arena, includer), include + 1)
                             : NULL;
}

const char *destination_line(Arena *arena, const char *include, const char *beside) {
    return include[0] == '<' ? format(arena, "#include %s>", include)
                             : format(arena, "#include \"%s\"", beside ? beside : include + 1);
}

static Lead lead_in(Arena *arena, const Visit *visit) {
    return lead_of(arena, (Buffer){visit->name, visit->bytes, visit->size});
}

/* False if a guard is undefined, so that its file may be read again. */
static bool read_inclusions(Arena *arena, const Trace *trace, Destination *destination) {
    Map guards = {0};
    EACH (event, trace->events) {
        if (event->kind == EVENT_INCLUDE && event->visit == trace->visits.items[0]) {
            PUSH(arena, destination->names, copy_string(arena, event->included));
            destination->heeds_search |= event->entered && event->entered->is_system &&
                                         !ends_with(event->included, "/assert.h");
        }
        const char *guard = event->entered ? lead_in(arena, event->entered).guard : NULL;
        if (guard && !map_get(&destination->guarded, event->included)) {
            map_put(arena, &guards, guard, guard);
            map_put(arena, &destination->guarded, event->included,
                    arena_copy(arena, &destination->names.count, sizeof(size_t)));
        }
        Lexer text = event->text;
        Token name = event->kind == EVENT_UNDEF ? lexer_next(&text) : (Token){0};
        if (name.kind && map_get_bytes(&guards, name.start, name.size)) {
            return false;
        }
    }
    return true;
}

/* A unit's way to the destination. */
typedef struct {
    Arena *arena;
    const Trace *trace;
    const Destination *destination;
    const Visibility *visibility;
    StringList flags;
    size_t events_done, lines_done;
} Journey;

/* The file's next inclusion, if it is the one at that offset and no other directive took effect. */
static const Event *next_inclusion(Journey *journey, const Visit *visit, unsigned start,
                                   unsigned offset) {
    while (journey->events_done < journey->trace->events.count) {
        const Event *event = &journey->trace->events.items[journey->events_done++];
        if (event->visit == visit && event->offset >= start && event->kind != EVENT_EXPAND &&
            event->kind != EVENT_RESUME) {
            return event->kind == EVENT_INCLUDE && event->offset == offset ? event : NULL;
        }
    }
    return NULL;
}

/* Whether the #if lines come out the same before the precompiled headers as after them. */
static bool test_only_flags(const Journey *journey, StringList tests) {
    StringList texts = {0};
    strings_append(journey->arena, &texts, tests);
    EACH (flag, journey->flags) {
        if (tests.count && starts_with(*flag, "-D")) {
            PUSH(journey->arena, texts, *flag + strcspn(*flag, "="));
        }
    }
    EACH (text, texts) {
        Lexer lexer = {*text, *text + strlen(*text)};
        for (Token token; (token = lexer_next(&lexer)).kind;) {
            if (token_is(token, "##") || is_set_by_text(journey->visibility, token)) {
                return false;
            }
        }
    }
    return true;
}

static bool is_line(const Journey *journey, size_t line, const Event *event, const char *include) {
    const Destination *destination = journey->destination;
    const char *wanted = destination->lines.items[line];
    const char *beside = name_beside(journey->arena, event->visit->name, include);
    bool is_found_alike = equal(beside, event->included)
                              ? !destination->heeds_search ||
                                    equal(destination_line(journey->arena, include, beside), wanted)
                              : equal(destination_line(journey->arena, include, NULL), wanted);
    return is_found_alike && equal(event->included, destination->names.items[line]) &&
           (!event->entered || (is_assert_include(include) && event->entered->is_system));
}

/* Whether it would do nothing, or nothing that the library has not, if the prefix came in its
 * place. */
static bool is_idle(const Journey *journey, const Event *event, const char *include) {
    const Destination *destination = journey->destination;
    if (is_assert_include(include)) {
        StringList done = {destination->names.items, journey->lines_done};
        return strings_contain(done, event->included);
    }
    const size_t *line = map_get(&destination->guarded, event->included);
    return (is_standard_include(include) &&
            is_library_file(journey->visibility->library, event->included)) ||
           (!event->entered && line && *line <= journey->lines_done);
}

static bool arrives(Journey *journey, const Visit *visit) {
    const Destination *destination = journey->destination;
    Lead lead = lead_in(journey->arena, visit);
    bool has_telling_guard = lead.guard && *lead.guard &&
                             (may_spell(journey->arena, &destination->words, lead.guard) ||
                              map_get(&journey->visibility->library->words, lead.guard));
    if (visit->is_system || has_telling_guard) {
        return false;
    }
    EACH (step, lead.includes) {
        const Event *event = next_inclusion(journey, visit, lead.start, step->offset);
        if (!event || !test_only_flags(journey, step->tests)) {
            return false;
        }
        if (destination->is_last_enough &&
            is_line(journey, destination->lines.count - 1, event, step->include)) {
            return true;
        }
        if (is_line(journey, journey->lines_done, event, step->include)) {
            if (++journey->lines_done == destination->lines.count) {
                return true;
            }
        } else if (!is_idle(journey, event, step->include)) {
            return event->entered && arrives(journey, event->entered);
        }
    }
    return false;
}

/* The inclusion of the prefix's last line, or NULL. */
static const Event *last_inclusion(const Trace *trace) {
    const Event *last = NULL;
    EACH (event, trace->events) {
        last =
            event->kind == EVENT_INCLUDE && event->visit == trace->visits.items[0] ? event : last;
    }
    return last;
}

/* `words` must not yet have that header's own. */
static bool leads_to_the_others(Arena *arena, Stretch last, Destination others, StringList flags) {
    others.lines.count--;
    Journey journey = {arena,   last.trace,
                       &others, last.visibility,
                       flags,   (size_t)(last.first - last.trace->events.items)};
    return others.lines.count && arrives(&journey, last.first->entered);
}

static const Vocabulary *movable_vocabulary(Arena *arena, Stretch last) {
    /* The audit takes all that the prefix reveals of the library to be there from the start. */
    if (epoch_at(last.visibility, last.first->visit->file, last.first->offset - 1) !=
        last_epoch(last.visibility)) {
        return NULL;
    }
    Vocabulary vocabulary = vocabulary_of(arena, &last);
    return vocabulary.is_bound || vocabulary.is_pervasive
               ? NULL
               : arena_copy(arena, &vocabulary, sizeof vocabulary);
}

static bool has_text(const Visit *visit, const char *text) {
    return memmem(visit->bytes, visit->size, text, strlen(text)) != NULL;
}

const Destination *destination_read(Arena *arena, Stretch prefix, StringList lines,
                                    StringList flags) {
    const Trace *trace = prefix.trace;
    EACH (event, trace->events) {
        if (changes_standard_macro(event, prefix.visibility->library)) {
            return NULL;
        }
    }
    Destination *destination = NEW(arena, Destination);
    destination->lines = lines;
    prefix.first = last_inclusion(trace);
    prefix.end = trace->events.items + trace->events.count;
    if (!prefix.first || !read_inclusions(arena, trace, destination) ||
        destination->names.count != lines.count) {
        return NULL;
    }
    EACH (flag, flags) {
        if (starts_with(*flag, "-D")) {
            add_words(arena, &destination->words,
                      (Lexer){*flag + strcspn(*flag, "(="), *flag + strlen(*flag)});
        }
    }
    EACH (visit, trace->visits) {
        destination->heeds_search |= !(*visit)->is_system && has_text(*visit, "include_next");
    }
    EACH (visit, trace->visits) {
        if (*visit == prefix.first->entered) {
            destination->is_last_enough = leads_to_the_others(arena, prefix, *destination, flags);
            destination->last = movable_vocabulary(arena, prefix);
        }
        add_words(arena, &destination->words,
                  (Lexer){(*visit)->bytes, (*visit)->bytes + (*visit)->size});
    }
    return map_get(&destination->words, "__INCLUDE_LEVEL__") ? NULL : destination;
}

/* The last header may come after any text that it could overtake. */
static bool arrives_late(Arena *arena, Stretch way, const Destination *destination) {
    const Trace *trace = way.trace;
    const Event *end = trace->events.items + trace->events.count;
    for (way.first = trace->events.items;
         way.first < end && way.first->visit != trace->visits.items[0];) {
        way.first++;
    }
    for (way.end = way.first; way.end < end; way.end++) {
        if (way.end->kind == EVENT_INCLUDE && equal(way.end->included, LAST(destination->names))) {
            if (destination->heeds_search || way.end->entered || !way.end->visit ||
                way.end->visit->is_system) {
                return false;
            }
            Vocabulary before = vocabulary_of(arena, &way);
            return may_overtake(arena, destination->last, &before);
        }
    }
    return false;
}

bool is_led_to(Arena *arena, Stretch unit, const Destination *destination, StringList flags) {
    Journey journey = {arena, unit.trace, destination, unit.visibility, flags};
    return arrives(&journey, unit.trace->visits.items[0]) ||
           (destination->last && journey.lines_done + 1 == destination->lines.count &&
            arrives_late(arena, unit, destination));
}
