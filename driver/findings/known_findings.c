#include "driver/findings/known_findings.h"

#include "driver/text/json_file.h"
#include "driver/text/output.h"
#include "sema/rules/rule.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KNOWN_VERSION = 1, LONGEST_CODE = 200 };

enum {
    FILE_FIELD,
    RULE_FIELD,
    FUNCTION_FIELD,
    INTRINSIC_FIELD,
    FEATURES_FIELD,
    CODE_FIELD,
    CAUSE_FIELD,
    FIELDS
};

static const char *const field_names[FIELDS] = {"file",     "rule", "function", "intrinsic",
                                                "features", "code", "cause"};

typedef struct {
    const char *fields[FIELDS]; /* valid UTF-8; empty if absent */
    const char *identity;
    size_t count;
    bool has_occurred; /* of a cause, which hides any number of findings */
} KnownFinding;

typedef struct {
    Arena *arena;
    const char *folder;
    LIST(KnownFinding *) entries;
    Map by_identity;
} Ledger;

/* The start of the line, with each run of white space as one blank. */
static const char *code_of(Arena *arena, TextSlice line) {
    Text code = {.arena = arena};
    size_t kept = 0;
    bool follows_space = false;
    for (const char *at = line.bytes; at < line.bytes + line.size && kept < LONGEST_CODE; at++) {
        bool is_space = *at == '\0' || isspace((unsigned char)*at);
        if (!is_space) {
            text_add(&code, follows_space && kept > 0 ? " " : "");
            text_add_bytes(&code, at, 1);
            kept++;
        }
        follows_space = is_space;
    }
    return text_string(&code);
}

/* A cause is the same wherever it shows. */
static const char *identity_of(Arena *arena, const KnownFinding *entry) {
    if (*entry->fields[CAUSE_FIELD]) {
        return format(arena, "\n%s\n%s", entry->fields[RULE_FIELD], entry->fields[CAUSE_FIELD]);
    }
    Text identity = {.arena = arena};
    for (size_t field = 0; field < CODE_FIELD; field++) {
        text_printf(&identity, "%s\n", entry->fields[field]);
    }
    for (const char *at = entry->fields[CODE_FIELD]; *at; at++) {
        text_add_bytes(&identity, at, *at != ' ');
    }
    return text_string(&identity);
}

static KnownFinding entry_of(Arena *arena, const char *folder, Sources *sources,
                             const Finding *finding) {
    /* A finding about a file's flags has nothing to do with the line that it is put on. */
    bool is_about_code = finding->rule != &rule_flags_above_baseline;
    TextSlice line = source_line(sources_get(sources, finding->span.file), finding->span.line);
    KnownFinding entry = {
        .fields = {[FILE_FIELD] = path_relative(arena, folder, finding->span.file),
                   [RULE_FIELD] = finding->rule->name,
                   [FUNCTION_FIELD] = finding->function,
                   [INTRINSIC_FIELD] = finding->intrinsic,
                   [FEATURES_FIELD] =
                       strings_join(arena, finding_feature_names(arena, finding), ","),
                   [CODE_FIELD] = is_about_code ? code_of(arena, line) : NULL},
        .count = 1};
    if (finding->cause) {
        entry = (KnownFinding){.fields = {[FILE_FIELD] = entry.fields[FILE_FIELD],
                                          [RULE_FIELD] = finding->rule->name,
                                          [CAUSE_FIELD] = finding->cause},
                               .count = 1};
    }
    for (size_t field = 0; field < FIELDS; field++) {
        entry.fields[field] = entry.fields[field] ? valid_utf8(arena, entry.fields[field]) : "";
    }
    return entry;
}

const char *finding_identity(Arena *arena, const char *folder, Sources *sources,
                             const Finding *finding) {
    KnownFinding entry = entry_of(arena, folder, sources, finding);
    return identity_of(arena, &entry);
}

static void ledger_add(Ledger *ledger, KnownFinding entry) {
    entry.identity = identity_of(ledger->arena, &entry);
    KnownFinding *earlier = map_get(&ledger->by_identity, entry.identity);
    if (earlier) {
        earlier->count += entry.count;
        return;
    }
    PUSH(ledger->arena, ledger->entries, arena_copy(ledger->arena, &entry, sizeof entry));
    map_put(ledger->arena, &ledger->by_identity, entry.identity, LAST(ledger->entries));
}

static bool read_entry(Ledger *ledger, const json_t *object) {
    const json_t *count = json_object_get(object, "count");
    KnownFinding entry = {.count = count ? (size_t)json_integer_value(count) : 1};
    for (size_t field = 0; field < FIELDS; field++) {
        const json_t *value = json_object_get(object, field_names[field]);
        if (value ? !json_is_string(value) : field <= RULE_FIELD) {
            return false;
        }
        entry.fields[field] = value ? copy_string(ledger->arena, json_string_value(value)) : "";
    }
    ledger_add(ledger, entry);
    return !count || json_integer_value(count) > 0;
}

static bool read_entries(Ledger *ledger, JsonFile *file) {
    const json_t *findings = json_object_get(file->root, "findings");
    if (!json_is_array(findings) || !json_object_get(file->root, "version")) {
        return json_file_fail(file, file->root,
                              "not a known-findings file: it needs \"version\" and \"findings\"");
    }
    size_t index = 0;
    json_t *object = NULL;
    json_array_foreach (findings, index, object) {
        if (!read_entry(ledger, object)) {
            return json_file_fail(file, object,
                                  "a known finding needs the strings \"file\" and \"rule\", and "
                                  "its \"count\" must be above 0");
        }
    }
    return true;
}

static bool ledger_read(Arena *arena, const char *path, Ledger *ledger, const char **error) {
    *ledger = (Ledger){.arena = arena, .folder = path_directory(arena, path)};
    Buffer text;
    if (!file_read(arena, path, &text)) {
        int cause = errno;
        *error = format(arena, "cannot read %s: %s%s", display_path(arena, path), strerror(cause),
                        cause == ENOENT ? "; --write-known-findings creates it" : "");
        return false;
    }
    JsonFile file;
    bool is_read = json_file_open(&file, arena, text, KNOWN_VERSION) && read_entries(ledger, &file);
    *error = file.error;
    json_file_close(&file);
    return is_read;
}

/* Whether the run would have found the entry's finding, were it still there. */
static bool is_settled(const Ledger *ledger, const Coverage *coverage, const KnownFinding *entry) {
    const char *path = path_canonical(ledger->arena, ledger->folder, entry->fields[FILE_FIELD]);
    const CoveredFile *covered = map_get(&coverage->by_path, path);
    return covered ? !covered->is_in_doubt : access(path, F_OK) != 0;
}

static KnownFinding *entry_for(const Ledger *ledger, Sources *sources, const Finding *finding) {
    Arena scratch = {0};
    KnownFinding *entry =
        map_get(&ledger->by_identity, finding_identity(&scratch, ledger->folder, sources, finding));
    arena_close(&scratch);
    return entry;
}

/* Counts what it uses up. A finding with a cause may also be known by its own place. */
static bool is_known(const Ledger *ledger, Sources *sources, Finding finding, size_t *known) {
    KnownFinding *cause = finding.cause ? entry_for(ledger, sources, &finding) : NULL;
    if (cause) {
        *known += !cause->has_occurred;
        cause->has_occurred = true;
        return true;
    }
    finding.cause = NULL;
    KnownFinding *entry = entry_for(ledger, sources, &finding);
    if (!entry || entry->count == 0 || finding.rule == &rule_compile_error) {
        return false;
    }
    entry->count--;
    ++*known;
    return true;
}

bool known_findings_apply(Arena *arena, const char *path, Sources *sources, Verdict *verdict,
                          const char **error) {
    Ledger ledger;
    if (!ledger_read(arena, path, &ledger, error)) {
        return false;
    }
    size_t kept = 0;
    EACH (finding, verdict->findings) {
        if (!is_known(&ledger, sources, *finding, &verdict->known)) {
            verdict->findings.items[kept++] = *finding;
        }
    }
    verdict->findings.count = kept;
    EACH (entry, ledger.entries) {
        if ((*entry)->count > 0 && !(*entry)->has_occurred &&
            is_settled(&ledger, &verdict->coverage, *entry)) {
            verdict->mended += (*entry)->count;
        }
    }
    return true;
}

static int compare_entries(const void *left, const void *right) {
    return strcmp((*(KnownFinding *const *)left)->identity,
                  (*(KnownFinding *const *)right)->identity);
}

/* One entry a line, so that the file merges well. */
static Text ledger_text(Ledger *ledger) {
    SORT(ledger->entries, compare_entries);
    Text text = {.arena = ledger->arena};
    text_printf(&text, "{\n  \"version\": %d,\n  \"findings\": [", KNOWN_VERSION);
    EACH (entry, ledger->entries) {
        json_t *object = json_object();
        for (size_t field = 0; field < FIELDS; field++) {
            if (*(*entry)->fields[field]) {
                json_object_set_new(object, field_names[field], json_text((*entry)->fields[field]));
            }
        }
        json_object_set_new(object, "count", json_integer((json_int_t)(*entry)->count));
        char *line = json_dumps(object, 0);
        text_printf(&text, "%s\n    %s", entry == ledger->entries.items ? "" : ",", line);
        free(line);
        json_decref(object);
    }
    text_add(&text, "\n  ]\n}\n");
    return text;
}

bool known_findings_write(Arena *arena, const char *path, Sources *sources, const Verdict *verdict,
                          bool keeps_all, const char **error) {
    Ledger ledger = {.arena = arena, .folder = path_directory(arena, path)};
    Ledger old = {0};
    if (access(path, F_OK) == 0 && !ledger_read(arena, path, &old, error)) {
        *error = format(arena, "%s; the file was left as it is", *error);
        return false;
    }
    EACH (finding, verdict->findings) {
        ledger_add(&ledger, entry_of(arena, ledger.folder, sources, finding));
    }
    EACH (entry, old.entries) {
        if (!map_get(&ledger.by_identity, (*entry)->identity) &&
            (keeps_all || !is_settled(&old, &verdict->coverage, *entry))) {
            ledger_add(&ledger, **entry);
        }
    }
    Text text = ledger_text(&ledger);
    if (!file_replace(path, text.bytes, text.size)) {
        const char *cause = strerror(errno);
        *error = format(arena, "cannot write %s: %s", display_path(arena, path), cause);
        return false;
    }
    return true;
}
