/* Chooses the command, loads its settings and makes sure that its output arrived. */
#include "build_info.h"
#include "driver/commands/commands.h"
#include "driver/engine/isolation.h"
#include "driver/lsp/server.h"
#include "driver/reports/formats.h"
#include "driver/settings/choices.h"
#include "driver/settings/options.h"
#include "driver/text/ci_commands.h"
#include "driver/text/output.h"
#include "support/words.h"

#include <clang-c/Index.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    ExitStatus (*run)(Arena *arena, const Settings *settings);
    const char *operands, *summary;
    const char *formats; /* a list of words */
    bool reads_config;
} Command;

#define INPUTS "[FILE|DIR...] [-p BUILD_DIR] [-- COMPILER_FLAGS]"

/* The first is the default. */
static const Command commands[] = {
    {"check", command_check, INPUTS, "Report the faults in NEON code. This is the default command.",
     report_format_names, .reads_config = true},
    {"features", command_features, INPUTS,
     "List the features that the code needs, and the CPUs that can run it.",
     "text markdown json html", .reads_config = true},
    {"init", command_init, INPUTS, "Write a .neoncheck.json that describes the project as it is.",
     "text", .reads_config = true},
    {"explain", command_explain, "INTRINSIC|BUILTIN|RULE|FEATURE|CPU...",
     "Describe each, or list the names that match a pattern such as 'vdot*'.", "text json"},
    {"registry", command_registry, "", "List Clang's builtin records, or those of --records.",
     "text json"},
    {"lsp", command_lsp, "[-p BUILD_DIR] [-- COMPILER_FLAGS]",
     "Serve an editor over standard input and output.", "text"},
};

static void print_help(Arena *arena) {
    puts("neoncheck checks Arm NEON code on any host, with no cross toolchain.\n\nUsage:");
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++) {
        printf("  neoncheck %s [OPTIONS]%s%s\n      %s\n", command->name,
               *command->operands ? " " : "", command->operands, command->summary);
        StringList formats = strings_split(arena, command->formats, " ");
        if (formats.count > 1) {
            printf("      Formats: %s\n", strings_join(arena, formats, ", "));
        }
    }
    options_print_help();
    puts("\nTARGETS, NAMES and FEATURES are separated by commas, and those options can be\n"
         "repeated. With no target given, it is aarch64-linux-gnu, armv8-a.\n"
         "\nExamples:\n"
         "  neoncheck blur.c -- -march=armv8.2-a+fp16\n"
         "  neoncheck -p build --baseline=cortex-a53\n"
         "  neoncheck src --for=armv7-a,armv8-a --compilers=gcc-12,msvc\n"
         "\nExit status: 0 nothing found, 1 findings, 2 bad usage or unchecked input.");
}

static const char *libclang_version(Arena *arena) {
    CXString version = clang_getClangVersion();
    const char *copy = copy_string(arena, clang_getCString(version));
    clang_disposeString(version);
    return copy;
}

static bool check_libclang(Arena *arena, const char **error) {
    const char *version = libclang_version(arena);
    const char *number = strstr(version, "version ");
    if (number && strtol(number + strlen("version "), NULL, 10) == NEONCHECK_CLANG_MAJOR) {
        return true;
    }
    *error = format(arena,
                    "this neoncheck was built for libclang %d, but loaded '%s'; install "
                    "libclang %d, or rebuild with -DNEONCHECK_CLANG set to the version you have",
                    NEONCHECK_CLANG_MAJOR, version, NEONCHECK_CLANG_MAJOR);
    return false;
}

/* Takes the command's name off the front of the operands, if it is there. */
static const Command *take_command(Arena *arena, StringList *operands, const char **error) {
    if (operands->count == 0) {
        return commands;
    }
    const char *word = operands->items[0];
    StringList names = {0};
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++) {
        if (equal(word, command->name)) {
            *operands = (StringList){operands->items + 1, operands->count - 1, 0};
            return command;
        }
        PUSH(arena, names, command->name);
    }
    if (!strpbrk(word, "./") && access(word, F_OK) != 0 && nearest_choice(word, names)) {
        *error = unknown_choice(arena, "command", word, names);
        return NULL;
    }
    return commands;
}

static bool check_usage(Arena *arena, const Command *command, const CommandLine *line,
                        const char **error) {
    EACH (given, line->restricted) {
        if (!equal(given->command, command->name)) {
            *error = format(arena, "--%s is an option of %s, not of %s", given->option,
                            given->command, command->name);
            return false;
        }
    }
    if (!*command->operands && line->given.inputs.paths.count > 0) {
        *error = format(arena, "%s takes only options, not '%s'", command->name,
                        line->given.inputs.paths.items[0]);
        return false;
    }
    return !line->given.format ||
           choose(arena, "format", line->given.format, command->formats, NULL, error);
}

/* What programs read, from JSON to a patch, is made inert by its writer and in its own way. */
static ExitStatus run_command(Arena *arena, const Command *command, const Settings *settings) {
    if (!is_among(settings->format, "text markdown") || settings->prints_diff ||
        command->run == command_lsp) {
        return command->run(arena, settings);
    }
    inert_output_begin();
    ExitStatus status = command->run(arena, settings);
    inert_output_end();
    return status;
}

static ExitStatus run(Arena *arena, CommandLine *line) {
    if (line->wants_help) {
        print_help(arena);
        return EXIT_CLEAN;
    }
    if (line->wants_version) {
        printf("neoncheck %s\nlibclang %d (%s)\n", NEONCHECK_VERSION, NEONCHECK_CLANG_MAJOR,
               libclang_version(arena));
        return EXIT_CLEAN;
    }
    const char *error = NULL;
    const Command *command = take_command(arena, &line->given.inputs.paths, &error);
    Settings settings;
    if (!command || !check_usage(arena, command, line, &error) || !check_libclang(arena, &error) ||
        !settings_load(arena, &line->given, command->reads_config ? "." : NULL, &settings,
                       &error)) {
        print_failure("%s", error);
        return EXIT_TROUBLE;
    }
    return run_command(arena, command, &settings);
}

static bool flush_output(void) {
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return true;
    }
    print_failure("cannot write to standard output%s%s", errno ? ": " : "",
                  errno ? strerror(errno) : "");
    return false;
}

int main(int count, char **arguments) {
    /* A closed pipe or a file size limit is then a failed write, and gives status 2. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    Arena arena = {0};
    CommandLine line;
    const char *error = NULL;
    ExitStatus status = EXIT_TROUBLE;
    if (options_parse(&arena, count, arguments, &line, &error)) {
        status = run(&arena, &line);
    } else {
        print_failure("%s", error);
    }
    arena_close(&arena);
    isolation_exit((int)(flush_output() ? status : EXIT_TROUBLE));
}
