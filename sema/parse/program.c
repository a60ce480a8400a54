#include "sema/parse/program.h"

#include "build_info.h"
#include "sema/libclang/frontend.h"
#include "sema/parse/memory_files.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static StringList command_of(const ProgramCall *call, MemoryFiles *files) {
    Arena *arena = files->arena;
    const char *file = call->unit->file;
    StringList words = {0};
    PUSH(arena, words, NEONCHECK_CLANG_PROGRAM);
    strings_append(arena, &words, call->flags);
    strings_append(arena, &words,
                   strings_split(arena,
                                 "--no-default-config -fno-caret-diagnostics "
                                 "-fno-crash-diagnostics",
                                 " "));
    strings_append(arena, &words, memory_files_lend(files, call->buffers));
    /* Spares the file from having to be on the disk. */
    if (!is_regular_file(file)) {
        PUSH(arena, words, "/dev/null");
        PUSH(arena, words, "-include");
    }
    PUSH(arena, words, file);
    return words;
}

/* The program takes flags from some variables, and libclang does not. */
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

/* The status as waitpid gives it, or -1 with errno set. */
static int spawn_and_wait(const ProgramCall *call, MemoryFiles *files, int output, int errors) {
    StringList words = command_of(call, files);
    PUSH(files->arena, words, NULL);
    if (files->has_failed) {
        return -1;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    EACH (descriptor, files->descriptors) {
        posix_spawn_file_actions_adddup2(&actions, *descriptor, *descriptor);
    }
    EACH (descriptor, call->descriptors) {
        posix_spawn_file_actions_adddup2(&actions, *descriptor, *descriptor);
    }
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (call->unit->directory && is_directory(call->unit->directory)) {
        posix_spawn_file_actions_addchdir_np(&actions, call->unit->directory);
    }
    pid_t child = 0;
    int cause = posix_spawn(&child, words.items[0], &actions, NULL, (char *const *)words.items,
                            (char *const *)plain_environment(files->arena).items);
    posix_spawn_file_actions_destroy(&actions);
    errno = cause;
    int status = -1;
    while (!cause && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

static const char *first_error(MemoryFiles *files, int errors) {
    Buffer text = {0};
    StringList lines =
        strings_split(files->arena, memory_file_read(files, errors, &text) ? text.bytes : "", "\n");
    EACH (line, lines) {
        const char *message = strstr(*line, "error: ");
        if (message) {
            return message + strlen("error: ");
        }
    }
    return NULL;
}

ProgramRun program_run(Arena *arena, ProgramCall call) {
    MemoryFiles files = {arena};
    int output = memory_file_open(&files);
    int errors = memory_file_open(&files);
    int status = spawn_and_wait(&call, &files, output, errors);
    ProgramRun run = {0};
    if (status < 0) {
        run.failure = format(arena, "cannot run " NEONCHECK_CLANG_PROGRAM ": %s", strerror(errno));
    } else if (status != 0) {
        run.complaint = WIFEXITED(status) ? first_error(&files, errors) : NULL;
        run.failure = run.complaint ? NULL : "Clang crashed on it, or ran out of memory";
    } else if (!memory_file_read(&files, output, &run.output)) {
        run.failure = format(arena, "cannot read Clang's output: %s", strerror(errno));
    }
    memory_files_close(&files);
    return run;
}

ProgramRun program_preprocess(Arena *arena, ProgramCall call, Frontend *frontend) {
    ProgramRun run = {0};
    bool is_done = false;
    if (frontend) {
        MemoryFiles files = {arena};
        int output = memory_file_open(&files);
        StringList words = command_of(&call, &files);
        is_done = !files.has_failed && frontend_preprocess(frontend, words, output) &&
                  memory_file_read(&files, output, &run.output);
        memory_files_close(&files);
    }
    return is_done ? run : program_run(arena, call);
}
