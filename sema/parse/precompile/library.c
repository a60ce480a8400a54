#include "sema/parse/precompile/library.h"

#include "sema/libclang/strings.h"
#include "support/text.h"

#include <string.h>

/* Those of ISO C, POSIX and ISO C++. Left out are assert.h and cassert, which are meant to be read
 * again, and those whose macros take common names, such as complex.h and iso646.h. */
static const char standard_headers[] =
    " ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h math.h setjmp.h signal.h "
    "stdarg.h stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h wchar.h "
    "wctype.h "
    "alloca.h dirent.h dlfcn.h fcntl.h malloc.h memory.h pthread.h sched.h semaphore.h strings.h "
    "unistd.h sys/mman.h sys/stat.h sys/time.h sys/types.h "
    "cctype cerrno cfenv cfloat cinttypes climits clocale cmath csetjmp csignal cstdarg cstddef "
    "cstdint cstdio cstdlib cstring ctime cwchar cwctype "
    "algorithm any array atomic bit bitset charconv chrono compare complex concepts "
    "condition_variable deque exception filesystem forward_list fstream functional future "
    "initializer_list iomanip ios iosfwd iostream istream iterator limits list locale map memory "
    "mutex new numbers numeric optional ostream queue random ranges ratio regex set shared_mutex "
    "span sstream stack stdexcept streambuf string string_view system_error thread tuple "
    "type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector ";

bool is_standard_header(const char *name) {
    size_t size = strlen(name);
    for (const char *at = standard_headers + 1; size && (at = strstr(at, name)); at += size) {
        if (at[-1] == ' ' && at[size] == ' ') {
            return true;
        }
    }
    return false;
}

typedef struct {
    Arena *arena;
    Library *library;
    const Visit *main_file;
} LibraryReader;

static void add_number(Arena *arena, FileNumbers *numbers, unsigned number) {
    if (!numbers->count || LAST(*numbers) != number) {
        PUSH(arena, *numbers, number);
    }
}

static LibraryWord *word_of(LibraryReader *reader, Token token) {
    LibraryWord *word = map_get_bytes(&reader->library->words, token.start, token.size);
    if (!word) {
        word = NEW(reader->arena, LibraryWord);
        map_put_bytes(reader->arena, &reader->library->words, token.start, token.size, word);
    }
    return word;
}

static void read_using(LibraryReader *reader, Lexer rest, unsigned number) {
    Token token = lexer_next(&rest);
    bool is_from_std = token_is(token, "std");
    token = is_from_std ? lexer_next(&rest) : token;
    Token name = lexer_next(&rest);
    if (token_is(token, "::") && token_is(lexer_next(&rest), ";")) {
        LibraryWord *word = word_of(reader, name);
        add_number(reader->arena, is_from_std ? &word->out_of_std : &word->into_std, number);
    }
}

static void read_words(LibraryReader *reader, const Visit *visit, unsigned number) {
    Lexer lexer = {visit->bytes, visit->bytes + visit->size};
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (token.kind == TOKEN_WORD) {
            add_number(reader->arena, &word_of(reader, token)->mentions, number);
        }
        if (token.size == strlen("using") && token_is(token, "using")) {
            read_using(reader, lexer, number);
        }
    }
}

static LibraryFile *add_file(LibraryReader *reader) {
    LibraryFile *file = NEW(reader->arena, LibraryFile);
    file->number = (unsigned)reader->library->files.count;
    PUSH(reader->arena, reader->library->files, file);
    return file;
}

static LibraryFile *file_of(LibraryReader *reader, const Visit *visit) {
    Library *library = reader->library;
    if (!visit) {
        return library->files.items[0];
    }
    LibraryFile *file = map_get(&library->files_by_name, visit->name);
    if (!file) {
        file = add_file(reader);
        map_put(reader->arena, &library->files_by_name, visit->name, file);
        read_words(reader, visit, file->number);
    }
    return file;
}

static void add_inclusion(LibraryReader *reader, const Event *event) {
    Library *library = reader->library;
    LibraryFile *included = event->entered ? file_of(reader, event->entered)
                                           : map_get(&library->files_by_name, event->included);
    const Visit *includer = event->visit;
    while (includer && includer->is_asked) {
        includer = includer->parent;
    }
    if (included) {
        included->readings += event->entered != NULL;
        map_put(reader->arena, &library->files_by_name, event->included, included);
    }
    if (included && !event->is_asking && includer != reader->main_file) {
        add_number(reader->arena, &file_of(reader, includer)->includes, included->number);
    }
}

static bool have_same_tokens(Lexer left, Lexer right) {
    for (Token one, other; (one = lexer_next(&left)).size == (other = lexer_next(&right)).size &&
                           memcmp(one.start, other.start, one.size) == 0;) {
        if (!one.kind) {
            return true;
        }
    }
    return false;
}

static void add_definition(LibraryReader *reader, const Event *event) {
    size_t size = (size_t)(event->text.end - event->text.at);
    const char *text = copy_bytes(reader->arena, event->text.at, size);
    Lexer definition = {text, text + size, true};
    Lexer name = definition;
    unsigned number = file_of(reader, event->visit)->number;
    LibraryWord *word = word_of(reader, lexer_next(&name));
    bool is_repeat = word->definitions.count && have_same_tokens(word->definition, definition);
    word->has_rival_definitions |= word->definitions.count && !is_repeat;
    word->definition = definition;
    add_number(reader->arena, &word->definitions, number);
    if (!is_repeat) {
        macro_bodies_add(&reader->library->macros, definition);
    }
}

Library *library_read(Arena *arena, const Trace *trace, StringList flags, const Map *numbers) {
    Library *library = NEW(arena, Library);
    LibraryReader reader = {arena, library, trace->visits.items[0]};
    library->macros.arena = arena;
    library->numbers = numbers;
    add_file(&reader);
    EACH (event, trace->events) {
        if (event->kind == EVENT_INCLUDE) {
            add_inclusion(&reader, event);
        } else if (event->kind == EVENT_DEFINE && event->visit) {
            add_definition(&reader, event);
        } else if (event->kind == EVENT_DEFINE) {
            const char *name = cursor_name(arena, event->cursor);
            add_number(arena,
                       &word_of(&reader, (Token){TOKEN_WORD, name, strlen(name)})->definitions, 0);
        } else if (event->kind == EVENT_UNDEF) {
            Lexer text = event->text;
            word_of(&reader, lexer_next(&text))->is_undefined_somewhere = true;
        }
    }
    EACH (flag, flags) {
        const char *name = after_prefix(*flag, "-U");
        if (name) {
            word_of(&reader, (Token){TOKEN_WORD, name, strlen(name)})->is_undefined_somewhere =
                true;
        }
    }
    return macro_bodies_add_flags(&library->macros, flags) ? library : NULL;
}
