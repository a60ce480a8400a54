/* --time-limit and --memory-limit, which a worker's parent enforces from outside. */
#ifndef NEONCHECK_DRIVER_ENGINE_WATCH_H
#define NEONCHECK_DRIVER_ENGINE_WATCH_H

#include "driver/engine/worker.h"

#include <time.h>

enum { TICK = 100 }; /* milliseconds between looks at the limits */

typedef struct {
    double seconds;
    struct timespec last_reading;
} Stopwatch;

Stopwatch stopwatch_start(void);
/* Must be read every tick: a long gap is taken for a suspension, as by Ctrl-Z, and not counted. */
double stopwatch_read(Stopwatch *stopwatch);

/* Words the limit that a worker has passed after working for so long. NULL if there is none. */
const char *limit_passed(Arena *arena, const Settings *settings, const Worker *worker,
                         double seconds);

#endif
