#include "sema/parse/program.h"

#include "build_info.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    StringList words;
    LIST(int) descriptors;
} ChildCommand;

/* A file in memory, which the child inherits. */
static int open_memory(ChildCommand *command) {
    int descriptor = memfd_create("neoncheck", 0);
    PUSH(command->arena, command->descriptors, descriptor);
    return descriptor;
}

static const char *path_of(Arena *arena, int descriptor) {
    return format(arena, "/proc/self/fd/%d", descriptor);
}

static void add_words(ChildCommand *command, const char *words) {
    strings_append(command->arena, &command->words, strings_split(command->arena, words, " "));
}

static bool add_buffer(ChildCommand *command, const Buffer *buffer) {
    int descriptor = open_memory(command);
    add_words(command, "-Xclang -remap-file -Xclang");
    PUSH(command->arena, command->words,
         format(command->arena, "%s;%s", buffer->path, path_of(command->arena, descriptor)));
    return write(descriptor, buffer->bytes, buffer->size) == (ssize_t)buffer->size;
}

/* The program takes flags from these, and libclang does not. */
static StringList plain_environment(Arena *arena) {
    StringList variables = {0};
    for (char **variable = environ; *variable; variable++) {
        if (!starts_with(*variable, "CCC_") && !starts_with(*variable, "CC_")) {
            PUSH(arena, variables, *variable);
        }
    }
    PUSH(arena, variables, NULL);
    return variables;
}

/* Returns the status as waitpid gives it, or -1 with errno set. */
static int run(ChildCommand *command, const ProgramCall *call, int output, int errors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    EACH (descriptor, call->descriptors) {
        posix_spawn_file_actions_adddup2(&actions, *descriptor, *descriptor);
    }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (call->unit->directory && is_directory(call->unit->directory)) {
        posix_spawn_file_actions_addchdir_np(&actions, call->unit->directory);
    }
    PUSH(command->arena, command->words, NULL);
    pid_t child = 0;
    int status = -1;
    errno = posix_spawn(&child, NEONCHECK_CLANG_PROGRAM, &actions, NULL,
                        (char *const *)command->words.items,
                        (char *const *)plain_environment(command->arena).items);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

static const char *first_error(Arena *arena, int errors) {
    Buffer text = {0};
    StringList lines = strings_split(
        arena, file_read(arena, path_of(arena, errors), &text) ? text.bytes : "", "\n");
    EACH (line, lines) {
        const char *message = strstr(*line, "error: ");
        if (message) {
            return message + strlen("error: ");
        }
    }
    return NULL;
}

ProgramRun program_run(Arena *arena, ProgramCall call) {
    ChildCommand command = {arena};
    PUSH(arena, command.words, NEONCHECK_CLANG_PROGRAM);
    strings_append(arena, &command.words, call.flags);
    add_words(&command, "--no-default-config -fno-caret-diagnostics -fno-crash-diagnostics");
    bool is_ready = true;
    EACH (buffer, call.buffers) {
        is_ready = is_ready && add_buffer(&command, buffer);
    }
    /* Spares the file from having to be on the disk. */
    add_words(&command, is_regular_file(call.unit->file) ? "" : "/dev/null -include");
    PUSH(arena, command.words, call.unit->file);
    int output = open_memory(&command);
    int errors = open_memory(&command);
    int status = is_ready && errors >= 0 ? run(&command, &call, output, errors) : -1;
    ProgramRun result = {0};
    if (status < 0) {
        result.failure =
            format(arena, "cannot run " NEONCHECK_CLANG_PROGRAM ": %s", strerror(errno));
    } else if (status != 0) {
        result.complaint = WIFEXITED(status) ? first_error(arena, errors) : NULL;
        result.failure = result.complaint ? NULL : "Clang crashed on it, or ran out of memory";
    } else if (!file_read(arena, path_of(arena, output), &result.output)) {
        result.failure = format(arena, "cannot read Clang's output: %s", strerror(errno));
    }
    EACH (descriptor, command.descriptors) {
        close(*descriptor);
    }
    return result;
}
