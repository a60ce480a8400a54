/* A clang program that stays, and runs one command after another. Starting it takes several times
 * as long as it then needs for a small file, and no C interface generates IR. */
#ifndef NEONCHECK_SEMA_PARSE_RESIDENT_RESIDENT_H
#define NEONCHECK_SEMA_PARSE_RESIDENT_RESIDENT_H

#include "sema/parse/resident/jobs.h"

/* An all-zero Resident is ready for use, and starts with its first command. */
typedef struct Resident {
    pid_t pid;
    int socket;
    Jobs jobs;
    unsigned served;     /* by this process */
    bool is_unavailable; /* as where Clang is linked statically */
} Resident;

/* Clang's exit status, or -1 if the command needs a process of its own. What it wrote is then of no
 * use. */
int resident_run(Resident *resident, Arena *arena, const ClangCommand *command);
void resident_close(Resident *resident);

#endif
