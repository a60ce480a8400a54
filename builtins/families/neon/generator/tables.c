/* Writes the registry and the catalog as constant C tables. */
#include "builtins/families/neon/generator/generator.h"

#include "support/map.h"

#include <inttypes.h>

typedef struct {
    Arena *arena;
    Text source;
    Map arrays; /* names by initializer: many rows share one array */
    unsigned array_count;
} TableWriter;

static const char *quoted(Arena *arena, const char *string) {
    Text text = {.arena = arena};
    text_add(&text, "\"");
    for (; *string; string++) {
        if (*string == '\n') {
            text_add(&text, "\\n\"\n\"");
        } else {
            text_printf(&text, "%s%c", *string == '"' || *string == '\\' ? "\\" : "", *string);
        }
    }
    text_add(&text, "\"");
    return text_string(&text);
}

/* Returns "name, count" for an array with those items, which is defined if it is new. */
static const char *array(TableWriter *writer, const char *type, StringList items) {
    if (!items.count) {
        return "NULL, 0";
    }
    const char *initializer = strings_join(writer->arena, items, ", ");
    const char *name = map_get(&writer->arrays, initializer);
    if (!name) {
        name = format(writer->arena, "array_%u", writer->array_count++);
        map_put(writer->arena, &writer->arrays, initializer, name);
        text_printf(&writer->source, "static const %s %s[] = {%s};\n", type, name, initializer);
    }
    return format(writer->arena, "%s, %zu", name, items.count);
}

static const char *builtin_row(TableWriter *writer, const Builtin *builtin) {
    Arena *arena = writer->arena;
    StringList checks = {0};
    for (size_t index = 0; index < builtin->immediate_count; index++) {
        const ImmediateCheck *check = &builtin->immediates[index];
        PUSH(arena, checks,
             format(arena, "{%u, %d, %d, %d, %u, %u, %u}", check->argument, check->low,
                    check->offset, (int)check->measure, check->divisor, check->lane_bits,
                    check->vector_bits));
    }
    return format(arena, "{\"%s\", \"%s\", %s, \"%s\", %d, 0x%" PRIx64 "U, %d, %d, %s},\n",
                  builtin->name, builtin->type, quoted(arena, builtin->attributes),
                  builtin->features, builtin->is_overloaded, builtin->mask,
                  builtin->pointer_argument, builtin->is_const_pointer,
                  array(writer, "ImmediateCheck", checks));
}

static const char *use_initializer(TableWriter *writer, const HeaderUse *use) {
    Arena *arena = writer->arena;
    StringList parameters = {0};
    for (size_t index = 0; index < MOST_BUILTIN_ARGUMENTS; index++) {
        PUSH(arena, parameters, format(arena, "%d", use->parameters[index]));
    }
    return format(arena, "{\"%s\", %d, %s}", use->builtin, use->type_code,
                  array(writer, "signed char", parameters));
}

static const char *intrinsic_row(TableWriter *writer, const NeonDefinition *definition,
                                 const Header *headers) {
    const Intrinsic *intrinsic = &definition->intrinsic;
    Arena *arena = writer->arena;
    StringList parameters = {0};
    StringList uses = {0};
    for (unsigned index = 0; index < intrinsic->parameter_count; index++) {
        const Parameter *parameter = &intrinsic->parameters[index];
        PUSH(arena, parameters,
             format(arena, "{\"%s\", %d, %s}", parameter->type, parameter->is_immediate,
                    parameter->other_type ? quoted(arena, parameter->other_type) : "NULL"));
    }
    EACH (use, definition->uses) {
        PUSH(arena, uses, use_initializer(writer, use));
    }
    const char *parameter_array = array(writer, "Parameter", parameters);
    return format(arena, "{\"%s\", &neon_headers[%d], %s, %d, %d, \"%s\", \"%s\", %s, %s},\n",
                  intrinsic->name, (int)(intrinsic->header - headers),
                  quoted(arena, intrinsic->condition), (int)intrinsic->arches, intrinsic->is_macro,
                  intrinsic->features, intrinsic->result, parameter_array,
                  array(writer, "BuiltinUse", uses));
}

static void write_registry(TableWriter *writer, const Registry *registry) {
    Text rows = {.arena = writer->arena};
    for (size_t index = 0; index < registry->count; index++) {
        text_add(&rows, builtin_row(writer, &registry->builtins[index]));
    }
    text_printf(&writer->source,
                "static const Builtin builtins[] = {\n%s};\n"
                "const Registry *registry_embedded(void) {\n"
                "    static const Registry registry = {builtins, COUNT_OF(builtins)};\n"
                "    return &registry;\n}\n",
                text_string(&rows));
}

static void write_catalog(TableWriter *writer, const Generator *generator) {
    Text rows = {.arena = writer->arena};
    EACH (definition, generator->definitions) {
        const Intrinsic *intrinsic = &(*definition)->intrinsic;
        if (intrinsic->name[0] == 'v') { /* the others are helpers: splat*, __noswap_*, __a32_* */
            text_add(&rows, intrinsic_row(writer, *definition, generator->headers));
        }
    }
    text_printf(&writer->source,
                "static const Intrinsic intrinsics[] = {\n%s{0}};\n"
                "const Catalog neon_catalog = {intrinsics, COUNT_OF(intrinsics) - 1, neon_headers, "
                "HEADER_COUNT};\n",
                text_string(&rows));
}

static void write_headers(TableWriter *writer, const Header *headers) {
    text_add(&writer->source, "const Header neon_headers[] = {\n");
    for (size_t index = 0; index < HEADER_COUNT; index++) {
        text_printf(&writer->source, "{&family_neon, \"%s\", %s, %s, %s},\n", headers[index].name,
                    index == HEADER_NEON ? "FEATURE_BIT(NEON)" : "0",
                    quoted(writer->arena, headers[index].prologue),
                    quoted(writer->arena, headers[index].epilogue));
    }
    text_add(&writer->source, "};\n");
}

const char *tables_source(const Generator *generator) {
    TableWriter writer = {.arena = generator->arena, .source = {.arena = generator->arena}};
    text_add(&writer.source, "/* Generated by builtins/generator from Clang's files. */\n"
                             "#include \"builtins/arch/arm/features.h\"\n"
                             "#include \"builtins/families/family.h\"\n"
                             "#include \"builtins/families/neon/intrinsics.h\"\n");
    write_registry(&writer, &generator->registry);
    write_catalog(&writer, generator);
    write_headers(&writer, generator->headers);
    return text_string(&writer.source);
}
