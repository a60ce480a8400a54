/* Work on the whole project, done in a worker under the limits and kept in the cache. */
#ifndef NEONCHECK_DRIVER_ENGINE_TASK_H
#define NEONCHECK_DRIVER_ENGINE_TASK_H

#include "driver/settings/settings.h"

typedef struct {
    void (*answer)(Arena *arena, const void *context, Codec *writer);
    const void *context;
    Buffer question; /* all that the answer depends on; empty if it is not to be kept */
} Task;

/* Opens `reader` on the answer, whose values go into `arena`. Returns why the worker gave none, or
 * NULL. */
const char *task_run(Arena *arena, const Settings *settings, const Task *task, Codec *reader);

#endif
