/* Both ends of a worker's socket. A message is its size, then its bytes. */
#include "driver/engine/worker.h"

#include "driver/engine/cache.h"
#include "driver/engine/isolation.h"
#include "driver/inputs/system_headers.h"
#include "sema/built/built.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool send_all(int socket, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t received = recv(socket, (char *)bytes + done, size - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR)) {
            return false;
        }
        done += received < 0 ? 0 : (size_t)received;
    }
    return true;
}

static Buffer message_of(const Codec *writer) {
    return (Buffer){"", writer->output.bytes, writer->output.size};
}

bool message_send(int socket, Buffer message) {
    return send_all(socket, &message.size, sizeof message.size) &&
           send_all(socket, message.bytes, message.size);
}

bool message_receive(int socket, Arena *arena, Arena *scratch, Codec *reader) {
    size_t size = 0;
    if (!receive_all(socket, &size, sizeof size)) {
        return false;
    }
    char *bytes = arena_alloc(scratch, size);
    *reader = codec_reader(arena, scratch, bytes, size);
    return receive_all(socket, bytes, size);
}

/* What a worker keeps from unit to unit. */
typedef struct {
    const Settings *settings;
    Analyzer *analyzer; /* NULL while the cache has had every answer */
    Cache *cache;       /* NULL if there is none */
    size_t requests, misses;
} Workshop;

static Checked pack(Arena *arena, Result result) {
    Checked checked = {.summaries = summaries_pack(arena, result.functions)};
    result.functions = (SummaryList){0};
    Codec writer = codec_writer(arena);
    CODE(&writer, Result, &result);
    checked.result = message_of(&writer);
    return checked;
}

static Checked check_unit(Workshop *shop, Arena *arena, Request *request) {
    Checks checks = shop->settings->checks;
    checks.takes_no_shortcuts |= request->takes_no_shortcuts;
    checks.buffers = request->buffers;
    EACH (buffer, shop->settings->checks.buffers) {
        PUSH(arena, checks.buffers, *buffer);
    }
    system_headers_add(arena, shop->settings, &request->unit, &checks.buffers);

    Cache *cache = request->bypasses_cache ? NULL : shop->cache;
    Checked stored = {0};
    CacheQuery query = {.run = request->run, .unit = &request->unit, .checks = &checks};
    shop->requests++;
    if (cache && cache_find(cache, arena, &query, &stored) &&
        (request->leaves_summaries || cache_load(cache, arena, &stored.summaries))) {
        return stored;
    }
    if (!shop->analyzer) {
        isolation_tune_heap(is_built_unit(&request->unit));
        shop->analyzer = analyzer_open();
    }
    /* The cache will answer for as many of the units to come as it did of those before. */
    shop->misses++;
    request->next_files.count = request->next_files.count * shop->misses / shop->requests;
    analyzer_expect(shop->analyzer, (Outlook){request->run, request->next_files});
    Dependencies dependencies = {0};
    Result result =
        analyze(shop->analyzer, arena, &request->unit, &checks, cache ? &dependencies : NULL);
    Checked checked = pack(arena, result);
    checked.summaries.is_passing = !cache;
    if (cache && !result.failure) {
        cache_store(cache, arena, &query, &dependencies, checked);
    }
    return checked;
}

static bool serve_request(Workshop *shop, Arena *arena, int socket) {
    Codec reader;
    if (!message_receive(socket, arena, arena, &reader)) {
        return false;
    }
    Request request = {0};
    CODE(&reader, Request, &request);
    Checked checked = check_unit(shop, arena, &request);
    /* This record has no strings, so the result's numbering of its own still holds. */
    Codec writer = codec_writer(arena);
    CODE(&writer, PackedSummaries, &checked.summaries);
    text_add_bytes(&writer.output, checked.result.bytes, checked.result.size);
    return message_send(socket, message_of(&writer));
}

static void serve_units(const void *context, int socket) {
    const Settings *settings = context;
    Workshop shop = {settings, .cache = cache_open(settings)};
    for (bool is_wanted = true; is_wanted;) {
        Arena arena = {0};
        is_wanted = serve_request(&shop, &arena, socket);
        arena_close(&arena);
    }
    if (shop.analyzer) {
        analyzer_close(shop.analyzer);
    }
    cache_close(shop.cache);
}

bool worker_fork(Worker *worker, Service serve, const void *context) {
    int ends[2] = {-1, -1};
    int log = isolation_open_log();
    pid_t parent = getpid();
    (void)fflush(NULL);
    bool is_connected = log >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t pid = is_connected ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        serve(context, isolation_enter(parent, ends[1], log));
        isolation_exit(EXIT_SUCCESS);
    }
    int cause = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        close(log);
        errno = cause;
        return false;
    }
    *worker = (Worker){.pid = pid, .socket = ends[0], .log = log};
    return true;
}

bool worker_start(Worker *worker, const Settings *settings) {
    return worker_fork(worker, serve_units, settings);
}

bool worker_send(Worker *worker, Request request) {
    Arena scratch = {0};
    Codec writer = codec_writer(&scratch);
    CODE(&writer, Request, &request);
    bool is_sent = message_send(worker->socket, message_of(&writer));
    arena_close(&scratch);
    return is_sent;
}

bool worker_receive(Worker *worker, Arena *arena, StringPool *pool, Result *result) {
    Arena scratch = {0};
    Codec reader;
    bool is_received = message_receive(worker->socket, arena, &scratch, &reader);
    if (is_received) {
        PackedSummaries packed = {0};
        CODE(&reader, PackedSummaries, &packed);
        reader.pool = pool;
        CODE(&reader, Result, result);
        result->packed = packed;
        if (!codec_is_complete(&reader)) {
            *result = (Result){.failure = "its worker sent a malformed result"};
        }
    }
    arena_close(&scratch);
    return is_received;
}

typedef LIST(pid_t) ProcessList;

/* The worker, and then the Clang programs that it runs. */
static ProcessList processes_of(Arena *arena, const Worker *worker) {
    ProcessList processes = {0};
    PUSH(arena, processes, worker->pid);
    long pid = worker->pid;
    Buffer listing;
    if (file_read(arena, format(arena, "/proc/%ld/task/%ld/children", pid, pid), &listing)) {
        StringList children = strings_split(arena, listing.bytes, " \n");
        EACH (child, children) {
            PUSH(arena, processes, (pid_t)strtol(*child, NULL, 10));
        }
    }
    return processes;
}

size_t worker_memory(const Worker *worker) {
    Arena arena = {0};
    ProcessList processes = processes_of(&arena, worker);
    size_t most = 0;
    EACH (pid, processes) {
        Buffer figures;
        if (file_read(&arena, format(&arena, "/proc/%ld/statm", (long)*pid), &figures)) {
            size_t pages = strtoul(figures.bytes + strcspn(figures.bytes, " "), NULL, 10);
            most = pages > most ? pages : most;
        }
    }
    arena_close(&arena);
    return most * (size_t)getpagesize();
}

/* Closing the socket would not do: younger workers hold copies of it. */
void worker_dismiss(Worker *worker) {
    shutdown(worker->socket, SHUT_RDWR);
}

void worker_kill(Worker *worker) {
    Arena arena = {0};
    ProcessList processes = processes_of(&arena, worker);
    EACH (pid, processes) {
        if (*pid > 0) {
            kill(*pid, SIGKILL);
        }
    }
    arena_close(&arena);
}

const char *worker_reap(Worker *worker, Arena *arena) {
    int status = 0;
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR) {
    }
    close(worker->socket);
    isolation_close_log(worker->log);
    *worker = (Worker){.has_crashed = !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL};
    if (!worker->has_crashed) {
        return "its worker was killed, perhaps because the machine ran out of memory";
    }
    if (WIFSIGNALED(status)) {
        return format(arena, "checking it crashed (%s)", strsignal(WTERMSIG(status)));
    }
    if (WEXITSTATUS(status) == STATUS_STACK_OVERFLOW) {
        return "it nests too deeply: checking it overflowed the stack";
    }
    return format(arena, "checking it crashed (exit status %d)", WEXITSTATUS(status));
}
