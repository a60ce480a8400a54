/* Walks arm_neon.h or arm_fp16.h line by line. The intrinsics lie between "#define __ai" and
 * "#undef __ai", under #if conditions that do not nest except for the byte order's. */
#include "builtins/families/neon/generator/generator.h"

#include <string.h>

typedef struct {
    const char *expression; /* NULL for the test of the byte order */
    bool is_skipped;        /* the big-endian branch */
} Condition;

typedef struct {
    Generator *generator;
    const Header *header;
    const char *place;
    LIST(Condition) conditions;
    NeonDefinition *open; /* the definition whose body is being read */
} HeaderWalker;

/* Keeps line ends, so that lines keep their numbers. */
static char *without_comments(Arena *arena, const Buffer *file) {
    Text text = {.arena = arena};
    for (const char *at = file->bytes; *at;) {
        const char *close = starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        const char *end = close ? close + 2 : at + 1;
        for (; at < end; at++) {
            if (*at == '\n' || (!close && *at != '\r')) {
                text_add_bytes(&text, at, 1);
            }
        }
    }
    return copy_string(arena, text_string(&text));
}

/* Also drops the backslash that continues a macro. */
static const char *trim(char *line) {
    size_t length = strlen(line);
    while (length && (line[length - 1] == ' ' || line[length - 1] == '\\')) {
        line[--length] = '\0';
    }
    return line + strspn(line, " ");
}

static bool is_skipping(const HeaderWalker *walker) {
    EACH (condition, walker->conditions) {
        if (condition->is_skipped) {
            return true;
        }
    }
    return false;
}

static bool set_condition(HeaderWalker *walker, Intrinsic *intrinsic) {
    const char *expression = "";
    EACH (condition, walker->conditions) {
        if (condition->expression && *expression) {
            return generator_fail(walker->generator, walker->place, "nested conditions");
        }
        expression = condition->expression ? condition->expression : expression;
    }
    intrinsic->condition = expression;
    if (strstr(expression, "!defined(__aarch64__)")) {
        intrinsic->arches = ARCH_BIT(ARCH_ARM32);
    } else {
        intrinsic->arches = ARCH_BIT(ARCH_AARCH64) |
                            (strstr(expression, "defined(__aarch64__)") ? 0 : ARCH_BIT(ARCH_ARM32));
    }
    return true;
}

static bool open_definition(HeaderWalker *walker, const char *line) {
    Generator *generator = walker->generator;
    NeonDefinition *definition = walker->open = NEW(generator->arena, NeonDefinition);
    definition->place = walker->place;
    definition->intrinsic.header = walker->header;
    PUSH(generator->arena, generator->definitions, definition);
    return set_condition(walker, &definition->intrinsic) &&
           read_definition_head(generator, definition, line);
}

static bool read_condition(HeaderWalker *walker, const char *line) {
    Arena *arena = walker->generator->arena;
    bool has_open = walker->conditions.count > 0;
    if (equal(line, "#ifdef __LITTLE_ENDIAN__") || equal(line, "#if !defined(__LITTLE_ENDIAN__)")) {
        PUSH(arena, walker->conditions, (Condition){NULL, strchr(line, '!') != NULL});
    } else if (starts_with(line, "#if ")) {
        StringList words = strings_split(arena, after_prefix(line, "#if "), " ");
        PUSH(arena, walker->conditions, (Condition){strings_join(arena, words, " ")});
    } else if (equal(line, "#endif") && has_open) {
        walker->conditions.count--;
    } else if (equal(line, "#else") && has_open && !LAST(walker->conditions).expression) {
        LAST(walker->conditions).is_skipped = !LAST(walker->conditions).is_skipped;
    } else if (!is_skipping(walker)) {
        return generator_fail(walker->generator, walker->place, "cannot understand: %s", line);
    }
    return true;
}

static bool read_line(HeaderWalker *walker, const char *line) {
    if (walker->open && equal(line, walker->open->intrinsic.is_macro ? "})" : "}")) {
        walker->open = NULL;
        return true;
    }
    if (walker->open) {
        return read_definition_statement(walker->generator, walker->open, line);
    }
    if (*line == '#' && !starts_with(line, "#define ")) {
        return read_condition(walker, line);
    }
    return is_skipping(walker) || open_definition(walker, line);
}

bool read_header(Generator *generator, Header *header, const Buffer *file) {
    Arena *arena = generator->arena;
    HeaderWalker walker = {.generator = generator, .header = header};
    Text prologue = {.arena = arena};
    Text epilogue = {.arena = arena};
    Text *kept = &prologue; /* NULL among the intrinsics */
    char *rest = without_comments(arena, file);
    for (unsigned number = 1; rest; number++) {
        const char *line = trim(strsep(&rest, "\n"));
        walker.place = format(arena, "%s:%u", file->path, number);
        if (!*line) {
            continue;
        }
        if (kept == &prologue && starts_with(line, "#define __ai ")) {
            kept = NULL;
        } else if (!kept && equal(line, "#undef __ai")) {
            kept = &epilogue;
        } else if (kept) {
            text_printf(kept, "%s\n", line);
        } else if (!read_line(&walker, line)) {
            return false;
        }
    }
    header->name = path_base_name(file->path);
    header->prologue = text_string(&prologue);
    header->epilogue = text_string(&epilogue);
    return (kept == &epilogue && !walker.open && !walker.conditions.count) ||
           generator_fail(generator, walker.place, "the intrinsics do not end with #undef __ai");
}
