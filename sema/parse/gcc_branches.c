#include "sema/parse/gcc_branches.h"

#include "build_info.h"
#include "sema/parse/compilers/disguise.h"
#include "sema/source/truth.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

#define FOLDER MADE_UP_FOLDER "gcc/"
#define OPENING "#pragma clang system_header\n"

enum { USUAL_GCC = 14 };

static const char *const names[] = {
    "__clang__",         "__clang_major__", "__clang_minor__", "__clang_patchlevel__",
    "__clang_version__", "__llvm__",        "__GNUC__",        "__GNUC_MINOR__"};

static int major_of(const Unit *unit) {
    return unit->gcc_major ? unit->gcc_major : USUAL_GCC;
}

static bool names_compiler(const char *bytes, size_t size) {
    return memmem(bytes, size, "__clang", strlen("__clang")) ||
           memmem(bytes, size, "__GNUC", strlen("__GNUC")) ||
           memmem(bytes, size, "__llvm__", strlen("__llvm__"));
}

/* One compiler's reading of a condition. */
typedef struct {
    bool is_clang;
    const char *gnuc; /* the value of __GNUC__ */
    bool has_met_difference;
    bool is_garbled; /* a macro in it may stand for operators */
} CompilerView;

static MacroValue meaning_for(void *context, const char *name, bool is_expanded) {
    CompilerView *view = context;
    if (is_among(name, "__GNUC__ __GNUC_MINOR__")) {
        bool is_major = equal(name, "__GNUC__");
        view->has_met_difference |= is_major && is_expanded;
        return (MacroValue){TRUTH_YES, is_major ? view->gnuc : "2"};
    }
    view->has_met_difference |= names_compiler(name, strlen(name));
    if (is_among(name, "__clang__ __llvm__")) {
        return (MacroValue){view->is_clang ? TRUTH_YES : TRUTH_NO, "1"};
    }
    view->is_garbled |= is_expanded;
    return (MacroValue){TRUTH_MAYBE, ""};
}

/* As `defined(__GNUC__) && defined(X)` and `defined(__clang__) || __GNUC__ >= 3` do. */
static bool comes_out_alike(Arena *arena, Lexer condition, int gcc_major) {
    CompilerView clang = {true, "4"};
    CompilerView gcc = {false, format(arena, "%d", gcc_major)};
    Truth truth = condition_truth(&(Glossary){arena, meaning_for, &clang}, condition);
    bool is_alike = truth == condition_truth(&(Glossary){arena, meaning_for, &gcc}, condition);
    /* The evaluator passes over what it does not follow, such as a macro's arguments. */
    for (Token token; (token = lexer_next(&condition)).kind;) {
        if (token.kind == TOKEN_MARK &&
            !is_among(copy_bytes(arena, token.start, token.size), "( ) ! && || < <= > >= == !=")) {
            return false;
        }
    }
    return is_alike && !clang.is_garbled && (truth != TRUTH_MAYBE || !clang.has_met_difference);
}

static bool is_alike_for_both(Arena *arena, Lexer line, int gcc_major) {
    bool is_directive = token_is(lexer_next(&line), "#");
    Token keyword = lexer_next(&line);
    if (is_directive && (token_is(keyword, "ifdef") || token_is(keyword, "ifndef"))) {
        return token_is(lexer_next(&line), "__GNUC__");
    }
    return is_directive && (token_is(keyword, "if") || token_is(keyword, "elif")) &&
           comes_out_alike(arena, line, gcc_major);
}

/* Lines that were skipped count too: a file may be read more than once. */
static bool tells_compilers_apart(Arena *arena, Lexer text, int gcc_major) {
    if (lexer_may_err(text)) {
        return true;
    }
    for (Token token; (token = lexer_next(&text)).kind;) {
        Lexer line = {token.start};
        bool is_named = false;
        for (; token.kind; token = lexer_next_in_line(&text)) {
            is_named |= token.kind == TOKEN_WORD && token.start[0] == '_' &&
                        names_compiler(token.start, token.size);
        }
        line.end = text.at;
        if (is_named && !is_alike_for_both(arena, line, gcc_major)) {
            return true;
        }
    }
    return false;
}

bool may_take_other_branches(const Parsed *parsed) {
    const Pass *pass = parsed->pass;
    const char *triple = pass->target->triple;
    /* On these systems, cc is Clang. */
    if (!pass->unit->is_built_by_gcc || pass->target->arch->has_only_clang ||
        strstr(triple, "apple") || strstr(triple, "android") || strstr(triple, "freebsd")) {
        return false;
    }
    /* In these cases Clang may not pass for GCC 4.2. */
    bool reads_conditions = !pass->checks->takes_no_shortcuts && !strstr(triple, "windows");
    EACH (flag, pass->unit->flags) {
        if (is_among(*flag, "-D* -U*") && names_compiler(*flag, strlen(*flag))) {
            return true;
        }
        reads_conditions &= !is_among(*flag, "-fgnuc-version* -fms-compatibility* -undef");
    }
    EACH (file, parsed->files) {
        Buffer text = {0};
        if (file->source) {
            text = (Buffer){NULL, file->source->bytes, file->source->size};
        } else if (!file_read(parsed->arena, file->lines.path, &text)) {
            return true;
        }
        Lexer lexer = {text.bytes, text.bytes + text.size};
        if (names_compiler(text.bytes, text.size) &&
            (!reads_conditions ||
             tells_compilers_apart(parsed->arena, lexer, major_of(pass->unit)))) {
            return true;
        }
    }
    return false;
}

/* Flags, unlike a forced header, leave the unit its precompiled headers. */
static void add_identity(Arena *arena, Unit *unit) {
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        PUSH(arena, unit->flags, format(arena, "-U%s", names[index]));
    }
    PUSH(arena, unit->flags, format(arena, "-D__GNUC__=%d", major_of(unit)));
    PUSH(arena, unit->flags, "-D__GNUC_MINOR__=2");
    /* Before 21, Clang refuses the name of a deallocator there. */
    PUSH(arena, unit->flags, "-D__malloc__(...)=__malloc__");
}

/* The libraries choose attributes and types by compiler in these headers, and must choose Clang's.
 */
static const char *shield(Arena *arena, const char *header) {
    Text text = {.arena = arena};
    text_add(&text, OPENING);
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        text_printf(&text, "#pragma push_macro(\"%s\")\n#undef %s\n", names[index], names[index]);
    }
    text_printf(&text,
                "#define __clang__ 1\n#define __clang_major__ %d\n#define __clang_minor__ 0\n"
                "#define __GNUC__ 4\n#define __GNUC_MINOR__ 2\n"
                "#if __has_include_next(<%s>)\n#include_next <%s>\n#endif\n"
                "#ifdef __GLIBC__\n#undef __GNUC_PREREQ\n"
                "#define __GNUC_PREREQ(major, minor) (((major) << 16) + (minor) <= 0x40002)\n"
                "#undef __glibc_clang_prereq\n"
                "#define __glibc_clang_prereq(major, minor) ((major) <= %d)\n#endif\n",
                NEONCHECK_CLANG_MAJOR, header, header, NEONCHECK_CLANG_MAJOR);
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        text_printf(&text, "#pragma pop_macro(\"%s\")\n", names[index]);
    }
    return text_string(&text);
}

static void add_header(Arena *arena, Checks *checks, const char *name, const char *text) {
    PUSH(arena, checks->buffers, (Buffer){format(arena, FOLDER "%s", name), text, strlen(text)});
}

Pass pass_through_gcc_branches(Arena *arena, Pass pass, bool has_builtins) {
    Unit *unit = arena_copy(arena, pass.unit, sizeof *unit);
    Checks *checks = arena_copy(arena, pass.checks, sizeof *checks);
    checks->buffers.capacity = 0; /* makes PUSH copy */
    unit->flags = (StringList){0};
    PUSH(arena, unit->flags, "-isystem" FOLDER);
    if (has_builtins) {
        add_header(arena, checks, "builtins.h", format(arena, OPENING "%s", gcc_builtins));
        PUSH(arena, unit->flags, "-include");
        PUSH(arena, unit->flags, LAST(checks->buffers).path);
    } else {
        PUSH(arena, unit->flags, "-D__builtin_shuffle(...)=@");
        PUSH(arena, unit->flags, "-D__builtin_assoc_barrier(...)=@");
    }
    static const char *const shielded[] = {"features.h", "bits/c++config.h"};
    for (size_t index = 0; index < COUNT_OF(shielded); index++) {
        add_header(arena, checks, shielded[index], shield(arena, shielded[index]));
    }
    strings_append(arena, &unit->flags, pass.unit->flags);
    add_identity(arena, unit);
    pass.unit = unit;
    pass.checks = checks;
    return pass;
}
