/* Reads one definition: its name, parameters and result, and the calls in its body. */
#include "builtins/families/neon/generator/generator.h"

#include <string.h>

static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_word_byte(text[length])) {
        length++;
    }
    return length;
}

/* Splits what the parenthesis at `open` encloses. Returns what follows it, or NULL. */
static const char *split_arguments(Arena *arena, const char *open, StringList *arguments) {
    unsigned depth = 0;
    const char *start = open + 1;
    for (const char *at = open; *at; at++) {
        depth += *at == '(' || *at == '{';
        depth -= *at == ')' || *at == '}';
        if (!depth || (depth == 1 && *at == ',')) {
            start += strspn(start, " ");
            PUSH(arena, *arguments, copy_bytes(arena, start, (size_t)(at - start)));
            start = at + 1;
        }
        if (!depth) {
            return at + 1;
        }
    }
    return NULL;
}

/* Reads "name(parameters)", which `tail` must follow. */
static bool read_declarator(Arena *arena, NeonDefinition *definition, const char *text,
                            const char *tail) {
    size_t length = word_length(text);
    definition->intrinsic.name = copy_bytes(arena, text, length);
    return length && text[length] == '(' &&
           equal(split_arguments(arena, text + length, &definition->parameter_names), tail) &&
           definition->parameter_names.count <= MOST_PARAMETERS;
}

/* __ai __attribute__((target("neon"))) int8x8_t vadd_s8(int8x8_t __p0, int8x8_t __p1) { */
static bool read_function_head(Arena *arena, NeonDefinition *definition, const char *text) {
    const char *features = after_prefix(text, "__attribute__((target(\"");
    if (features) {
        size_t length = strcspn(features, "\"");
        definition->features = strings_split(arena, copy_bytes(arena, features, length), ",");
        text = after_prefix(features + length, "\"))) ");
    }
    size_t length = text ? word_length(text) : 0;
    if (!length || text[length] != ' ' ||
        !read_declarator(arena, definition, text + length + 1, " {")) {
        return false;
    }
    definition->intrinsic.result = copy_bytes(arena, text, length);
    for (size_t index = 0; index < definition->parameter_names.count; index++) {
        StringList words = strings_split(arena, definition->parameter_names.items[index], " ");
        if (words.count != 2) {
            return false;
        }
        definition->parameters[index].type = words.items[0];
        definition->parameter_names.items[index] = words.items[1];
    }
    return true;
}

bool read_definition_head(Generator *generator, NeonDefinition *definition, const char *line) {
    Arena *arena = generator->arena;
    const char *macro = after_prefix(line, "#define ");
    const char *function = after_prefix(line, "__ai ");
    definition->intrinsic.is_macro = macro != NULL;
    definition->intrinsic.result = "void";
    return (macro && read_declarator(arena, definition, macro, " __extension__ ({")) ||
           (function && read_function_head(arena, definition, function)) ||
           generator_fail(generator, definition->place, "cannot understand: %s", line);
}

/* A macro shows its types only in "int8x8_t __ret;" and "int8x8_t __s0 = __p0;". */
static void read_macro_types(Arena *arena, NeonDefinition *definition, const char *line) {
    StringList words = strings_split(arena, line, " ;");
    if (words.count < 2 || !ends_with(words.items[0], "_t")) {
        return;
    }
    if (words.count == 2 && starts_with(words.items[1], "__ret")) {
        definition->intrinsic.result = words.items[0];
    }
    for (size_t index = 0; index < definition->parameter_names.count; index++) {
        if (words.count == 4 && equal(words.items[3], definition->parameter_names.items[index])) {
            definition->parameters[index].type = words.items[0];
        }
    }
}

static bool read_calls(Arena *arena, NeonDefinition *definition, const char *line) {
    for (const char *at = line; *at;) {
        size_t length = word_length(at);
        if (length && at[length] == '(') {
            HeaderCall call = {.callee = copy_bytes(arena, at, length)};
            if (!split_arguments(arena, at + length, &call.arguments)) {
                return false;
            }
            PUSH(arena, definition->calls, call);
        }
        at += length ? length : 1;
    }
    return true;
}

bool read_definition_statement(Generator *generator, NeonDefinition *definition, const char *line) {
    if (!ends_with(line, ";") || !read_calls(generator->arena, definition, line)) {
        return generator_fail(generator, definition->place, "cannot understand, in %s: %s",
                              definition->intrinsic.name, line);
    }
    if (definition->intrinsic.is_macro) {
        read_macro_types(generator->arena, definition, line);
    }
    return true;
}
