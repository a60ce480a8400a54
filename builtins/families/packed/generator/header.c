/* An intrinsic is a line that names its builtin, and a prototype. Clang 16 writes svreinterpret
 * otherwise: the full name as a macro, and the overloaded one as a function of three lines. */
#include "builtins/families/packed/generator/header.h"

#include "support/text.h"

#include <string.h>

static const char *without_comments(Arena *arena, const char *source) {
    Text text = {.arena = arena};
    for (const char *open; (open = strstr(source, "/*")) && strstr(open, "*/");) {
        text_add_bytes(&text, source, (size_t)(open - source));
        source = strstr(open, "*/") + 2;
    }
    text_add(&text, source);
    return text_string(&text);
}

/* Drops a parameter's name, and writes "float32_t const *" as users do. */
static const char *plain_type(Arena *arena, const char *written) {
    StringList words = strings_split(arena, written, " *");
    bool is_enum = equal(words.items[0], "enum");
    bool is_const = strings_contain(words, "const");
    const char *base = words.items[is_enum || equal(words.items[0], "const")];
    return format(arena, "%s%s%s%s", is_const ? "const " : "", is_enum ? "enum " : "", base,
                  strchr(written, '*') ? " *" : "");
}

static bool read_prototype(Arena *arena, const char *line, Declaration *declaration) {
    StringList parts = strings_split(arena, line, "(,)");
    StringList head = strings_split(arena, parts.count ? parts.items[0] : "", " ");
    if (head.count != 2 || parts.count < 2) {
        return false;
    }
    StringList types = {0};
    for (size_t index = 1; index + 1 < parts.count; index++) {
        if (!equal(parts.items[index], "void")) {
            PUSH(arena, types, plain_type(arena, parts.items[index]));
        }
    }
    declaration->result = head.items[0];
    declaration->name = head.items[1];
    declaration->parameters = types;
    return true;
}

static const char *builtin_in(Arena *arena, const char *line) {
    const char *name = strstr(line, "__builtin_");
    return name ? copy_bytes(arena, name, strcspn(name, "()")) : NULL;
}

/* The number of lines that the intrinsic takes, or 0 if none starts there. */
static size_t read_intrinsic(Arena *arena, const char *const *lines, const char *condition,
                             HeaderText *header) {
    Declaration declaration = {.condition = condition,
                               .is_overloaded = starts_with(lines[0], "__aio ") ||
                                                strstr(lines[0], "__overloadable__")};
    if (lines[0][0] != '#' && strstr(lines[0], "builtin_alias(")) {
        declaration.builtin = builtin_in(arena, lines[0]);
        const char *prototype = lines[1];
        size_t count = 2;
        for (; *lines[count] && !strchr(prototype, ';'); count++) {
            prototype = format(arena, "%s %s", prototype, lines[count]);
        }
        if (!declaration.builtin || !read_prototype(arena, prototype, &declaration)) {
            return 0;
        }
        PUSH(arena, header->declarations, declaration);
        return count;
    }
    const char *defined = after_prefix(lines[0], "__aio __attribute__((target(\"sve\"))) ");
    declaration.builtin = defined ? builtin_in(arena, lines[1]) : NULL;
    if (!declaration.builtin || !read_prototype(arena, defined, &declaration)) {
        return starts_with(lines[0], "#define svreinterpret_");
    }
    PUSH(arena, header->declarations, declaration);
    declaration.name = format(arena, "sv%s", after_prefix(declaration.builtin, "__builtin_sve_"));
    declaration.is_overloaded = false;
    PUSH(arena, header->declarations, declaration);
    return 3;
}

/* Whether the line opens an #if around intrinsics, with no other inside. */
static bool opens_section(const char *const *lines) {
    if (!starts_with(lines[0], "#if ")) {
        return false;
    }
    for (lines++; **lines && **lines != '#'; lines++) {
        if (strstr(*lines, "builtin_alias(")) {
            return true;
        }
    }
    return false;
}

bool header_read(Arena *arena, const Buffer *file, HeaderText *header, const char **error) {
    StringList lines = strings_split(arena, without_comments(arena, file->bytes), "\r\n");
    size_t count = lines.count;
    PUSH(arena, lines, ""); /* so that looking ahead stays inside */
    PUSH(arena, lines, "");
    Text prologue = {.arena = arena};
    Text epilogue = {.arena = arena};
    *header = (HeaderText){0};
    const char *condition = "";
    for (size_t index = 0; index < count;) {
        condition =
            opens_section(lines.items + index) ? lines.items[index] + strlen("#if ") : condition;
        size_t taken = read_intrinsic(arena, lines.items + index, condition, header);
        if (!taken && strstr(lines.items[index], "builtin_alias(")) {
            *error = format(arena, "%s: cannot read %s", file->path, lines.items[index + 1]);
            return false;
        }
        if (!taken) {
            /* A section's types must come before all of its intrinsics. */
            text_printf(header->declarations.count && !*condition ? &epilogue : &prologue, "%s\n",
                        lines.items[index]);
            condition = starts_with(lines.items[index], "#endif") ? "" : condition;
        }
        index += taken ? taken : 1;
    }
    header->prologue = text_string(&prologue);
    header->epilogue = text_string(&epilogue);
    if (!header->declarations.count) {
        *error = format(arena, "%s: it declares no intrinsics", file->path);
    }
    return header->declarations.count > 0;
}
