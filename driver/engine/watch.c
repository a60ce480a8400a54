#include "driver/engine/watch.h"

enum {
    DEFAULT_TIME_LIMIT = 120,    /* seconds */
    DEFAULT_MEMORY_LIMIT = 4096, /* MiB */
};

Stopwatch stopwatch_start(void) {
    Stopwatch stopwatch = {0};
    clock_gettime(CLOCK_MONOTONIC, &stopwatch.last_reading);
    return stopwatch;
}

double stopwatch_read(Stopwatch *stopwatch) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double gap = (double)(now.tv_sec - stopwatch->last_reading.tv_sec) +
                 (double)(now.tv_nsec - stopwatch->last_reading.tv_nsec) / 1e9;
    stopwatch->seconds += gap < 1 ? gap : TICK / 1e3;
    stopwatch->last_reading = now;
    return stopwatch->seconds;
}

const char *limit_passed(Arena *arena, const Settings *settings, const Worker *worker,
                         double seconds) {
    unsigned most_seconds = settings->time_limit ? settings->time_limit : DEFAULT_TIME_LIMIT;
    unsigned mebibytes = settings->memory_limit ? settings->memory_limit : DEFAULT_MEMORY_LIMIT;
    if (seconds > most_seconds) {
        return format(arena, "it passed the time limit of %u s", most_seconds);
    }
    if (worker_memory(worker) >> 20 > mebibytes) {
        return format(arena, "it passed the memory limit of %u MiB", mebibytes);
    }
    return NULL;
}
