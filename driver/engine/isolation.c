#include "driver/engine/isolation.h"

#include "support/files.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef NEONCHECK_SANITIZED
static const bool is_sanitized = true;
#else
static const bool is_sanitized = false;
#endif

/* Eight times what the compiler runs on. Linux leaves 128 MiB free for a stack to grow into. */
enum { STACK_SIZE = 64 * 1024 * 1024 };

/* For the signal handler. */
static uintptr_t stack_top;
static struct sigaction earlier_action;

int isolation_open_log(void) {
    return is_sanitized ? memfd_create("worker-log", MFD_CLOEXEC)
                        : open("/dev/null", O_RDWR | O_CLOEXEC);
}

void isolation_close_log(int log) {
    char text[64 * 1024];
    ssize_t size = pread(log, text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    if (strstr(text, "Sanitizer") || strstr(text, "runtime error:")) {
        (void)fputs(text, stderr);
    }
    close(log);
}

/* Any other fault happens again on return, and is then handled as it would have been. */
static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    if (stack_top - (uintptr_t)fault->si_addr < 2 * (uintptr_t)STACK_SIZE) {
        _exit(STATUS_STACK_OVERFLOW);
    }
    sigaction(number, &earlier_action, NULL);
}

static void set_limit(int resource, rlim_t wanted) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
        setrlimit(resource, &limit);
    }
}

static void guard_stack(void) {
    static char spare_stack[64 * 1024];
    stack_t spare;
    set_limit(RLIMIT_STACK, STACK_SIZE);
    stack_top = (uintptr_t)__builtin_frame_address(0);
    if (sigaltstack(NULL, &spare) == 0 && spare.ss_flags & SS_DISABLE) {
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    }
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier_action);
}

/* Clang fills and frees the same memory for each unit, and reaches all over it. So the heap is kept
 * between units, and its start is in huge pages where the system has them on request. Beyond
 * what most sources use, clearing those costs more than they save. A large built file's tables are
 * looked into at random, so they gain throughout. */
void isolation_tune_heap(bool is_for_built_files) {
    enum {
        RESERVE = 256 * 1024 * 1024,
        LARGEST_PIECE = 16 * 1024 * 1024,
        USED_BY_SOURCES = RESERVE / 4
    };
    if (is_sanitized) {
        return;
    }
    char *start = sbrk(0);
    start -= (uintptr_t)start % (uintptr_t)getpagesize();
    mallopt(M_MMAP_THRESHOLD, 2 * LARGEST_PIECE);
    mallopt(M_TRIM_THRESHOLD, 2 * RESERVE);
    mallopt(M_TOP_PAD, RESERVE);
    void *volatile piece = malloc(LARGEST_PIECE); /* makes the heap grow */
    free(piece);
    madvise(start, is_for_built_files ? RESERVE : USED_BY_SOURCES, MADV_HUGEPAGE);
}

/* SIGTERM, unlike SIGKILL, can wait until a cache entry is whole. */
static void follow_parent(pid_t parent) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) {
        _exit(EXIT_FAILURE);
    }
}

int isolation_enter(pid_t parent, int socket, int log) {
    follow_parent(parent);
    /* If the parent was started with a standard stream closed, the socket may have its number. */
    int own_socket = fcntl(socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(log, STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    set_limit(RLIMIT_CORE, 0);
    guard_stack();
    /* The process is the unit of recovery, so libclang needs no thread or handlers for it. */
    setenv("LIBCLANG_NOTHREADS", "1", 1);
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
    return own_socket;
}

void isolation_exit(int status) {
    if (is_sanitized) {
        exit(status); /* runs the leak check */
    }
    _exit(status);
}
