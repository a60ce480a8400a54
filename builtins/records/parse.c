/* Reads record files: the BUILTIN macros of Clang 16 to 20 and of the .def files, and the string
 * table and Builtin::Info rows of later versions. */
#include "builtins/records/checks.h"
#include "builtins/records/feature_expression.h"
#include "builtins/records/type_string.h"

#include <string.h>

typedef LIST(Record *) RecordList;

typedef struct {
    Tokens tokens;
    RecordList records;
    Map by_name;
    CaseReader cases;
    Map strings; /* the string table, by offset */
    /* Only the enumerators have whole names. The rows of a section all lack the same prefix. */
    StringList enumerators;
    size_t rows;
    const char *prefix, *prefix_section;
} RecordParser;

/* Between the attributes and the features, `extras` arguments name headers and languages. */
static const struct {
    const char *name;
    unsigned extras;
    bool has_features;
} record_macros[] = {
    {"BUILTIN", 0, false},
    {"TARGET_BUILTIN", 0, true},
    {"LANGBUILTIN", 1, false},
    {"LIBBUILTIN", 2, false},
    {"ATOMIC_BUILTIN", 0, false},
    {"RISCVV_BUILTIN", 0, false},
    {"TARGET_HEADER_BUILTIN", 2, true},
};

static void add_record(RecordParser *parser, Builtin builtin, unsigned line) {
    Tokens *tokens = &parser->tokens;
    Signature signature = {0};
    Alternatives alternatives;
    const char *error = NULL;
    if (tokens->error) {
        return;
    }
    if ((*builtin.type && !type_string_decode(tokens->arena, builtin.type, &signature, &error)) ||
        !feature_expression_parse(tokens->arena, builtin.features, &alternatives, &error)) {
        tokens_fail(tokens, line, "%s: %s", builtin.name, error);
        return;
    }
    if (map_get(&parser->by_name, builtin.name)) {
        tokens_fail(tokens, line, "%s has a record already", builtin.name);
        return;
    }
    Record *record = NEW(tokens->arena, Record);
    *record = (Record){.builtin = builtin,
                       .parameter_count = signature.parameters.count,
                       .is_info_row = parser->rows > 0};
    record->builtin.pointer_argument = -1;
    PUSH(tokens->arena, parser->records, record);
    map_put(tokens->arena, &parser->by_name, builtin.name, record);
}

static const char *read_next_string(Tokens *tokens) {
    tokens_expect(tokens, ",");
    return tokens_string(tokens);
}

static void read_macro_record(RecordParser *parser, unsigned extras, bool has_features) {
    Tokens *tokens = &parser->tokens;
    unsigned line = tokens->previous_line;
    tokens_expect(tokens, "(");
    Builtin builtin = {.name = tokens_word(tokens)};
    builtin.type = read_next_string(tokens);
    builtin.attributes = read_next_string(tokens);
    for (; extras; extras--) {
        tokens_expect(tokens, ",");
        /* Clang 16 names a header with a string, and later versions with an enumerator. */
        do {
            (void)(tokens->token.kind == TOKEN_STRING ? tokens_string(tokens)
                                                      : tokens_word(tokens));
        } while (tokens_accept(tokens, "|"));
    }
    builtin.features = has_features ? read_next_string(tokens) : "";
    tokens_expect(tokens, ")");
    tokens_accept(tokens, ";");
    add_record(parser, builtin, line);
}

static void read_string_table(RecordParser *parser) {
    Tokens *tokens = &parser->tokens;
    tokens_expect(tokens, "constexpr char BuiltinStringsStorage [ ] =");
    for (uint64_t offset = 0; tokens->token.kind == TOKEN_STRING; tokens_advance(tokens)) {
        const char *text = tokens->token.text;
        size_t length = strcspn(text, "\\");
        if (!equal(text + length, "\\0")) {
            tokens_fail(tokens, tokens->token.line, "a string of the table must end in \\0");
        }
        map_put_bytes(tokens->arena, &parser->strings, &offset, sizeof offset,
                      copy_bytes(tokens->arena, text, length));
        offset += length + 1;
    }
    tokens_expect(tokens, "; static constexpr llvm :: StringTable BuiltinStrings = "
                          "BuiltinStringsStorage ;");
}

/* Each offset is followed by its string in a comment. An edit to only one of them is refused. */
static const char *read_table_string(RecordParser *parser) {
    Tokens *tokens = &parser->tokens;
    unsigned line = tokens->token.line;
    uint64_t offset = tokens_number(tokens, UINT32_MAX);
    const char *string = map_get_bytes(&parser->strings, &offset, sizeof offset);
    if (!string) {
        tokens_fail(tokens, line, "no string of the table starts at %u", (unsigned)offset);
        return "";
    }
    const char *comment = tokens->token.comment;
    if (comment && !equal(comment, format(tokens->arena, " %s ", string))) {
        tokens_fail(tokens, line, "the string at %u is \"%.80s\", but the comment says /*%.80s*/",
                    (unsigned)offset, string, comment);
    }
    return string;
}

static const char *read_next_table_string(RecordParser *parser) {
    tokens_expect(&parser->tokens, ",");
    return read_table_string(parser);
}

static const char *whole_name(RecordParser *parser, const char *name) {
    Tokens *tokens = &parser->tokens;
    StringList enumerators = parser->enumerators;
    if (!equal(parser->prefix_section, tokens->section)) {
        parser->prefix_section = tokens->section;
        parser->prefix = starts_with(name, "__") ? "" : "__builtin_neon_";
        for (size_t index = parser->rows; index < enumerators.count; index++) {
            const char *whole = enumerators.items[index];
            if (ends_with(whole, name)) {
                parser->prefix = copy_bytes(tokens->arena, whole, strlen(whole) - strlen(name));
                break;
            }
        }
    }
    parser->rows++;
    return format(tokens->arena, "%s%s", parser->prefix, name);
}

static void read_info_record(RecordParser *parser) {
    Tokens *tokens = &parser->tokens;
    unsigned line = tokens->previous_line;
    tokens_expect(tokens, ":: Info { Builtin :: Info :: StrOffsets {");
    Builtin builtin = {.name = whole_name(parser, read_table_string(parser))};
    builtin.type = read_next_table_string(parser);
    builtin.attributes = read_next_table_string(parser);
    builtin.features = tokens_accept(tokens, ",") ? read_table_string(parser) : "";
    tokens_expect(tokens, "}");
    if (tokens_accept(tokens, ",")) {
        tokens_expect(tokens, "HeaderDesc ::");
        tokens_word(tokens);
        tokens_expect(tokens, ",");
        tokens_word(tokens);
    }
    tokens_expect(tokens, "} ,");
    add_record(parser, builtin, line);
}

static void read_enumerator(RecordParser *parser) {
    Tokens *tokens = &parser->tokens;
    const char *name = after_prefix(tokens->token.text, "BI");
    if (name) {
        PUSH(tokens->arena, parser->enumerators, name);
    }
    tokens_advance(tokens);
}

static void read_statement(RecordParser *parser) {
    Tokens *tokens = &parser->tokens;
    for (size_t index = 0; index < COUNT_OF(record_macros); index++) {
        if (tokens_accept(tokens, record_macros[index].name)) {
            read_macro_record(parser, record_macros[index].extras,
                              record_macros[index].has_features);
            return;
        }
    }
    if (tokens_accept(tokens, "case")) {
        read_case(&parser->cases);
    } else if (tokens_accept(tokens, "static")) {
        read_string_table(parser);
    } else if (tokens_accept(tokens, "Builtin")) {
        read_info_record(parser);
    } else {
        tokens_fail(tokens, tokens->token.line, "expected a builtin's record, found '%.60s'",
                    tokens->token.text);
    }
}

static bool is_known_section(const char *section) {
    static const char *const endings[] = {"_BUILTINS",        "_STR_TABLE",      "_INFOS",
                                          "_IMMEDIATE_CHECK", "_OVERLOAD_CHECK", "_STREAMING_ATTRS",
                                          "_GET_STATE"};
    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        if (ends_with(section, endings[index])) {
            return true;
        }
    }
    return !*section;
}

static void read_statements(RecordParser *parser) {
    Tokens *tokens = &parser->tokens;
    while (tokens->token.kind != TOKEN_END) {
        const char *section = tokens->section;
        if (ends_with(section, "_ENUMERATORS")) {
            read_enumerator(parser);
        } else if (equal(section, "GET_NEON_STREAMING_COMPAT_FLAG") ||
                   (parser->enumerators.count && !*section)) {
            tokens_advance(tokens); /* nothing there is new, or decides a verdict */
        } else if (is_known_section(section)) {
            read_statement(parser);
        } else {
            tokens_fail(tokens, tokens->token.line, "unknown section %.60s", section);
        }
    }
    if (tokens->open_conditions.count) {
        tokens_fail(tokens, LAST(tokens->open_conditions),
                    "this #if is never closed; is the file cut short?");
    }
}

static void collect_macros(Arena *arena, const Buffer *file, Map *macros) {
    if (!memmem(file->bytes, file->size, "define", strlen("define"))) {
        return;
    }
    Tokens tokens = tokens_open(arena, file, macros);
    while (tokens.token.kind != TOKEN_END) {
        tokens_advance(&tokens);
    }
}

/* BuiltinsHexagonDep.def uses macros of BuiltinsHexagon.def, which includes it. */
static void collect_includer_macros(Arena *arena, const Buffer *file, Map *macros) {
    static const char suffix[] = "Dep.def";
    if (!ends_with(file->path, suffix)) {
        return;
    }
    int stem = (int)(strlen(file->path) - strlen(suffix));
    Buffer includer;
    if (file_read(arena, format(arena, "%.*s.def", stem, file->path), &includer)) {
        collect_macros(arena, &includer, macros);
    }
}

static int compare_builtins(const void *left, const void *right) {
    return strcmp(((const Builtin *)left)->name, ((const Builtin *)right)->name);
}

static Registry registry_of(Arena *arena, RecordList records) {
    LIST(Builtin) builtins = {0};
    Map seen = {0};
    for (size_t index = records.count; index-- > 0;) {
        Record *record = records.items[index];
        record->builtin.immediates = record->immediates.items;
        record->builtin.immediate_count = record->immediates.count;
        if (!map_get(&seen, record->builtin.name)) {
            map_put(arena, &seen, record->builtin.name, record);
            PUSH(arena, builtins, record->builtin);
        }
    }
    SORT(builtins, compare_builtins);
    return (Registry){builtins.items, builtins.count};
}

static bool opens_with_case(Arena *arena, const Buffer *file, Map *macros) {
    return equal(tokens_open(arena, file, macros).token.text, "case");
}

/* A file of records refers to its own. A file of cases refers to `all`. */
static const char *read_file(Arena *arena, const Buffer *file, Map *macros, const Map *all,
                             RecordList *records) {
    RecordParser parser = {.tokens = tokens_open(arena, file, macros), .records = *records};
    parser.cases = (CaseReader){&parser.tokens, all ? all : &parser.by_name};
    read_statements(&parser);
    if (parser.records.count == records->count && !parser.cases.count) {
        tokens_fail(&parser.tokens, 1, "the file holds no builtin records");
    }
    *records = parser.records;
    return parser.tokens.error;
}

bool registry_parse(Arena *arena, BufferList files, Registry *registry, const char **error) {
    Map macros = {0};
    EACH (file, files) {
        collect_includer_macros(arena, file, &macros);
        collect_macros(arena, file, &macros);
    }
    RecordList records = {0};
    BufferList of_cases = {0};
    const char *failure = NULL;
    EACH (file, files) {
        if (opens_with_case(arena, file, &macros)) {
            PUSH(arena, of_cases, *file);
        } else if (!failure) {
            failure = read_file(arena, file, &macros, NULL, &records);
        }
    }
    Map all = {0};
    EACH (record, records) {
        map_put(arena, &all, (*record)->builtin.name, *record);
    }
    EACH (file, of_cases) {
        failure = failure ? failure : read_file(arena, file, &macros, &all, &records);
    }
    if (failure) {
        *error = failure;
        return false;
    }
    *registry = registry_of(arena, records);
    return true;
}
