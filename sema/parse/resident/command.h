/* One run of the clang program, in a process of its own. */
#ifndef NEONCHECK_SEMA_PARSE_RESIDENT_COMMAND_H
#define NEONCHECK_SEMA_PARSE_RESIDENT_COMMAND_H

#include "support/list.h"

#include <sys/types.h>

/* Clang has our `descriptor` as `number`. */
typedef struct {
    int descriptor, number;
} LentFile;

typedef struct {
    StringList words;      /* the first is the program */
    const char *directory; /* NULL for our own */
    LIST(LentFile) files;
    StringList variables; /* in place of those of their names in our environment */
} ClangCommand;

/* 0 with errno set if it could not start. */
pid_t command_start(Arena *arena, const ClangCommand *command);
/* The status as waitpid gives it, or -1 with errno set. */
int command_await(pid_t child);

#endif
