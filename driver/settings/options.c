#include "driver/settings/options.h"

#include "driver/settings/choices.h"
#include "support/text.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND = 1, FIRST_LONG_OPTION = 256, LARGEST_COUNT = 1000000, HELP_COLUMN = 32 };

typedef struct {
    Arena *arena;
    const char *name, *value;
    void *field;
    const char **error;
} OptionUse;

typedef struct {
    const char *name;
    const char *value; /* what --help calls it, or NULL if the option takes none */
    bool (*apply)(OptionUse use);
    size_t offset; /* of its field in a CommandLine */
    const char *help;
    char letter;
    const char *command; /* the only one that takes it, or NULL */
    const char *heading; /* of the group that starts here */
} Option;

static bool turn_on(OptionUse use) {
    *(bool *)use.field = true;
    return true;
}

static bool turn_off(OptionUse use) {
    *(bool *)use.field = false;
    return true;
}

static bool set_string(OptionUse use) {
    *(const char **)use.field = use.value;
    return true;
}

static bool set_path(OptionUse use) {
    *(const char **)use.field = path_canonical(use.arena, ".", use.value);
    return true;
}

static bool add_string(OptionUse use) {
    strings_add_once(use.arena, use.field, use.value);
    return true;
}

static bool add_target_exclude(OptionUse use) {
    size_t size = strcspn(use.value, "=");
    if (size == 0 || !use.value[size] || !use.value[size + 1]) {
        *use.error =
            format(use.arena, "--%s takes TARGET=PATTERN, as in armv7-a=src/aarch64, not '%s'",
                   use.name, use.value);
        return false;
    }
    PUSH(use.arena, *(TargetExcludeList *)use.field,
         (TargetExclude){copy_bytes(use.arena, use.value, size), use.value + size + 1});
    return true;
}

static bool add_words(OptionUse use) {
    StringList words = strings_split(use.arena, use.value, ", ");
    EACH (word, words) {
        strings_add_once(use.arena, use.field, *word);
    }
    return true;
}

static bool add_features(OptionUse use) {
    StringList words = strings_split(use.arena, use.value, ", ");
    EACH (word, words) {
        if (!choose_feature(use.arena, *word, use.field, use.error)) {
            return false;
        }
    }
    return true;
}

static bool set_count(OptionUse use) {
    char *end = NULL;
    long count = strtol(use.value, &end, 10);
    if (*end || count < 1 || count > LARGEST_COUNT) {
        *use.error = format(use.arena, "--%s takes a whole number from 1 to %d, not '%s'", use.name,
                            LARGEST_COUNT, use.value);
        return false;
    }
    *(unsigned *)use.field = (unsigned)count;
    return true;
}

static bool set_process(OptionUse use) {
    char *end = NULL;
    long number = strtol(use.value, &end, 10);
    if (*end || number < 0 || number > INT_MAX) {
        *use.error =
            format(use.arena, "--%s takes a process's number, not '%s'", use.name, use.value);
        return false;
    }
    *(unsigned *)use.field = (unsigned)number;
    return true;
}

static bool ignore(OptionUse use) {
    (void)use;
    return true;
}

static bool set_fail_on(OptionUse use) {
    return choose_fail_on(use.arena, use.value, use.field, use.error);
}

static bool set_color(OptionUse use) {
    size_t index = 0;
    bool is_known =
        choose(use.arena, "--color value", use.value, "auto, always, never", &index, use.error);
    *(ColorChoice *)use.field = (ColorChoice)index;
    return is_known;
}

#define SETTING(field) offsetof(CommandLine, given.field)

static const Option options[] = {
    {"build-directory", "DIR", add_string, SETTING(inputs.build_directories),
     "read DIR/compile_commands.json (repeatable)", .letter = 'p', .heading = "Inputs"},
    {"config", "FILE", set_string, SETTING(config_path),
     "use FILE, not the nearest .neoncheck.json"},
    {"exclude", "PATTERN", add_string, SETTING(inputs.excludes),
     "leave out matching files (repeatable)"},
    {"exclude-for", "TARGET=PATTERN", add_target_exclude, SETTING(inputs.target_excludes),
     "the same, on one target or architecture"},
    {"stdin-name", "NAME", set_string, SETTING(inputs.stdin_name),
     "the file name of standard input, given as -"},
    {"unlisted", NULL, turn_on, SETTING(inputs.takes_unlisted),
     "add the Arm files that an x86 database omits"},
    {"system-headers", NULL, turn_on, SETTING(checks.in_system_headers),
     "check the code in system headers too"},
    {"host-headers", NULL, turn_on, SETTING(inputs.ignores_cross_headers),
     "use the host's C library, not cross headers"},
    {"records", "FILE", add_string, SETTING(record_files),
     "use another Clang's builtin records (repeatable)"},

    {"for", "TARGETS", add_words, SETTING(inputs.targets),
     "check for these architectures, CPUs or devices", .heading = "Targets and policy"},
    {"compilers", "NAMES", add_words, SETTING(compilers),
     "also judge the code as gcc-N, gcc or msvc would"},
    {"baseline", "TARGET", set_string, SETTING(policy.baseline),
     "the oldest CPU that the code must run on"},
    {"deny", "FEATURES", add_features, SETTING(policy.denied), "report any use of these features"},

    {"format", "FORMAT", set_string, SETTING(format),
     "one of the command's formats; text by default", .heading = "Report"},
    {"color", "WHEN", set_color, SETTING(color), "auto, always or never"},
    {"fail-on", "LEVEL", set_fail_on, SETTING(fail_on),
     "exit with 1 on: warning (default), error, never"},
    {"known-findings", "FILE", set_path, SETTING(known_findings),
     "report only findings that FILE does not hold"},
    {"write-known-findings", "FILE", set_path, SETTING(write_known_findings),
     "record the present findings in FILE", .command = "check"},
    {"list-uncompiled", NULL, turn_on, SETTING(lists_uncompiled),
     "list NEON code that #if skipped on every target", .command = "check"},

    {"fix", NULL, turn_on, SETTING(applies_fixes), "apply the fixes that keep behaviour",
     .command = "check", .heading = "Fixes"},
    {"diff", NULL, turn_on, SETTING(prints_diff), "print them as a patch and change nothing",
     .command = "check"},
    {"unsafe-fixes", NULL, turn_on, SETTING(allows_unsafe_fixes),
     "with --fix or --diff, take the other fixes too", .command = "check"},

    {"stdio", NULL, ignore, 0, "talk over standard input and output, as always", .command = "lsp",
     .heading = "Language server"},
    {"clientProcessId", "PID", set_process, SETTING(client_process),
     "leave when the editor's process has ended", .command = "lsp"},

    {"jobs", "N", set_count, SETTING(jobs), "check N files at once; all cores by default",
     .letter = 'j', .heading = "Running"},
    {"time-limit", "SECONDS", set_count, SETTING(time_limit),
     "give up on a file after this long; default 120"},
    {"memory-limit", "MIB", set_count, SETTING(memory_limit),
     "give up on a file that takes more; default 4096"},
    {"no-cache", NULL, turn_off, SETTING(uses_cache), "neither read nor write cached results"},
    {"no-shortcuts", NULL, turn_on, SETTING(checks.takes_no_shortcuts),
     "parse each file alone and whole, with no cache"},
    {"help", NULL, turn_on, offsetof(CommandLine, wants_help), "print this help", .letter = 'h'},
    {"version", NULL, turn_on, offsetof(CommandLine, wants_version),
     "print the versions of neoncheck and its Clang"},
};

void options_print_help(void) {
    for (const Option *option = options; option < options + COUNT_OF(options); option++) {
        if (option->heading) {
            printf("\n%s:\n", option->heading);
        }
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
        width += printf("--%s", option->name);
        width += option->value ? printf("=%s", option->value) : 0;
        printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
}

/* getopt_long would take any abbreviation, and each new option would then break someone's. */
static const Option *option_spelt(const char *word) {
    for (const Option *option = options; option < options + COUNT_OF(options); option++) {
        const char *rest = starts_with(word, "--") ? after_prefix(word + 2, option->name) : NULL;
        if ((rest && (*rest == '\0' || *rest == '=')) || (word[1] == option->letter)) {
            return option;
        }
    }
    return NULL;
}

static bool is_compiler_flag(const char *word) {
    return strchr("mIDUWOfixs", word[1]) || starts_with(word, "--target") ||
           starts_with(word, "-target") || starts_with(word, "--sysroot") ||
           starts_with(word, "--std");
}

static const char *unknown_option(Arena *arena, const char *word) {
    StringList names = {0};
    for (const Option *option = options; option < options + COUNT_OF(options); option++) {
        PUSH(arena, names, option->name);
    }
    const char *typed = copy_bytes(arena, word, strcspn(word, "="));
    const char *nearest = nearest_choice(typed + strspn(typed, "-"), names);
    if (nearest) {
        return format(arena, "unknown option '%s'; did you mean '--%s'?", typed, nearest);
    }
    if (is_compiler_flag(word)) {
        return format(arena, "unknown option '%s'; compiler flags go last: neoncheck FILE -- %s",
                      typed, word);
    }
    return format(arena, "unknown option '%s'; see neoncheck --help", typed);
}

/* `code` is what getopt_long made of the word. */
static bool apply_word(Arena *arena, const char *word, int code, CommandLine *line,
                       const char **error) {
    if (code == OPERAND) {
        PUSH(arena, line->given.inputs.paths, word);
        return true;
    }
    const Option *option = option_spelt(word);
    if (!option || (!option->value && word[1] != '-' && word[2])) {
        *error = unknown_option(arena, word);
        return false;
    }
    if (code == '?') {
        *error = format(arena, "--%s takes no value", option->name);
        return false;
    }
    if (option->value && (code == ':' || !*optarg || starts_with(optarg, "--"))) {
        *error =
            format(arena, "--%s needs a value: --%s=%s", option->name, option->name, option->value);
        return false;
    }
    if (option->command) {
        PUSH(arena, line->restricted, (Restricted){option->name, option->command});
    }
    /* Clang's tools take -p=DIR. */
    const char *value = option->value && word[1] != '-' && word[2] == '=' ? optarg + 1 : optarg;
    return option->apply(
        (OptionUse){arena, option->name, value, (char *)line + option->offset, error});
}

bool options_parse(Arena *arena, int count, char **arguments, CommandLine *line,
                   const char **error) {
    *line = (CommandLine){.given.uses_cache = true};
    struct option long_options[COUNT_OF(options) + 1] = {0};
    Text letters = {.arena = arena};
    text_add(&letters, "-:");
    for (size_t index = 0; index < COUNT_OF(options); index++) {
        const Option *option = &options[index];
        long_options[index] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_LONG_OPTION + (int)index};
        if (option->letter) {
            text_printf(&letters, "%c%s", option->letter, option->value ? ":" : "");
        }
    }
    for (;;) {
        int position = optind;
        int code = getopt_long(count, arguments, text_string(&letters), long_options, NULL);
        if (code == -1) {
            break;
        }
        if (!apply_word(arena, arguments[position], code, line, error)) {
            return false;
        }
    }
    line->given.inputs.has_flags = equal(arguments[optind - 1], "--");
    for (int index = optind; index < count; index++) {
        PUSH(arena, line->given.inputs.flags, arguments[index]);
    }
    return true;
}
