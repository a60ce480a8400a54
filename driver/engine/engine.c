/* Hands units to workers, one at a time each, and enforces the limits from outside. */
#include "driver/engine/engine.h"

#include "driver/engine/schedule.h"
#include "driver/engine/watch.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WORKERS = 256 };

const char engine_abandoned[] = "its check was abandoned";

typedef struct {
    Worker worker;
    bool is_busy, is_retrying;
    size_t unit;
    double started; /* on the run's clock */
} WorkerSlot;

struct Engine {
    Arena arena;
    const Settings *settings;
    LIST(WorkerSlot) slots;
    uint64_t run_count;
    bool bypasses_cache, leaves_summaries;
    Attendant attendant;
};

typedef struct {
    Engine *engine;
    Arena *arena;
    StringPool pool;
    UnitList units;
    BufferList buffers;
    Schedule *schedule;
    ResultList results;
    size_t started, finished;
    double clock, last_tick; /* seconds since the run began */
    Stopwatch stopwatch;
    bool shows_progress;
} Batch;

/* A container's quota may be far below the number of cores that it sees. */
static size_t usable_cores(Arena *arena) {
    cpu_set_t cores;
    size_t count =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : MOST_WORKERS;
    Buffer limit;
    if (file_read(arena, "/sys/fs/cgroup/cpu.max", &limit)) {
        char *rest = NULL;
        size_t quota = strtoul(limit.bytes, &rest, 10);
        size_t period = strtoul(rest, NULL, 10);
        if (quota && period && quota / period < count) {
            count = (quota + period - 1) / period;
        }
    }
    return count;
}

Engine *engine_open(const Settings *settings) {
    Arena arena = {0};
    Engine *engine = NEW(&arena, Engine);
    size_t jobs = settings->jobs ? settings->jobs : usable_cores(&arena);
    size_t most = (size_t)sysconf(_SC_OPEN_MAX) / 3; /* a worker costs two descriptors */
    most = most < MOST_WORKERS ? most : MOST_WORKERS;
    engine->settings = settings;
    engine->slots.count = jobs < most ? jobs : most;
    engine->slots.items = NEW_ARRAY(&arena, WorkerSlot, engine->slots.count);
    engine->arena = arena;
    (void)signal(SIGCHLD, SIG_DFL); /* if our caller ignores it, no worker's status is kept */
    return engine;
}

void engine_retire_workers(Engine *engine) {
    Arena arena = {0};
    EACH (slot, engine->slots) {
        if (slot->worker.pid) {
            worker_dismiss(&slot->worker);
        }
    }
    EACH (slot, engine->slots) {
        if (slot->worker.pid) {
            worker_reap(&slot->worker, &arena);
        }
    }
    arena_close(&arena);
}

void engine_close(Engine *engine) {
    engine_retire_workers(engine);
    Arena arena = engine->arena;
    arena_close(&arena);
}

void engine_bypass_cache(Engine *engine, bool bypasses) {
    engine->bypasses_cache = bypasses;
}

void engine_leave_summaries(Engine *engine) {
    engine->leaves_summaries = true;
}

void engine_set_attendant(Engine *engine, Attendant attendant) {
    engine->attendant = attendant;
}

static void finish(Batch *run, WorkerSlot *slot, Result result) {
    run->results.items[slot->unit] = result;
    run->finished++;
    slot->is_busy = slot->is_retrying = false;
}

static void stop(Batch *run, WorkerSlot *slot, const char *failure) {
    worker_kill(&slot->worker);
    worker_reap(&slot->worker, run->arena);
    finish(run, slot, (Result){.failure = failure});
}

static size_t number_of(const Batch *run, const WorkerSlot *slot) {
    return (size_t)(slot - run->engine->slots.items);
}

static size_t take_unit(Batch *run, size_t worker) {
    run->started++;
    return schedule_take(run->schedule, worker);
}

/* False if no worker can be started. */
static bool assign(Batch *run, WorkerSlot *slot) {
    Turn turn = schedule_peek(run->schedule, number_of(run, slot));
    Request request = {run->engine->run_count,      run->units.items[turn.unit],   run->buffers,
                       run->engine->bypasses_cache, run->engine->leaves_summaries, turn.next_files};
    if (slot->worker.pid && !worker_send(&slot->worker, request)) {
        worker_kill(&slot->worker); /* it died while idle, which is not this unit's fault */
        worker_reap(&slot->worker, run->arena);
    }
    if (!slot->worker.pid) {
        if (!worker_start(&slot->worker, run->engine->settings)) {
            return false;
        }
        worker_send(&slot->worker, request); /* a failure shows when the answer is awaited */
    }
    slot->is_busy = true;
    slot->unit = take_unit(run, number_of(run, slot));
    slot->started = run->clock;
    return true;
}

static void assign_all(Batch *run) {
    EACH (slot, run->engine->slots) {
        if (slot->is_busy || run->started == run->units.count || assign(run, slot)) {
            continue;
        }
        if (run->started == run->finished) {
            slot->unit = take_unit(run, number_of(run, slot));
            const char *failure = format(run->arena, "no worker could start: %s", strerror(errno));
            finish(run, slot, (Result){.failure = failure});
        }
    }
}

/* A crash may be that of code generation, which without the shortcuts costs only the IR. */
static bool retry_plainly(Batch *run, WorkerSlot *slot) {
    const Engine *engine = run->engine;
    if (!slot->worker.has_crashed || slot->is_retrying ||
        engine->settings->checks.takes_no_shortcuts ||
        !worker_start(&slot->worker, engine->settings)) {
        return false;
    }
    worker_send(&slot->worker, (Request){engine->run_count, run->units.items[slot->unit],
                                         run->buffers, true, .takes_no_shortcuts = true});
    slot->is_retrying = true;
    slot->started = run->clock;
    return true;
}

static void collect(Batch *run, WorkerSlot *slot) {
    Result result = {0};
    if (!worker_receive(&slot->worker, run->arena, &run->pool, &result)) {
        result = (Result){.failure = worker_reap(&slot->worker, run->arena)};
        if (retry_plainly(run, slot)) {
            return;
        }
    }
    finish(run, slot, result);
}

/* Waits at most one tick. */
static void collect_all(Batch *run) {
    Engine *engine = run->engine;
    struct pollfd waits[MOST_WORKERS + 1];
    size_t count = engine->slots.count;
    for (size_t index = 0; index < count; index++) {
        const WorkerSlot *slot = &engine->slots.items[index];
        waits[index] = (struct pollfd){slot->is_busy ? slot->worker.socket : -1, POLLIN};
    }
    waits[count] =
        (struct pollfd){engine->attendant.attend ? engine->attendant.descriptor : -1, POLLIN};
    poll(waits, count + 1, run->started > run->finished ? TICK : 0);
    for (size_t index = 0; index < count; index++) {
        if (waits[index].revents) {
            collect(run, &engine->slots.items[index]);
        }
    }
}

static void enforce_limits(Batch *run) {
    EACH (slot, run->engine->slots) {
        const char *excess = slot->is_busy ? limit_passed(run->arena, run->engine->settings,
                                                          &slot->worker, run->clock - slot->started)
                                           : NULL;
        if (excess) {
            stop(run, slot, excess);
        }
    }
}

static void tick(Batch *run) {
    run->clock = stopwatch_read(&run->stopwatch);
    if (run->clock - run->last_tick < TICK / 1e3) {
        return;
    }
    run->last_tick = run->clock;
    enforce_limits(run);
    if (run->shows_progress) {
        (void)fprintf(stderr, "\rneoncheck: checked %zu of %zu", run->finished, run->units.count);
    }
}

static void abandon(Batch *run) {
    EACH (slot, run->engine->slots) {
        if (slot->is_busy) {
            stop(run, slot, engine_abandoned);
        }
    }
    for (; run->started < run->units.count; run->finished++) {
        run->results.items[take_unit(run, 0)].failure = engine_abandoned;
    }
}

ResultList engine_run(Engine *engine, Arena *arena, UnitList units, BufferList buffers) {
    Arena scratch = {0};
    const Attendant *attendant = &engine->attendant;
    Batch run = {engine, arena, .pool = {&scratch}, .units = units, .buffers = buffers};
    run.results = (ResultList){NEW_ARRAY(arena, Result, units.count), units.count, units.count};
    run.schedule = schedule_make(&scratch, units, engine->slots.count);
    run.shows_progress =
        !attendant->attend && isatty(STDERR_FILENO) && !equal(getenv("TERM"), "dumb");
    run.stopwatch = stopwatch_start();
    engine->run_count++;
    while (run.finished < units.count) {
        assign_all(&run);
        collect_all(&run);
        tick(&run);
        if (attendant->attend && !attendant->attend(attendant->context, run.clock)) {
            abandon(&run);
        }
    }
    if (run.shows_progress && run.last_tick > 0) {
        (void)fputs("\r\033[K", stderr);
    }
    arena_close(&scratch);
    return run.results;
}
