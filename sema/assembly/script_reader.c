#include "sema/assembly/script_reader.h"

#include "sema/assembly/preprocess.h"
#include "support/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *absolute(const ScriptReader *reader, const char *name) {
    const char *directory = reader->pass->unit->directory;
    return path_join(reader->arena, directory ? directory : ".", name);
}

static void note_file(ScriptReader *reader, const char *path) {
    dependencies_add_file(reader->arena, reader->dependencies, path);
}

/* NULL, with errno set, if it cannot be read. */
static Source *source_named(ScriptReader *reader, const char *name) {
    Source *source = map_get(&reader->by_name, name);
    const char *path = source ? NULL : path_canonical(reader->arena, "/", absolute(reader, name));
    source = source ? source : map_get(&reader->by_name, path);
    if (source) {
        return source;
    }
    Buffer read = {0};
    const Buffer *buffer = buffer_find(reader->pass->checks->buffers, path);
    if (!buffer) {
        note_file(reader, absolute(reader, name));
    }
    errno = ENOENT;
    if (!buffer && !(is_regular_file(path) && file_read(reader->arena, path, &read))) {
        return NULL;
    }
    buffer = buffer ? buffer : &read;
    source = NEW(reader->arena, Source);
    *source = (Source){reader->arena, path, buffer->bytes, buffer->size};
    place_line((Place){source}); /* indexes its lines */
    map_put(reader->arena, &reader->by_name, name, source);
    map_put(reader->arena, &reader->by_name, path, source);
    PUSH(reader->arena, reader->sources, source);
    return source;
}

/* The text between the first two quotes, with Clang's escapes undone. NULL if there is none. */
static const char *quoted(Arena *arena, const char *at, const char **rest) {
    Text name = {.arena = arena};
    at = strchr(at, '"');
    for (at = at ? at + 1 : ""; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
        char byte = *at;
        if (at[-1] == '\\' && strspn(at, "01234567") >= 3) {
            byte = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 2;
        }
        text_add_bytes(&name, &byte, 1);
    }
    *rest = at + (*at != '\0');
    return *at ? text_string(&name) : NULL;
}

static const char *find_included(ScriptReader *reader, const char *name, const Source *asker) {
    Arena *arena = reader->arena;
    const Unit *unit = reader->pass->unit;
    StringList folders = {0};
    PUSH(arena, folders, absolute(reader, "."));
    StringList flags = {0};
    strings_append(arena, &flags, unit->flags);
    strings_append(arena, &flags, unit->assembler_flags);
    EACH (flag, flags) {
        if (starts_with(*flag, "-I")) {
            PUSH(arena, folders, absolute(reader, *flag + 2));
        }
    }
    PUSH(arena, folders, path_directory(arena, asker ? asker->path : unit->file));
    EACH (folder, folders) {
        const char *path = path_join(arena, *folder, name);
        note_file(reader, path);
        if (is_regular_file(path) || buffer_find(reader->pass->checks->buffers, path)) {
            return path;
        }
    }
    reader->missing = name;
    return NULL;
}

/* Returns whether the statement is still to be assembled. One that names a missing file stays, for
 * a condition may skip it. */
static bool obey_inclusion(ScriptReader *reader, Statement *statement, const Source *asker) {
    const char *rest = NULL;
    const char *name = quoted(reader->arena, statement->text, &rest);
    const char *path = name ? find_included(reader, name, asker) : NULL;
    if (!path) {
        return true;
    }
    if (equal(statement->head, ".incbin")) {
        statement->text = format(reader->arena, ".incbin \"%s\"%s", path, rest);
        return true;
    }
    return script_reader_add_file(reader, path) != NULL;
}

void script_reader_add(ScriptReader *reader, const char *bytes, size_t size, LineOrigin origin) {
    Script *script = &reader->script;
    size_t first = script->statements.count;
    origin.owner = reader->owner;
    script_add_line(script, bytes, size, reader->lines.count);
    PUSH(reader->arena, reader->lines, origin);
    size_t count = script->statements.count - first;
    if (!count || !memmem(bytes, size, ".inc", strlen(".inc"))) {
        return;
    }
    Statement *added =
        arena_copy(reader->arena, &script->statements.items[first], count * sizeof *added);
    script->statements.count = first;
    for (Statement *statement = added; statement < added + count; statement++) {
        if (!is_among(statement->head, ".include .incbin") ||
            obey_inclusion(reader, statement, origin.source)) {
            PUSH(reader->arena, script->statements, *statement);
        }
    }
}

void script_reader_add_own(ScriptReader *reader, const char *line) {
    script_reader_add(reader, line, strlen(line), (LineOrigin){0});
}

void script_reader_add_definitions(ScriptReader *reader) {
    EACH (flag, reader->pass->unit->assembler_flags) {
        const char *definition = after_prefix(*flag, "-defsym=");
        if (definition) {
            script_reader_add_own(reader, definition);
        }
    }
}

const char *script_reader_add_file(ScriptReader *reader, const char *path) {
    Source *source = source_named(reader, path);
    if (!source) {
        return copy_string(reader->arena, strerror(errno));
    }
    /* A file that includes itself has a guard, and would add nothing. */
    if (strings_contain(reader->including, source->path)) {
        return NULL;
    }
    PUSH(reader->arena, reader->including, source->path);
    /* The preprocessor skips a byte-order mark, but no assembler does. */
    if (source->line_starts.items[0]) {
        script_reader_add(reader, source->bytes, source->line_starts.items[0],
                          (LineOrigin){source, source->line_starts.items[0]});
    }
    EACH (start, source->line_starts) {
        const char *line = source->bytes + *start;
        script_reader_add(reader, line, strcspn(line, "\r\n"), (LineOrigin){source, *start});
    }
    reader->including.count--;
    return NULL;
}

typedef struct {
    const char *name; /* as Clang spells it */
    Source *source;
    size_t line;
} Position;

/* Reads `# 12 "name" 1 3`. A comment of the file's own may look like one, and is then obeyed by
 * Clang too. */
static bool read_marker(ScriptReader *reader, const char *line, Position *position) {
    char *end = NULL;
    size_t number = starts_with(line, "# ") ? strtoul(line + 2, &end, 10) : 0;
    const char *flags = NULL;
    const char *name = end && end > line + 2 && starts_with(end, " \"")
                           ? quoted(reader->arena, end, &flags)
                           : NULL;
    if (!name) {
        return false;
    }
    Source *source = name[0] == '<' ? NULL : source_named(reader, name);
    if (source && strchr(flags, '3')) {
        map_put(reader->arena, &reader->system_files, source->path, source);
    }
    *position = (Position){name, source, number};
    return true;
}

/* Clang tells what it found, but a header that comes to lie earlier on its way would be taken. */
static void note_search(ScriptReader *reader, const char *beside, const char *name) {
    Arena *arena = reader->arena;
    note_file(reader, path_join(arena, beside, name));
    if (map_get(&reader->sought, name)) {
        return;
    }
    map_put(arena, &reader->sought, name, name);
    EACH (flag, reader->pass->unit->flags) {
        if (is_among(*flag, "-I/* -iquote/* -isystem/* -idirafter/*")) {
            note_file(reader, path_join(arena, strchr(*flag, '/'), name));
        }
    }
}

/* Of some searches the output shows nothing. */
static void note_hidden_searches(ScriptReader *reader) {
    StringList flags = reader->pass->unit->flags;
    bool is_hidden = getenv("CPATH") || getenv("C_INCLUDE_PATH");
    EACH (flag, flags) {
        if (flag > flags.items && is_among(flag[-1], "-include -imacros")) {
            note_search(reader, absolute(reader, "."), *flag);
        }
    }
    EACH (source, reader->sources) {
        is_hidden = is_hidden || strstr((*source)->bytes, "__has_include");
    }
    if (reader->dependencies) {
        reader->dependencies->is_incomplete |= is_hidden;
    }
}

static bool read_inclusion(ScriptReader *reader, const char *line, const Position *position) {
    const char *open = starts_with(line, "#include") && strstr(line, "/* clang -E -dI */")
                           ? strpbrk(line, "\"<")
                           : NULL;
    if (open) {
        const char *name = copy_bytes(reader->arena, open + 1, strcspn(open + 1, "\">"));
        note_search(reader, path_directory(reader->arena, absolute(reader, position->name)), name);
    }
    return open;
}

const char *script_reader_add_preprocessed(ScriptReader *reader) {
    const Pass *pass = reader->pass;
    Buffer output = {0};
    Source *main = source_named(reader, pass->unit->file);
    const char *failure = preprocess(reader->arena, pass, &output);
    if (failure) {
        return failure;
    }
    Position position = {""};
    for (const char *at = output.bytes; *at; position.line++) {
        size_t size = strcspn(at, "\n");
        const char *line = *at == '#' ? copy_bytes(reader->arena, at, size) : "";
        if (read_marker(reader, line, &position)) {
            position.line--;
        } else if (size && !read_inclusion(reader, line, &position)) {
            Source *source = position.source;
            bool is_placed = source && position.line - 1 < source->line_starts.count;
            script_reader_add(
                reader, at, size,
                is_placed ? (LineOrigin){source, source->line_starts.items[position.line - 1]}
                          : (LineOrigin){main});
        }
        at += size + (at[size] != '\0');
    }
    note_hidden_searches(reader);
    return NULL;
}

/* The preprocessor may have moved or rewritten it within its line. */
static size_t column_of(const char *line, const Statement *statement) {
    size_t size = strcspn(line, "\r\n");
    size_t head = strcspn(statement->text, " \t");
    if (statement->offset < size && strncmp(line + statement->offset, statement->text, head) == 0) {
        return statement->offset;
    }
    const char *found = memmem(line, size, statement->text, head);
    return found ? (size_t)(found - line) : strspn(line, " \t");
}

Place statement_place(const ScriptReader *reader, const Statement *statement) {
    const LineOrigin *line = statement ? &reader->lines.items[statement->line] : NULL;
    if (!line || !line->source) {
        return (Place){0};
    }
    if (line->offsets) {
        return (Place){line->source, line->offsets[statement->offset]};
    }
    size_t column = column_of(line->source->bytes + line->start, statement);
    return (Place){line->source, line->start + (unsigned)column};
}
