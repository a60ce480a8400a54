#include "driver/engine/task.h"

#include "driver/engine/cache.h"
#include "driver/engine/watch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

static void serve(const void *context, int socket) {
    const Task *task = context;
    Arena arena = {0};
    Codec writer = codec_writer(&arena);
    task->answer(&arena, task->context, &writer);
    message_send(socket, (Buffer){"", writer.output.bytes, writer.output.size});
    arena_close(&arena);
}

static const char *await_answer(Arena *arena, const Settings *settings, const Worker *worker) {
    Stopwatch stopwatch = stopwatch_start();
    const char *excess = NULL;
    while (!excess && poll(&(struct pollfd){worker->socket, POLLIN}, 1, TICK) <= 0) {
        excess = limit_passed(arena, settings, worker, stopwatch_read(&stopwatch));
    }
    return excess;
}

static const char *ask_worker(Arena *arena, const Settings *settings, const Task *task,
                              Codec *reader) {
    Worker worker;
    (void)signal(SIGCHLD, SIG_DFL);
    if (!worker_fork(&worker, serve, task)) {
        return format(arena, "no worker could start: %s", strerror(errno));
    }
    const char *excess = await_answer(arena, settings, &worker);
    if (excess) {
        worker_kill(&worker);
    }
    bool has_answer = !excess && message_receive(worker.socket, arena, arena, reader);
    const char *death = worker_reap(&worker, arena);
    return has_answer ? NULL : excess ? excess : death;
}

const char *task_run(Arena *arena, const Settings *settings, const Task *task, Codec *reader) {
    Cache *cache = task->question.size ? cache_open(settings) : NULL;
    const char *failure = NULL;
    Buffer answer;
    if (cache && cache_recall(cache, arena, task->question, &answer)) {
        *reader = codec_reader(arena, arena, answer.bytes, answer.size);
    } else {
        failure = ask_worker(arena, settings, task, reader);
        if (cache && !failure) {
            answer = (Buffer){"", reader->at, (size_t)(reader->end - reader->at)};
            cache_remember(cache, task->question, answer);
        }
    }
    cache_close(cache);
    return failure;
}
