#include "sema/parse/precompile/visibility.h"

#include "sema/parse/precompile/pragmas.h"
#include "sema/parse/stand_ins/selection.h"
#include "sema/source/truth.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

/* From `offset` of a file on. */
typedef struct {
    unsigned offset, epoch;
} EpochRange;

typedef struct {
    const Visit *first_visit;
    LIST(EpochRange) list;
} EpochRanges;

typedef struct {
    Visibility *visibility;
    MacroReach reach;
    PragmaState pragmas;
} PragmaFollower;

unsigned last_epoch(const Visibility *visibility) {
    return (unsigned)visibility->is_of_cpp.count - 1;
}

static EpochRanges *stretches_of(const Visibility *visibility, CXFile file) {
    return map_get_bytes(&visibility->stretches, (const void *)&file, sizeof file);
}

unsigned epoch_at(const Visibility *visibility, CXFile file, unsigned offset) {
    const EpochRanges *stretches = stretches_of(visibility, file);
    unsigned epoch = visibility->base ? last_epoch(visibility->base) : 0;
    for (size_t index = 0; stretches && index < stretches->list.count; index++) {
        const EpochRange *stretch = &stretches->list.items[index];
        epoch = stretch->offset <= offset ? stretch->epoch : epoch;
    }
    return epoch;
}

unsigned first_epoch_of(const Visibility *visibility, FileNumbers files) {
    unsigned first = NEVER;
    EACH (number, files) {
        first = visibility->epochs[*number] < first ? visibility->epochs[*number] : first;
    }
    return first;
}

bool is_hidden_macro(const void *visibility, const char *name) {
    const LibraryWord *word = map_get(&((const Visibility *)visibility)->library->words, name);
    return word && word->definitions.count &&
           first_epoch_of(visibility, word->definitions) == NEVER;
}

bool is_set_by_text(const Visibility *visibility, Token name) {
    const LibraryWord *word = map_get_bytes(&visibility->library->words, name.start, name.size);
    return map_get_bytes(&visibility->touched, name.start, name.size) ||
           (visibility->base && map_get_bytes(&visibility->base->touched, name.start, name.size)) ||
           (word &&
            (word->is_undefined_somewhere || (word->definitions.count && LAST(word->definitions))));
}

static void start_stretch(Visibility *visibility, const Visit *visit, unsigned offset) {
    EpochRanges *stretches = stretches_of(visibility, visit->file);
    if (!stretches) {
        stretches = NEW(visibility->arena, EpochRanges);
        stretches->first_visit = visit;
        map_put_bytes(visibility->arena, &visibility->stretches, (const void *)&visit->file,
                      sizeof visit->file, stretches);
    }
    if (stretches->first_visit == visit) {
        PUSH(visibility->arena, stretches->list, (EpochRange){offset, last_epoch(visibility)});
    }
}

static bool reveal(Visibility *visibility, unsigned number) {
    const LibraryFile *file = visibility->library->files.items[number];
    bool is_new = visibility->epochs[number] == NEVER;
    if (!is_new &&
        (file->readings < 2 || visibility->reread_in[number] == last_epoch(visibility))) {
        return true;
    }
    visibility->epochs[number] = is_new ? last_epoch(visibility) : visibility->epochs[number];
    visibility->reread_in[number] = last_epoch(visibility);
    bool is_untouched = !visibility->is_tainted[number];
    EACH (included, file->includes) {
        is_untouched &= reveal(visibility, *included);
    }
    return is_untouched;
}

static bool follow_inclusion(PragmaFollower *follower, const Event *event) {
    Visibility *visibility = follower->visibility;
    const LibraryFile *file = map_get(&visibility->library->files_by_name, event->included);
    if (!file && event->entered) {
        start_stretch(visibility, event->entered, 0);
    }
    if (!file || event->is_asking || visibility->epochs[file->number] != NEVER) {
        return true;
    }
    PUSH(visibility->arena, visibility->is_of_cpp, !ends_with(event->included, ".h"));
    return !pragmas_are_in_force(&follower->pragmas) && reveal(visibility, file->number);
}

static const LibraryWord *word_of(const PragmaFollower *follower, Token token) {
    return map_get_bytes(&follower->visibility->library->words, token.start, token.size);
}

static void taint(PragmaFollower *follower, const Event *event) {
    Lexer text = event->text;
    Token name = lexer_next(&text);
    const LibraryWord *word = word_of(follower, name);
    map_put_bytes(follower->visibility->arena, &follower->visibility->touched, name.start,
                  name.size, follower);
    /* These are questions to the next header, which undefines them. */
    bool is_question = starts_with(name.start, "__need_") ||
                       token_is(name, "__GLIBC_INTERNAL_STARTING_HEADER_IMPLEMENTATION");
    bool is_idle = word && event->kind == EVENT_UNDEF && !word->definitions.count &&
                   !starts_with(name.start, "__");
    if (is_question || is_idle) {
        return;
    }
    for (size_t index = 0; word && index < word->mentions.count; index++) {
        follower->visibility->is_tainted[word->mentions.items[index]] = true;
    }
}

static bool is_visible(const Visibility *visibility, const LibraryWord *macro) {
    size_t revealed = 0;
    EACH (number, macro->definitions) {
        revealed += visibility->epochs[*number] != NEVER;
    }
    return revealed == macro->definitions.count || (revealed && !macro->has_rival_definitions);
}

typedef struct {
    const PragmaFollower *follower;
    bool is_garbled; /* a macro in the condition may stand for operators */
} PragmaTest;

/* Only the compiler's macros and those of the flags are taken as known. */
static MacroValue meaning_of(void *context, const char *name, bool is_expanded) {
    PragmaTest *test = context;
    const Visibility *visibility = test->follower->visibility;
    const Library *library = visibility->library;
    const LibraryWord *word = map_get(&library->words, name);
    MacroValue meaning = {TRUTH_MAYBE, ""};
    const Visibility *base = visibility->base;
    if (!map_get(&visibility->touched, name) && !map_get(&visibility->reflagged, name) &&
        !(base && (map_get(&base->touched, name) || map_get(&base->reflagged, name)))) {
        if (!word || !word->definitions.count) {
            meaning.is_defined = is_among(name, "__* true") ? TRUTH_MAYBE : TRUTH_NO;
        } else if (LAST(word->definitions) == 0 && !word->is_undefined_somewhere) {
            meaning = (MacroValue){TRUTH_YES, map_get(library->numbers, name)};
        }
    }
    test->is_garbled |= is_expanded && meaning.is_defined != TRUTH_NO && !*meaning.number;
    return meaning;
}

/* Whether the event is in an #if that comes out the same with or without its macro. */
static bool is_idle_test(const PragmaFollower *follower, const Event *event) {
    Lexer lexer = {event->visit->bytes, event->visit->bytes + event->visit->size};
    Lexer line = lexer;
    for (Token token; (token = lexer_next(&lexer)).kind && token.start < event->text.at;) {
        line = token.opens_line ? (Lexer){token.start, lexer.end} : line;
    }
    while (lexer_next_in_line(&lexer).kind) {
    }
    line.end = lexer.at;
    bool is_directive = token_is(lexer_next(&line), "#");
    Token keyword = lexer_next(&line);
    PragmaTest test = {follower};
    Glossary glossary = {follower->visibility->arena, meaning_of, &test};
    return is_directive && (token_is(keyword, "if") || token_is(keyword, "elif")) &&
           condition_truth(&glossary, line) != TRUTH_MAYBE && !test.is_garbled;
}

/* The notes of a finding can lead through this one, and need its definition at hand. */
static bool is_pasting_helper(const Event *event, Token token) {
    return token_is(token, "__CONCAT") &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(event->cursor));
}

static bool follow_expansion(PragmaFollower *follower, const Event *event) {
    macro_reach(&follower->visibility->macros, event->text, &follower->reach);
    pragmas_add_expansion(&follower->pragmas, &follower->reach);
    EACH (token, follower->reach.tokens) {
        const LibraryWord *word = token->kind == TOKEN_WORD ? word_of(follower, *token) : NULL;
        if (word && (!is_visible(follower->visibility, word) || is_pasting_helper(event, *token))) {
            follower->visibility->macros.era++; /* the next use of it must be looked at too */
            return is_idle_test(follower, event);
        }
    }
    return true;
}

static bool follow_own(PragmaFollower *follower, const Event *event) {
    switch (event->kind) {
    case EVENT_RESUME:
        start_stretch(follower->visibility, event->visit, event->offset);
        return true;
    case EVENT_DEFINE:
        macro_bodies_add(&follower->visibility->macros, event->text);
        taint(follower, event);
        return true;
    case EVENT_UNDEF:
        taint(follower, event);
        return true;
    case EVENT_PRAGMA:
        pragmas_add_directive(&follower->pragmas, event->text);
        return true;
    default:
        return follow_expansion(follower, event);
    }
}

static void copy_progress(Visibility *visibility, const Visibility *other) {
    Arena *arena = visibility->arena;
    size_t count = visibility->library->files.count;
    visibility->epochs = arena_copy(arena, other->epochs, count * sizeof(unsigned));
    visibility->reread_in = arena_copy(arena, other->reread_in, count * sizeof(unsigned));
    visibility->is_tainted = arena_copy(arena, other->is_tainted, count * sizeof(bool));
    EACH (is_of_cpp, other->is_of_cpp) {
        PUSH(arena, visibility->is_of_cpp, *is_of_cpp);
    }
}

static void follow_flags(Visibility *visibility, StringList flags) {
    macro_bodies_add_flags(&visibility->macros, flags);
    EACH (flag, flags) {
        if (starts_with(*flag, "-U")) {
            map_put(visibility->arena, &visibility->reflagged, *flag + 2, visibility);
        }
    }
}

static void begin(Visibility *visibility) {
    Arena *arena = visibility->arena;
    const Visibility *base = visibility->base;
    visibility->macros = (MacroBodies){arena, base ? &base->macros : &visibility->library->macros};
    follow_flags(visibility, visibility->flags);
    if (base) {
        copy_progress(visibility, base);
        return;
    }
    size_t count = visibility->library->files.count;
    visibility->epochs = NEW_ARRAY(arena, unsigned, count);
    visibility->reread_in = NEW_ARRAY(arena, unsigned, count);
    visibility->is_tainted = NEW_ARRAY(arena, bool, count);
    memset(visibility->epochs, 0xff, count * sizeof(unsigned));
    PUSH(arena, visibility->is_of_cpp, false);
    reveal(visibility, 0);
}

static bool is_own_file(const Library *library, const Visit *visit) {
    return visit && !equal(visit->name, POISON_PATH) &&
           !map_get(&library->files_by_name, visit->name);
}

const Visibility *visibility_keep(Arena *arena, const Visibility *visibility, const Trace *trace) {
    Visibility *kept = NEW(arena, Visibility);
    *kept = (Visibility){arena, visibility->library, .macros = {arena, visibility->macros.base}};
    copy_progress(kept, visibility);
    follow_flags(kept, visibility->flags);
    EACH (event, trace->events) {
        if ((event->kind == EVENT_DEFINE || event->kind == EVENT_UNDEF) &&
            is_own_file(kept->library, event->visit)) {
            size_t size = (size_t)(event->text.end - event->text.at);
            const char *bytes = copy_bytes(arena, event->text.at, size);
            Lexer text = {bytes, bytes + size, true};
            if (event->kind == EVENT_DEFINE) {
                macro_bodies_add(&kept->macros, text);
            }
            Token name = lexer_next(&text);
            map_put_bytes(arena, &kept->touched, name.start, name.size, kept);
        }
    }
    return kept;
}

bool visibility_read(Visibility *visibility, const Trace *trace) {
    PragmaFollower follower = {visibility, .pragmas = {visibility->arena}};
    begin(visibility);
    bool holds = !trace->is_doubtful;
    const Visit *visit = NULL;
    bool is_own = false; /* a library's file that has no plain guard is entered again */
    bool has_begun = false;
    for (size_t index = 0; holds && index < trace->events.count; index++) {
        const Event *event = &trace->events.items[index];
        if (event->visit != visit) {
            visit = event->visit;
            is_own = is_own_file(visibility->library, visit);
        }
        if (!has_begun && visit && visit == trace->visits.items[0]) {
            has_begun = true;
            start_stretch(visibility, visit, 0);
        }
        if (event->kind == EVENT_INCLUDE) {
            holds = follow_inclusion(&follower, event);
        } else if (is_own) {
            holds = follow_own(&follower, event);
        }
    }
    if (holds && !has_begun) {
        start_stretch(visibility, trace->visits.items[0], 0);
    }
    /* The unit's own pop would undo the library's push. */
    return holds &&
           !(visibility->library->leaves_warnings_pushed && follower.pragmas.sets_warnings);
}
