/* Runs the program of the linked Clang, for what libclang cannot give: preprocessed text and IR. */
#ifndef NEONCHECK_SEMA_PARSE_PROGRAM_H
#define NEONCHECK_SEMA_PARSE_PROGRAM_H

#include "sema/gate/unit.h"

typedef struct {
    const Unit *unit; /* for its file and its directory */
    StringList flags;
    BufferList buffers;    /* read in place of their files */
    LIST(int) descriptors; /* that the flags name */
} ProgramCall;

typedef struct {
    Buffer output;
    const char *complaint; /* Clang's first error */
    const char *failure;   /* why it did not run to its end */
} ProgramRun;

ProgramRun program_run(Arena *arena, ProgramCall call);

struct Frontend;

/* The same for flags with -E. No process is started if `frontend` succeeds; it may be NULL. */
ProgramRun program_preprocess(Arena *arena, ProgramCall call, struct Frontend *frontend);

#endif
