/* A forked process that checks one unit at a time, as its parent sees it. */
#ifndef NEONCHECK_DRIVER_ENGINE_WORKER_H
#define NEONCHECK_DRIVER_ENGINE_WORKER_H

#include "driver/settings/settings.h"

#include <sys/types.h>

/* Without a pid, it is not running. */
typedef struct {
    pid_t pid;
    int socket;
    int log;          /* where its own output goes */
    bool has_crashed; /* by its own fault; known once it is reaped */
} Worker;

#define REQUEST_FIELDS(FIELD)                                                                      \
    FIELD(ONE, uint64_t, run) /* within one, a worker looks at each file on disk only once */      \
    FIELD(ONE, Unit, unit)                                                                         \
    FIELD(ONE, BufferList, buffers)                                                                \
    FIELD(ONE, bool, bypasses_cache)                                                               \
    FIELD(ONE, bool, leaves_summaries) /* in the cache, if they are there */                       \
    FIELD(ONE, StringList, next_files) /* see Outlook */                                           \
    FIELD(ONE, bool, takes_no_shortcuts)
STORED_STRUCT(Request, REQUEST_FIELDS)

/* What a forked process does, with its end of the socket. */
typedef void (*Service)(const void *context, int socket);

/* Both fail if the other end has gone. The reader's values go into `arena`. */
bool message_send(int socket, Buffer message);
bool message_receive(int socket, Arena *arena, Arena *scratch, Codec *reader);

/* For these two, the cause of a failure is in errno. The second serves units. */
bool worker_fork(Worker *worker, Service serve, const void *context);
bool worker_start(Worker *worker, const Settings *settings);
/* These two fail if the worker has died. */
bool worker_send(Worker *worker, Request request);
bool worker_receive(Worker *worker, Arena *arena, StringPool *pool, Result *result);
/* The resident bytes of the worker, or of a program that it runs if that has more. */
size_t worker_memory(const Worker *worker);

/* Tells an idle worker to leave. */
void worker_dismiss(Worker *worker);
void worker_kill(Worker *worker);
/* Waits for its end, and words that as a unit's failure. */
const char *worker_reap(Worker *worker, Arena *arena);

#endif
