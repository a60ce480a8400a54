/* generate_packed_tables OUTPUT NAME FAMILIES FILE...: packs headers and records as tables.h
 * describes, and defines NAME_unpack. FAMILIES has a word "sve:PREFIX:HEADER,HEADER" for each
 * family, which then gets an sve_catalog and an sve_registry. A header that is no FILE counts as
 * empty. */
#include "builtins/families/packed/generator/header.h"
#include "builtins/families/packed/tables.h"
#include "builtins/records/type_string.h"
#include "support/map.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Declaration declaration;
    size_t header, order;
} Form;

typedef struct {
    const char *name, *prefix;
    size_t first_header, end_header;
} PackedFamily;

typedef struct {
    const char *name, *family;
    HeaderText text;
} FamilyHeader;

typedef struct {
    Arena *arena;
    const char *name;
    LIST(PackedFamily) families;
    LIST(FamilyHeader) headers;
    Registry registry;
    Text tables, strings, parameters;
    Map offsets, signatures;
    size_t strings_size, parameter_count;
    const char *error;
} PackedGenerator;

static size_t offset_of(PackedGenerator *generator, const char *string) {
    const size_t *known = map_get(&generator->offsets, string);
    if (known) {
        return *known;
    }
    size_t offset = generator->strings_size;
    map_put(generator->arena, &generator->offsets, string,
            arena_copy(generator->arena, &offset, sizeof offset));
    generator->strings_size += strlen(string) + 1;
    text_add(&generator->strings, "\"");
    for (; *string; string++) {
        text_add(&generator->strings, strchr("\"\\\n", *string) ? "\\" : "");
        text_add_bytes(&generator->strings, *string == '\n' ? "n" : string, 1);
    }
    text_add(&generator->strings, "\\0\"\n");
    return offset;
}

static void write_records(PackedGenerator *generator) {
    Text checks = {.arena = generator->arena};
    size_t check_count = 0;
    text_add(&generator->tables, "static const RecordRow record_rows[] = {\n");
    for (size_t index = 0; index < generator->registry.count; index++) {
        const Builtin *builtin = &generator->registry.builtins[index];
        const char *strings[] = {builtin->name, builtin->type, builtin->attributes,
                                 builtin->features};
        for (size_t at = 0; at < COUNT_OF(strings); at++) {
            text_printf(&generator->tables, "%s%zu,", at ? "" : "{",
                        offset_of(generator, strings[at]));
        }
        text_printf(&generator->tables, "%zu,%zu,%d,%u},\n", check_count, builtin->immediate_count,
                    (int)builtin->runs, builtin->state);
        for (size_t at = 0; at < builtin->immediate_count; at++, check_count++) {
            const ImmediateCheck *check = &builtin->immediates[at];
            text_printf(&checks, "{%u,%d,%d,%d,%u,%u,%u,%d,%d},\n", check->argument, check->low,
                        check->offset, (int)check->measure, check->divisor, check->lane_bits,
                        check->vector_bits, check->step, (int)check->form);
        }
    }
    text_printf(&generator->tables, "};\nstatic const ImmediateCheck checks[] = {\n%s};\n",
                text_string(&checks));
}

static int compare_forms(const void *left, const void *right) {
    const Form *first = left;
    const Form *second = right;
    int order = strcmp(first->declaration.name, second->declaration.name);
    return order ? order : (first->order > second->order) - (first->order < second->order);
}

/* The type string marks all immediates but svextq's, and Helium has no type strings. */
static bool is_immediate(const Builtin *builtin, const Signature *signature, size_t index) {
    bool has_range = false;
    for (size_t at = 0; at < builtin->immediate_count; at++) {
        has_range |= builtin->immediates[at].argument == index;
    }
    return has_range ||
           (index < signature->parameters.count && signature->parameters.items[index].is_immediate);
}

/* Returns the first of their rows, which many forms share. */
static size_t write_parameters(PackedGenerator *generator, const Builtin *builtin,
                               StringList types) {
    Signature signature = {0};
    const char *error = NULL;
    type_string_decode(generator->arena, builtin->type, &signature, &error);
    Text rows = {.arena = generator->arena};
    for (size_t index = 0; index < types.count; index++) {
        text_printf(&rows, "{%zu,%d},", offset_of(generator, types.items[index]),
                    is_immediate(builtin, &signature, index));
    }
    const size_t *first = map_get(&generator->signatures, text_string(&rows));
    if (!first) {
        first = arena_copy(generator->arena, &generator->parameter_count, sizeof(size_t));
        map_put(generator->arena, &generator->signatures, text_string(&rows), first);
        text_printf(&generator->parameters, "%s\n", text_string(&rows));
        generator->parameter_count += types.count;
    }
    return *first;
}

static void write_form(PackedGenerator *generator, const Form *form) {
    const Declaration *declaration = &form->declaration;
    const Builtin *builtin = registry_find(&generator->registry, declaration->builtin);
    if (!builtin) {
        generator->error = format(generator->arena, "%s has no record", declaration->builtin);
        return;
    }
    size_t name = offset_of(generator, declaration->name);
    size_t result = offset_of(generator, declaration->result);
    size_t condition = offset_of(generator, declaration->condition);
    text_printf(&generator->tables, "{%zu,%zu,%zu,%zu,%td,%zu,%zu,%d},\n", name, result, condition,
                write_parameters(generator, builtin, declaration->parameters),
                builtin - generator->registry.builtins, declaration->parameters.count, form->header,
                declaration->is_overloaded);
}

/* Those of the headers from `first` up to `end`. Returns their number. */
static size_t write_forms(PackedGenerator *generator, size_t first, size_t end) {
    LIST(Form) forms = {0};
    for (size_t header = first; header < end; header++) {
        EACH (declaration, generator->headers.items[header].text.declarations) {
            PUSH(generator->arena, forms, (Form){*declaration, header, forms.count});
        }
    }
    SORT(forms, compare_forms);
    EACH (form, forms) {
        write_form(generator, form);
    }
    text_add(&generator->tables, "{0},\n");
    return forms.count;
}

static void write_headers(PackedGenerator *generator) {
    offset_of(generator, "");
    text_add(&generator->tables, "static const Header headers[] = {\n");
    EACH (header, generator->headers) {
        size_t prologue = offset_of(generator, header->text.prologue);
        text_printf(&generator->tables, "{&family_%s, \"%s\", 0, strings + %zu, strings + %zu},\n",
                    header->family, header->name, prologue,
                    offset_of(generator, header->text.epilogue));
    }
    text_add(&generator->tables, "};\n");
}

static void write_registry(const PackedGenerator *generator, const PackedFamily *family,
                           Text *text) {
    size_t first = 0;
    size_t count = 0;
    for (size_t index = generator->registry.count; index-- > 0;) {
        if (starts_with(generator->registry.builtins[index].name, family->prefix)) {
            first = index;
            count++;
        }
    }
    text_printf(text, "const Registry %s_registry = {builtins + %zu, %zu};\n", family->name, first,
                count);
}

/* Returns the definitions of the catalogs and registries, which come after the rows. */
static const char *write_families(PackedGenerator *generator) {
    Text definitions = {.arena = generator->arena};
    size_t first = 0;
    text_add(&generator->tables, "static const FormRow form_rows[] = {\n");
    EACH (family, generator->families) {
        size_t count = write_forms(generator, family->first_header, family->end_header);
        text_printf(&definitions,
                    "const Catalog %s_catalog = {intrinsics + %zu, %zu, headers + %zu, %zu, "
                    "%s_unpack};\n",
                    family->name, first, count, family->first_header,
                    count ? family->end_header - family->first_header : 0, generator->name);
        write_registry(generator, family, &definitions);
        first += count + 1;
    }
    text_printf(&generator->tables, "};\nstatic const ParameterRow parameter_rows[] = {\n%s};\n",
                text_string(&generator->parameters));
    return text_string(&definitions);
}

static void write_unpacking(PackedGenerator *generator) {
    text_printf(
        &generator->tables,
        "static Builtin builtins[COUNT_OF(record_rows)];\n"
        "static BuiltinUse uses[COUNT_OF(record_rows)];\n"
        "static Parameter parameters[COUNT_OF(parameter_rows)];\n"
        "static Intrinsic intrinsics[COUNT_OF(form_rows)];\n"
        "static void unpack(void) {\n"
        "    tables_unpack(&(PackedTables){strings, checks, headers, record_rows,\n"
        "        parameter_rows, form_rows, COUNT_OF(record_rows), COUNT_OF(parameter_rows),\n"
        "        COUNT_OF(form_rows), builtins, uses, parameters, intrinsics});\n}\n"
        "void %s_unpack(void);\nvoid %s_unpack(void) {\n"
        "    static pthread_once_t once = PTHREAD_ONCE_INIT;\n"
        "    pthread_once(&once, unpack);\n}\n",
        generator->name, generator->name);
}

static bool read_families(PackedGenerator *generator, const char *text) {
    Arena *arena = generator->arena;
    StringList words = strings_split(arena, text, " ");
    EACH (word, words) {
        StringList parts = strings_split(arena, *word, ":,");
        if (parts.count < 3) {
            generator->error = format(arena, "'%s' is not NAME:PREFIX:HEADER", *word);
            return false;
        }
        size_t first = generator->headers.count;
        for (size_t index = 2; index < parts.count; index++) {
            PUSH(arena, generator->headers,
                 (FamilyHeader){parts.items[index], parts.items[0], {"", ""}});
        }
        PUSH(arena, generator->families,
             (PackedFamily){parts.items[0], parts.items[1], first, generator->headers.count});
    }
    return true;
}

static bool fail_on_file(PackedGenerator *generator, const char *path) {
    generator->error = format(generator->arena, "%s: %s", path, strerror(errno));
    return false;
}

static bool read_inputs(PackedGenerator *generator, char **paths) {
    BufferList records = {0};
    for (; *paths; paths++) {
        Buffer file;
        if (!file_read(generator->arena, *paths, &file)) {
            return fail_on_file(generator, *paths);
        }
        HeaderText *text = NULL;
        EACH (header, generator->headers) {
            text = equal(header->name, path_base_name(*paths)) ? &header->text : text;
        }
        if (!text) {
            PUSH(generator->arena, records, file);
        } else if (!header_read(generator->arena, &file, text, &generator->error)) {
            return false;
        }
    }
    return registry_parse(generator->arena, records, &generator->registry, &generator->error);
}

static bool generate(PackedGenerator *generator, const char *output, char **inputs) {
    if (!read_inputs(generator, inputs)) {
        return false;
    }
    write_headers(generator);
    const char *definitions = write_families(generator);
    write_records(generator);
    write_unpacking(generator);
    if (generator->error) {
        return false;
    }
    const char *source =
        format(generator->arena,
               "/* Generated from Clang's files. */\n"
               "#include \"builtins/families/family.h\"\n"
               "#include \"builtins/families/packed/tables.h\"\n"
               "#include <pthread.h>\n"
               "static const char strings[] =\n%s;\n%s%s",
               text_string(&generator->strings), text_string(&generator->tables), definitions);
    return file_replace(output, source, strlen(source)) || fail_on_file(generator, output);
}

int main(int count, char **arguments) {
    if (count < 5) {
        fputs("usage: generate_packed_tables OUTPUT NAME FAMILIES FILE...\n", stderr);
        return EXIT_FAILURE;
    }
    Arena arena = {0};
    PackedGenerator generator = {&arena, arguments[2], .tables = {&arena}, .strings = {&arena},
                                 .parameters = {&arena}};
    bool is_done = read_families(&generator, arguments[3]) &&
                   generate(&generator, arguments[1], arguments + 4);
    if (!is_done) {
        fprintf(stderr, "%s\n", generator.error);
    }
    arena_close(&arena);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
