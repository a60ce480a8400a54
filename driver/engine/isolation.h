/* Cuts a forked worker off from the terminal, and ties its life to its parent's. */
#ifndef NEONCHECK_DRIVER_ENGINE_ISOLATION_H
#define NEONCHECK_DRIVER_ENGINE_ISOLATION_H

#include <stdbool.h>
#include <sys/types.h>

enum { STATUS_STACK_OVERFLOW = 86 };

/* In the parent: where a worker's output goes. Closing passes on any sanitizer's report. */
int isolation_open_log(void);
void isolation_close_log(int log);

/* In the worker. Returns the socket's new descriptor. */
int isolation_enter(pid_t parent, int socket, int log);
/* In any process: spares it the destructors of LLVM's globals, and flushes nothing. */
_Noreturn void isolation_exit(int status);
/* Suits the allocator to parsing, or to reading machine code. */
void isolation_tune_heap(bool is_for_built_files);

#endif
