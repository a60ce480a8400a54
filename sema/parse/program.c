#include "sema/parse/program.h"

#include "build_info.h"
#include "sema/parse/resident/resident.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    ClangCommand command;
    LIST(int) opened;
    bool has_failed;
} ProgramLaunch;

/* A file in memory, which Clang has under `number`, or under the same one as we if that is 0. */
static int open_memory(ProgramLaunch *launch, int number) {
    int descriptor = memfd_create("neoncheck", MFD_CLOEXEC);
    launch->has_failed |= descriptor < 0;
    PUSH(launch->arena, launch->opened, descriptor);
    PUSH(launch->arena, launch->command.files,
         (LentFile){descriptor, number ? number : descriptor});
    return descriptor;
}

static const char *path_of(Arena *arena, int descriptor) {
    return format(arena, "/proc/self/fd/%d", descriptor);
}

static void add_words(ProgramLaunch *launch, const char *words) {
    strings_append(launch->arena, &launch->command.words, strings_split(launch->arena, words, " "));
}

static void add_buffer(ProgramLaunch *launch, const Buffer *buffer) {
    int descriptor = open_memory(launch, 0);
    add_words(launch, "-Xclang -remap-file -Xclang");
    PUSH(launch->arena, launch->command.words,
         format(launch->arena, "%s;%s", buffer->path, path_of(launch->arena, descriptor)));
    launch->has_failed |= write(descriptor, buffer->bytes, buffer->size) != (ssize_t)buffer->size;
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

/* Runs it in a process of its own, unless it has a resident. */
static ProgramRun run_once(Arena *arena, const ProgramCall *call, Resident *resident) {
    const Unit *unit = call->unit;
    ProgramLaunch launch = {arena};
    ClangCommand *command = &launch.command;
    command->directory = unit->directory && is_directory(unit->directory) ? unit->directory : NULL;
    PUSH(arena, command->words, NEONCHECK_CLANG_PROGRAM);
    strings_append(arena, &command->words, call->flags);
    add_words(&launch, "--no-default-config -fno-caret-diagnostics -fno-crash-diagnostics");
    EACH (buffer, call->buffers) {
        add_buffer(&launch, buffer);
    }
    EACH (descriptor, call->descriptors) {
        PUSH(arena, command->files, (LentFile){*descriptor, *descriptor});
    }
    /* Spares the file from having to be on the disk. */
    add_words(&launch, is_regular_file(unit->file) ? "" : "/dev/null -include");
    PUSH(arena, command->words, unit->file);
    int output = open_memory(&launch, STDOUT_FILENO);
    int errors = open_memory(&launch, STDERR_FILENO);
    int status = launch.has_failed ? -1
                 : resident        ? resident_run(resident, arena, command)
                                   : command_await(command_start(arena, command));
    ProgramRun result = {0};
    if (status < 0) {
        result.failure =
            format(arena, "cannot run " NEONCHECK_CLANG_PROGRAM ": %s", strerror(errno));
    } else if (status != 0) {
        result.complaint = resident || WIFEXITED(status) ? first_error(arena, errors) : NULL;
        result.failure = result.complaint ? NULL : "Clang crashed on it, or ran out of memory";
    } else if (!file_read(arena, path_of(arena, output), &result.output)) {
        result.failure = format(arena, "cannot read Clang's output: %s", strerror(errno));
    }
    EACH (descriptor, launch.opened) {
        close(*descriptor);
    }
    return result;
}

ProgramRun program_run(Arena *arena, ProgramCall call) {
    ProgramRun run = run_once(arena, &call, call.resident);
    return run.failure && call.resident ? run_once(arena, &call, NULL) : run;
}
