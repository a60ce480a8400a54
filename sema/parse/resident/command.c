#include "sema/parse/resident/command.h"

#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static StringList environment_of(Arena *arena, const ClangCommand *command) {
    StringList variables = {0};
    for (char **variable = environ; *variable; variable++) {
        /* The program takes flags from these, and libclang does not. */
        bool is_kept = !starts_with(*variable, "CCC_") && !starts_with(*variable, "CC_");
        EACH (own, command->variables) {
            is_kept &= strncmp(*own, *variable, strcspn(*own, "=") + 1) != 0;
        }
        if (is_kept) {
            PUSH(arena, variables, *variable);
        }
    }
    strings_append(arena, &variables, command->variables);
    PUSH(arena, variables, NULL);
    return variables;
}

pid_t command_start(Arena *arena, const ClangCommand *command) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    EACH (file, command->files) {
        posix_spawn_file_actions_adddup2(&actions, file->descriptor, file->number);
    }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (command->directory) {
        posix_spawn_file_actions_addchdir_np(&actions, command->directory);
    }
    StringList words = {0};
    strings_append(arena, &words, command->words);
    PUSH(arena, words, NULL);
    pid_t child = 0;
    int cause = posix_spawn(&child, words.items[0], &actions, NULL, (char *const *)words.items,
                            (char *const *)environment_of(arena, command).items);
    posix_spawn_file_actions_destroy(&actions);
    errno = cause;
    return cause ? 0 : child;
}

int command_await(pid_t child) {
    int status = -1;
    while (child && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}
