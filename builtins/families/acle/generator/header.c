#include "builtins/families/acle/generator/header.h"

#include "support/text.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const char *at;
    StringList conditions; /* one for each open #if; "" where it says nothing of the target */
    AcleDefinitionList definitions;
} HeaderReader;

static const char *without_comments(Arena *arena, const char *source) {
    Text text = {.arena = arena};
    while (*source) {
        if (starts_with(source, "/*") && strstr(source, "*/")) {
            source = strstr(source, "*/") + 2;
        } else if (starts_with(source, "//")) {
            source += strcspn(source, "\n");
        } else if (starts_with(source, "\\\n")) {
            source += 2;
        } else {
            text_add_bytes(&text, source++, 1);
        }
    }
    return text_string(&text);
}

/* With single spaces. */
static const char *tidied(Arena *arena, const char *start, size_t size) {
    return strings_join(arena, strings_split(arena, copy_bytes(arena, start, size), " \t\r\n"),
                        " ");
}

static size_t word_size(const char *at) {
    size_t size = 0;
    while (is_word_byte(at[size])) {
        size++;
    }
    return size;
}

/* The place after the bracket that closes the one at `at`. */
static const char *after_group(const char *at) {
    int depth = 0;
    do {
        depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    } while (*++at && depth);
    return at;
}

static void add(HeaderReader *reader, AcleDefinition definition, const char *body) {
    Arena *arena = reader->arena;
    StringList tests = {0};
    EACH (condition, reader->conditions) {
        if (**condition) {
            PUSH(arena, tests, *condition);
        }
    }
    definition.condition = tests.count > 1
                               ? format(arena, "(%s)", strings_join(arena, tests, ") && ("))
                               : strings_join(arena, tests, "");
    for (; (body = strstr(body, "__")); body += word_size(body)) {
        PUSH(arena, definition.callees, copy_bytes(arena, body, word_size(body)));
    }
    PUSH(arena, reader->definitions, definition);
}

static void read_macro(HeaderReader *reader, const char *text) {
    const char *open = text + word_size(text);
    if (*open == '(') {
        const char *end = after_group(open);
        const char *list = copy_bytes(reader->arena, open, (size_t)(end - open));
        add(reader,
            (AcleDefinition){copy_bytes(reader->arena, text, word_size(text)), NULL,
                             strings_split(reader->arena, list, "(), "), .features = ""},
            end);
    }
}

static void read_directive(HeaderReader *reader) {
    size_t size = strcspn(reader->at, "\n");
    const char *line = tidied(reader->arena, reader->at + 1, size - 1);
    const char *rest = line + word_size(line);
    rest += *rest == ' ';
    reader->at += size;
    if (starts_with(line, "if")) {
        bool is_of_target = starts_with(line, "if ") && strstr(rest, "__ARM_");
        PUSH(reader->arena, reader->conditions, is_of_target ? rest : "");
    } else if (starts_with(line, "el") && reader->conditions.count) {
        LAST(reader->conditions) = ""; /* each name there is defined on the other side too */
    } else if (starts_with(line, "endif") && reader->conditions.count) {
        reader->conditions.count--;
    } else if (starts_with(line, "define")) {
        read_macro(reader, rest);
    }
}

static StringList parameter_types(Arena *arena, const char *list) {
    StringList written = strings_split(arena, list, "(,)");
    StringList types = {0};
    EACH (parameter, written) {
        const char *name = strstr(*parameter, "__");
        const char *type =
            tidied(arena, *parameter, name ? (size_t)(name - *parameter) : strlen(*parameter));
        if (*type && !equal(type, "void")) {
            PUSH(arena, types, type);
        }
    }
    return types;
}

/* "static __inline__ TYPE __attribute__((...)) NAME(...) {...}", or "void NAME(...);". */
static void read_function(HeaderReader *reader) {
    Arena *arena = reader->arena;
    const char *start = after_prefix(reader->at, "static __inline__");
    const char *attribute = strstr(start ? start : reader->at, "__");
    const char *name = start ? strstr(after_group(strchr(attribute, '(')), "__") : attribute;
    const char *head = tidied(arena, attribute, (size_t)(name - attribute));
    const char *target = strstr(head, "target(\"");
    target = target ? strchr(target, '"') + 1 : "";
    const char *open = strchr(name, '(');
    const char *close = after_group(open);
    AcleDefinition definition = {
        copy_bytes(arena, name, word_size(name)),
        start ? tidied(arena, start, (size_t)(attribute - start)) : "void",
        parameter_types(arena, copy_bytes(arena, open, (size_t)(close - open))),
        .features = copy_bytes(arena, target, strcspn(target, "\""))};
    reader->at = start ? after_group(strchr(close, '{')) : close;
    /* A bare prototype stands for a builtin of its own name, which works as the prefixed one. */
    add(reader, definition,
        start ? copy_bytes(arena, close, (size_t)(reader->at - close))
              : format(arena, "__builtin_arm_%s", definition.name + 2));
}

AcleDefinitionList definitions_read(Arena *arena, const Buffer *file) {
    HeaderReader reader = {arena, without_comments(arena, file->bytes)};
    while (*(reader.at += strspn(reader.at, " \t\r\n"))) {
        if (*reader.at == '#') {
            read_directive(&reader);
        } else if (starts_with(reader.at, "static __inline__") ||
                   starts_with(reader.at, "void __")) {
            read_function(&reader);
        } else {
            reader.at += strcspn(reader.at, "\n");
        }
    }
    return reader.definitions;
}
