/* Turns a command for Clang's driver into the job, `clang -cc1`, that the driver would run. Units
 * with the same flags have the same job but for the file's name, so the driver is asked once. */
#ifndef NEONCHECK_SEMA_PARSE_RESIDENT_JOBS_H
#define NEONCHECK_SEMA_PARSE_RESIDENT_JOBS_H

#include "sema/parse/resident/command.h"
#include "support/map.h"

/* An all-zero Jobs is empty. */
typedef struct {
    Arena arena;
    Map by_key;
} Jobs;

typedef struct {
    StringList words;     /* make the driver list its jobs */
    StringList passed_on; /* the words of -Xclang, which it would not look at */
    const char *input;
    const char *key;
} JobQuery;

/* The command's last word is its input. */
JobQuery job_query(Arena *arena, const ClangCommand *command);
/* No words if the driver must be asked. */
StringList job_recall(const Jobs *jobs, Arena *arena, const JobQuery *query);
/* Takes the driver's answer. No words unless it would run one such job, and nothing else. */
StringList job_learn(Jobs *jobs, Arena *arena, const JobQuery *query, const char *listing);
/* The driver's answers depend on which folders exist. */
void jobs_forget(Jobs *jobs);

#endif
