/* generate_acle_tables OUTPUT HEADER AARCH64_RECORDS ARM32_RECORDS: writes what tables.h declares.
 */
#include "builtins/families/acle/generator/header.h"
#include "builtins/families/acle/tables.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER, AARCH64_RECORDS, ARM32_RECORDS, INPUT_COUNT };

typedef struct {
    Arena *arena;
    Text source;
    AcleDefinitionList definitions;
    Registry aarch64, arm32, both;
} AcleGenerator;

/* The files also hold MSVC's intrinsics, whose names other systems use for their own functions. */
static void write_records(AcleGenerator *generator, const char *name, const Registry *registry) {
    size_t count = 0;
    text_printf(&generator->source, "const Registry %s = {(const Builtin[]){\n", name);
    for (size_t index = 0; index < registry->count; index++) {
        const Builtin *builtin = &registry->builtins[index];
        if (starts_with(builtin->name, ACLE_PREFIX)) {
            text_printf(&generator->source,
                        "{\"%s\", \"%s\", \"%s\", \"%s\", .pointer_argument = -1},\n",
                        builtin->name, builtin->type, builtin->attributes, builtin->features);
            count++;
        }
    }
    text_printf(&generator->source, "}, %zu};\n", count);
}

static const char *builtin_of(const AcleGenerator *generator, const AcleDefinition *definition) {
    EACH (callee, definition->callees) {
        if (starts_with(*callee, ACLE_PREFIX)) {
            return *callee;
        }
        EACH (other, generator->definitions) {
            const char *builtin = other != definition && equal(other->name, *callee)
                                      ? builtin_of(generator, other)
                                      : NULL;
            if (builtin) {
                return builtin;
            }
        }
    }
    return NULL;
}

static ArchSet arches_of(const AcleGenerator *generator, const AcleDefinition *definition) {
    const char *builtin = builtin_of(generator, definition);
    const char *condition = strstr(definition->condition, "||") ? "" : definition->condition;
    bool has_wide = !builtin || registry_find(&generator->aarch64, builtin);
    bool has_narrow = !builtin || registry_find(&generator->arm32, builtin);
    return (has_wide && !strstr(condition, "__ARM_32BIT_STATE") ? ARCH_BIT(ARCH_AARCH64) : 0) |
           (has_narrow && !strstr(condition, "__ARM_64BIT_STATE") ? ARCH_BIT(ARCH_ARM32) : 0);
}

/* The definitions of one name make one row. */
static void write_intrinsic(AcleGenerator *generator, const AcleDefinition *first) {
    Arena *arena = generator->arena;
    ArchSet having = 0;
    StringList conditions = {0};
    EACH (each, generator->definitions) {
        if (equal(each->name, first->name)) {
            having |= arches_of(generator, each);
            PUSH(arena, conditions, each->condition);
        }
    }
    Text *source = &generator->source;
    text_printf(source, "{\"%s\", &header, \"%s\", %u, %d, \"%s\", \"%s\", (const Parameter[]){",
                first->name,
                strings_contain(conditions, "") ? "" : strings_join(arena, conditions, " || "),
                having, !first->result, first->features, first->result ? first->result : "");
    EACH (type, first->parameters) {
        text_printf(source, "{\"%s\"}, ", *type);
    }
    const char *builtin = builtin_of(generator, first);
    text_printf(source, "{0}}, %zu, &(const BuiltinUse){\"%s\", -1}, %d},\n",
                first->parameters.count, builtin ? builtin : "", builtin != NULL);
}

static int compare_definitions(const void *left, const void *right) {
    const AcleDefinition *first = left;
    const AcleDefinition *second = right;
    int order = strcmp(first->name, second->name);
    return order ? order : strcmp(first->condition, second->condition);
}

static void write_catalog(AcleGenerator *generator) {
    SORT(generator->definitions, compare_definitions);
    text_add(&generator->source, "static const Header header = {&family_acle, \"arm_acle.h\"};\n"
                                 "static const Intrinsic intrinsics[] = {\n");
    EACH (each, generator->definitions) {
        if (each == generator->definitions.items || !equal(each[-1].name, each->name)) {
            write_intrinsic(generator, each);
        }
    }
    text_add(&generator->source,
             "{0}};\nconst Catalog acle_catalog = {intrinsics, COUNT_OF(intrinsics) - 1, &header, "
             "1};\n");
}

/* Returns what went wrong, or NULL. */
static const char *generate(Arena *arena, const char *output, char **paths) {
    Buffer files[INPUT_COUNT];
    for (size_t index = 0; index < INPUT_COUNT; index++) {
        if (!file_read(arena, paths[index], &files[index])) {
            return format(arena, "%s: %s", paths[index], strerror(errno));
        }
    }
    AcleGenerator generator = {arena, {arena}, definitions_read(arena, &files[HEADER])};
    if (!generator.definitions.count) {
        return format(arena, "%s: it declares no intrinsics", paths[HEADER]);
    }
    Buffer both[] = {files[ARM32_RECORDS], files[AARCH64_RECORDS]};
    const char *error = NULL;
    if (!registry_parse(arena, (BufferList){both, 1}, &generator.arm32, &error) ||
        !registry_parse(arena, (BufferList){both + 1, 1}, &generator.aarch64, &error) ||
        !registry_parse(arena, (BufferList){both, 2}, &generator.both, &error)) {
        return error;
    }
    text_add(&generator.source, "/* Generated from Clang's files. */\n"
                                "#include \"builtins/families/acle/tables.h\"\n"
                                "#include \"builtins/families/family.h\"\n");
    write_records(&generator, "acle_aarch64_records", &generator.aarch64);
    write_records(&generator, "acle_arm32_records", &generator.arm32);
    write_records(&generator, "acle_records", &generator.both);
    write_catalog(&generator);
    return file_replace(output, generator.source.bytes, generator.source.size)
               ? NULL
               : format(arena, "%s: %s", output, strerror(errno));
}

int main(int count, char **arguments) {
    Arena arena = {0};
    const char *error =
        count != 2 + INPUT_COUNT
            ? "usage: generate_acle_tables OUTPUT HEADER AARCH64_RECORDS ARM32_RECORDS"
            : generate(&arena, arguments[1], arguments + 2);
    if (error) {
        fprintf(stderr, "%s\n", error);
    }
    arena_close(&arena);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
