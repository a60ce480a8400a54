#include "driver/settings/config.h"

#include "driver/settings/choices.h"
#include "driver/text/json_file.h"
#include "support/text.h"

#include <string.h>

enum { CONFIG_VERSION = 1 };

typedef struct {
    JsonFile file;
    Arena *arena;
    Settings *settings;
    const char *key; /* the one being read */
} ConfigReader;

typedef struct {
    const char *name;
    bool (*read)(ConfigReader *reader, json_t *value, void *field);
    size_t offset; /* of the field in the record that the object fills */
    bool is_required;
} ConfigKey;

static bool fail(ConfigReader *reader, const json_t *value, const char *message) {
    return json_file_fail(&reader->file, value, message);
}

static bool must_be(ConfigReader *reader, const json_t *value, const char *kind) {
    return fail(reader, value, format(reader->arena, "\"%s\" must be %s", reader->key, kind));
}

static bool read_object(ConfigReader *reader, json_t *object, const ConfigKey *keys,
                        size_t key_count, void *record) {
    StringList names = {0};
    for (const ConfigKey *key = keys; key < keys + key_count; key++) {
        PUSH(reader->arena, names, key->name);
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        if (!strings_contain(names, name)) {
            return fail(reader, value, unknown_choice(reader->arena, "key", name, names));
        }
    }
    for (const ConfigKey *key = keys; key < keys + key_count; key++) {
        value = json_object_get(object, key->name);
        reader->key = key->name;
        if (!value && key->is_required) {
            return fail(reader, object, format(reader->arena, "\"%s\" is missing", key->name));
        }
        /* true, false and null are shared values, which have no one place in the file. */
        if (json_is_boolean(value) || json_is_null(value)) {
            return fail(reader, object,
                        format(reader->arena, "\"%s\" cannot be %s", key->name,
                               json_is_null(value) ? "null; leave it out" : "true or false"));
        }
        if (value && key->read && !key->read(reader, value, (char *)record + key->offset)) {
            return false;
        }
    }
    return true;
}

static bool read_string(ConfigReader *reader, json_t *value, void *field) {
    if (json_string_length(value) == 0) {
        return must_be(reader, value, "a string that is not empty");
    }
    *(const char **)field = copy_string(reader->arena, json_string_value(value));
    return true;
}

static bool read_path(ConfigReader *reader, json_t *value, void *field) {
    const char *path = NULL;
    if (!read_string(reader, value, (void *)&path)) {
        return false;
    }
    *(const char **)field = path_canonical(reader->arena, reader->settings->root, path);
    return true;
}

static bool read_strings(ConfigReader *reader, json_t *value, void *field) {
    if (!json_is_array(value)) {
        return must_be(reader, value, "a list of strings, such as [\"a\", \"b\"]");
    }
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (value, index, item) {
        if (json_string_length(item) == 0) {
            return must_be(reader, value, "a list of strings that are not empty");
        }
        PUSH(reader->arena, *(StringList *)field,
             copy_string(reader->arena, json_string_value(item)));
    }
    return true;
}

static bool read_paths(ConfigReader *reader, json_t *value, void *field) {
    StringList *paths = field;
    const char *path = NULL;
    if (!(json_is_array(value) ? read_strings(reader, value, field)
                               : read_string(reader, value, (void *)&path))) {
        return false;
    }
    if (path) {
        PUSH(reader->arena, *paths, path);
    }
    EACH (each, *paths) {
        *each = path_canonical(reader->arena, reader->settings->root, *each);
    }
    return true;
}

static bool read_target_excludes(ConfigReader *reader, json_t *value, void *field) {
    if (!json_is_object(value)) {
        return must_be(reader, value, "an object, such as {\"armv7-a\": [\"src/aarch64\"]}");
    }
    const char *target = NULL;
    json_t *list = NULL;
    json_object_foreach (value, target, list) {
        StringList patterns = {0};
        reader->key = copy_string(reader->arena, target);
        if (!read_strings(reader, list, &patterns)) {
            return false;
        }
        EACH (pattern, patterns) {
            PUSH(reader->arena, *(TargetExcludeList *)field,
                 (TargetExclude){reader->key, *pattern});
        }
    }
    return true;
}

static bool read_features(ConfigReader *reader, json_t *value, void *field) {
    StringList names = {0};
    if (!read_strings(reader, value, &names)) {
        return false;
    }
    EACH (name, names) {
        const char *error = NULL;
        if (!choose_feature(reader->arena, *name, field, &error)) {
            return fail(reader, json_array_get(value, (size_t)(name - names.items)), error);
        }
    }
    return true;
}

static bool read_compilers(ConfigReader *reader, json_t *value, void *field) {
    StringList *names = field;
    if (!read_strings(reader, value, field)) {
        return false;
    }
    EACH (name, *names) {
        const char *error = NULL;
        if (!choose_compiler(reader->arena, *name, &(Checks){0}, &error)) {
            return fail(reader, json_array_get(value, (size_t)(name - names->items)), error);
        }
    }
    return true;
}

static bool read_fail_on(ConfigReader *reader, json_t *value, void *field) {
    const char *word = NULL;
    const char *error = NULL;
    return read_string(reader, value, (void *)&word) &&
           (choose_fail_on(reader->arena, word, field, &error) || fail(reader, value, error));
}

static bool read_rules(ConfigReader *reader, json_t *value, void *field) {
    Settings *settings = field;
    if (!json_is_object(value)) {
        return must_be(reader, value, "an object, such as {\"feature-macro\": \"off\"}");
    }
    const char *name = NULL;
    json_t *severity = NULL;
    json_object_foreach (value, name, severity) {
        RuleLevel entry = {0};
        const char *error = NULL;
        if (!json_is_string(severity)) {
            reader->key = name;
            return must_be(reader, value, "\"error\", \"warning\" or \"off\"");
        }
        if (!choose_rule(reader->arena, name, &entry.rule, &error) ||
            !choose_severity(reader->arena, json_string_value(severity), &entry.level, &error)) {
            return fail(reader, severity, error);
        }
        PUSH(reader->arena, settings->rule_levels, entry);
    }
    return true;
}

static bool read_allowance(ConfigReader *reader, json_t *object, Policy *policy) {
    static const ConfigKey keys[] = {
        {"paths", read_strings, offsetof(Allowance, paths)},
        {"functions", read_strings, offsetof(Allowance, functions)},
        {"compiled-with", read_strings, offsetof(Allowance, compiled_with)},
        {"features", read_features, offsetof(Allowance, features), .is_required = true},
        {"reason", read_string, offsetof(Allowance, reason), .is_required = true},
    };
    Allowance allowance = {0};
    if (!read_object(reader, object, keys, COUNT_OF(keys), &allowance)) {
        return false;
    }
    if (allowance.paths.count == 0 && allowance.functions.count == 0) {
        return fail(reader, object, "an allowance needs \"paths\", \"functions\" or both");
    }
    allowance.span = json_file_span(
        &reader->file, json_object_get(object, allowance.paths.count ? "paths" : "functions"));
    PUSH(reader->arena, policy->allowances, allowance);
    return true;
}

static bool read_allowances(ConfigReader *reader, json_t *value, void *field) {
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (value, index, item) {
        if (!json_is_object(item)) {
            break;
        }
        if (!read_allowance(reader, item, field)) {
            return false;
        }
    }
    return (json_is_array(value) && index == json_array_size(value)) ||
           fail(reader, value, "\"allowances\" must be a list of objects");
}

static bool read_guard_functions(ConfigReader *reader, json_t *value, void *field) {
    if (!json_is_object(value)) {
        return must_be(reader, value, "an object, such as {\"cpu_has_bf16\": [\"bf16\"]}");
    }
    const char *pattern = NULL;
    json_t *features = NULL;
    json_object_foreach (value, pattern, features) {
        GuardFunction guard = {.pattern = copy_string(reader->arena, pattern)};
        reader->key = guard.pattern;
        if (!read_features(reader, features, &guard.features)) {
            return false;
        }
        PUSH(reader->arena, *(GuardFunctionList *)field, guard);
    }
    return true;
}

static const ConfigKey top_keys[] = {
    {"$schema"},
    {"version"},
    {"build-directory", read_paths, offsetof(Settings, inputs.build_directories)},
    {"flags", read_strings, offsetof(Settings, inputs.default_flags)},
    {"exclude", read_strings, offsetof(Settings, inputs.excludes)},
    {"exclude-for", read_target_excludes, offsetof(Settings, inputs.target_excludes)},
    {"for", read_strings, offsetof(Settings, inputs.targets)},
    {"compilers", read_compilers, offsetof(Settings, compilers)},
    {"baseline", read_string, offsetof(Settings, policy.baseline)},
    {"deny", read_features, offsetof(Settings, policy.denied)},
    {"allowances", read_allowances, offsetof(Settings, policy)},
    {"guard-functions", read_guard_functions, offsetof(Settings, checks.guard_functions)},
    {"rules", read_rules},
    {"fail-on", read_fail_on, offsetof(Settings, fail_on)},
    {"known-findings", read_path, offsetof(Settings, known_findings)},
};

bool config_parse(Arena *arena, Buffer file, Settings *settings, const char **error) {
    ConfigReader reader = {.arena = arena, .settings = settings};
    bool is_read = json_file_open(&reader.file, arena, file, CONFIG_VERSION) &&
                   read_object(&reader, reader.file.root, top_keys, COUNT_OF(top_keys), settings);
    *error = reader.file.error;
    json_file_close(&reader.file);
    return is_read;
}

const char *config_find(Arena *arena, const char *folder) {
    const char *holder = folder_holding(arena, folder, CONFIG_NAME);
    return holder ? path_join(arena, holder, CONFIG_NAME) : NULL;
}
