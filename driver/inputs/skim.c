#include "driver/inputs/skim.h"

#include "driver/inputs/source_files.h"
#include "support/text.h"
#include "support/words.h"

#include <regex.h>
#include <string.h>

typedef struct {
    const char *name;
    bool is_quoted, is_conditional;
} Include;

typedef LIST(Include) IncludeList;

static const char *after_blanks(const char *text) {
    return text + strspn(text, " \t");
}

static bool opens_with_keyword(const char *line) {
    static const char *const openings[] = {
        "namespace ", "namespace{",  "inline namespace ", "template <", "template<",  "class ",
        "using ",     "enum class ", "public:",           "private:",   "extern \"C",
    };
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (starts_with(line, openings[i])) {
            return true;
        }
    }
    return false;
}

/* <vector> and "matrix.hpp" are C++; <stdio.h> and "table.inc" say nothing. */
static bool names_cxx_header(Arena *arena, const char *operand) {
    if (operand[0] != '<' && operand[0] != '"') {
        return false;
    }
    const char *name = copy_bytes(arena, operand + 1, strcspn(operand + 1, ">\""));
    return !strchr(name, '.') || (is_header(name) && is_cxx_file(name));
}

/* Blanks the comments, and the literals that could be mistaken for code. */
static char *without_comments(Arena *arena, const char *text) {
    char *code = copy_string(arena, text + byte_order_mark_size(text, strnlen(text, 3)));
    for (char *at = code; *(at += strcspn(at, "/\""));) {
        size_t size = 0;
        if (starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            size = end ? (size_t)(end + 2 - at) : strlen(at);
        } else if (starts_with(at, "//")) {
            size = strcspn(at, "\n");
        } else if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"\n");
        }
        memset(at, ' ', size);
        at += *at != '\0';
    }
    return code;
}

static bool has_scope_operator(const char *line) {
    const char *colons = strstr(line, "::");
    return colons && colons > line && is_word_byte(colons[-1]) && is_word_byte(colons[2]) &&
           !strpbrk(line, "\"[");
}

bool is_plainly_cxx(const char *text) {
    Arena arena = {0};
    StringList lines = strings_split(&arena, without_comments(&arena, text), "\r\n");
    unsigned depth = 0; /* of #if, counted from the outermost test of __cplusplus */
    bool is_cxx = false;
    for (size_t i = 0; i < lines.count && !is_cxx; i++) {
        const char *line = after_blanks(lines.items[i]);
        const char *directive = line[0] == '#' ? after_blanks(line + 1) : "";
        if (starts_with(directive, "if")) {
            depth += depth > 0 || strstr(directive, "__cplusplus");
        } else if (starts_with(directive, "elif")) {
            depth += depth == 0 && strstr(directive, "__cplusplus");
        } else if (starts_with(directive, "endif")) {
            depth -= depth > 0;
        } else if (depth == 0 && starts_with(directive, "include")) {
            is_cxx = names_cxx_header(&arena, after_blanks(directive + strlen("include")));
        } else if (depth == 0 && line[0] != '#') {
            is_cxx = opens_with_keyword(line) || has_scope_operator(line);
        }
    }
    arena_close(&arena);
    return is_cxx;
}

static void read_includes(Arena *arena, StringList lines, IncludeList *includes) {
    unsigned depth = 0;
    unsigned directives = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = after_blanks(lines.items[i]);
        if (line[0] != '#') {
            continue;
        }
        const char *directive = after_blanks(line + 1);
        const char *operand = after_blanks(directive + strcspn(directive, " \t<\""));
        bool is_guard = directives++ == 0 && starts_with(directive, "ifndef") &&
                        i + 1 < lines.count && strstr(lines.items[i + 1], "define");
        if (starts_with(directive, "if") && !is_guard) {
            depth++;
        } else if (starts_with(directive, "endif")) {
            depth -= depth > 0;
        } else if (is_among(directive, "include* import*") && is_among(operand, "<* \"*")) {
            const char *name = copy_bytes(arena, operand + 1, strcspn(operand + 1, ">\""));
            PUSH(arena, *includes, (Include){name, operand[0] == '"', depth > 0});
        }
    }
}

static IncludeList includes_of(Skimmer *skimmer, const char *file) {
    IncludeList *includes = map_get(&skimmer->includes, file);
    if (!includes) {
        includes = NEW(skimmer->arena, IncludeList);
        map_put(skimmer->arena, &skimmer->includes, file, includes);
        Arena scratch = {0};
        Buffer text;
        if (!file_defect(&scratch, file) && file_read(&scratch, file, &text)) {
            const char *code = without_comments(&scratch, text.bytes);
            read_includes(skimmer->arena, strings_split(&scratch, code, "\r\n"), includes);
        }
        arena_close(&scratch);
    }
    return *includes;
}

/* NULL for a header of the system or the compiler. */
static const char *resolve(Arena *arena, const Include *include, const char *includer,
                           StringList flags) {
    const char *beside = path_join(arena, path_directory(arena, includer), include->name);
    if (include->is_quoted && is_regular_file(beside)) {
        return path_canonical(arena, "/", beside);
    }
    EACH (flag, flags) {
        if (is_among(*flag, "-I/* -iquote/* -isystem/*")) {
            const char *path = path_join(arena, strchr(*flag, '/'), include->name);
            if (is_regular_file(path)) {
                return path_canonical(arena, "/", path);
            }
        }
    }
    return NULL;
}

/* The file, and then all that it includes. */
static StringList reached_from(Skimmer *skimmer, Arena *scratch, const char *file,
                               StringList flags) {
    StringList files = {0};
    Map seen = {0};
    PUSH(scratch, files, file);
    map_put(scratch, &seen, file, file);
    for (size_t next = 0; next < files.count; next++) {
        const char *includer = files.items[next];
        IncludeList includes = includes_of(skimmer, includer);
        EACH (include, includes) {
            const char *path = resolve(scratch, include, includer, flags);
            if (path && !map_get(&seen, path)) {
                map_put(scratch, &seen, path, path);
                PUSH(scratch, files, path);
            }
        }
    }
    return files;
}

void skim_included(Skimmer *skimmer, const char *file, StringList flags, Map *found) {
    Arena scratch = {0};
    StringList files = reached_from(skimmer, &scratch, file, flags);
    for (size_t index = 1; index < files.count; index++) {
        map_put(skimmer->arena, found, files.items[index], file);
    }
    arena_close(&scratch);
}

static bool is_x86_header(const char *name) {
    return ends_with(name, "mmintrin.h") || is_among(name, "x86intrin.h x86gprintrin.h cpuid.h");
}

static bool is_arm_header(const char *name) {
    return strstr(name, "neon") ||
           is_among(name, "arm_acle.h arm_sve.h arm_sme.h arm_mve.h arm_fp16.h arm_bf16.h");
}

/* Whether the file reaches, under no #if, a header of the compiler's that `is_sought`. */
static bool always_reaches(Skimmer *skimmer, Map *known, const char *file, StringList flags,
                           bool (*is_sought)(const char *name)) {
    bool *reaches = map_get(known, file);
    if (reaches) {
        return *reaches;
    }
    reaches = NEW(skimmer->arena, bool);
    map_put(skimmer->arena, known, file, reaches);
    Arena scratch = {0};
    IncludeList includes = includes_of(skimmer, file);
    EACH (include, includes) {
        if (!include->is_conditional && !*reaches) {
            const char *path = resolve(&scratch, include, file, flags);
            *reaches = path ? always_reaches(skimmer, known, path, flags, is_sought)
                            : is_sought(include->name);
        }
    }
    arena_close(&scratch);
    return *reaches;
}

bool skim_needs_x86(Skimmer *skimmer, const char *file, StringList flags) {
    return always_reaches(skimmer, &skimmer->needs_x86, file, flags, is_x86_header);
}

static bool includes_arm_header(Skimmer *skimmer, const char *file) {
    IncludeList includes = includes_of(skimmer, file);
    EACH (include, includes) {
        if (is_arm_header(include->name)) {
            return true;
        }
    }
    return false;
}

bool skim_needs_arm(Skimmer *skimmer, const char *file, StringList flags) {
    return includes_arm_header(skimmer, file) ||
           always_reaches(skimmer, &skimmer->needs_arm, file, flags, is_arm_header);
}

#define VECTOR_ASSEMBLY                                                                            \
    "((v[0-9]+|%[0-9]+|%\\[[a-z0-9_]+\\])\\.(16b|8b|8h|4h|4s|2s|2d)|z[0-9]+\\.[bhsd]|"             \
    "v(ld|st)[1-4]\\.[0-9]|\\.fpu[ \t]+neon|\\.arch[ \t]+armv)"

/* Most files lack the word, and are spared the search for the pattern. */
static bool has_text(const char *file, const char *word, const char *pattern) {
    Arena arena = {0};
    Buffer text;
    regex_t expression;
    bool is_found = false;
    if (!file_defect(&arena, file) && file_read(&arena, file, &text) && strstr(text.bytes, word) &&
        regcomp(&expression, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0) {
        is_found = regexec(&expression, format(&arena, " %s", text.bytes), 0, NULL, 0) == 0;
        regfree(&expression);
    }
    arena_close(&arena);
    return is_found;
}

bool skim_is_arm_assembly(const char *file) {
    return has_text(file, "", "[^a-z0-9_]" VECTOR_ASSEMBLY);
}

bool skim_has_inline_arm_assembly(const char *file) {
    return has_text(file, "asm", "\"([^\"\n]*[^\"\na-z0-9_])?" VECTOR_ASSEMBLY "[^\"\n]*\"");
}

bool skim_reaches_neon(Skimmer *skimmer, const char *file, StringList flags) {
    Arena scratch = {0};
    StringList files = reached_from(skimmer, &scratch, file, flags);
    bool reaches = false;
    EACH (reached, files) {
        reaches |= includes_arm_header(skimmer, *reached);
    }
    arena_close(&scratch);
    return reaches;
}
