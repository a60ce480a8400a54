/* What functions of the C and C++ libraries do. library.c says which name has which model. */
#ifndef NEONCHECK_SEMA_SOLVER_MODELS_H
#define NEONCHECK_SEMA_SOLVER_MODELS_H

#include "sema/solver/frame.h"

typedef void Model(Frame *frame, const Symbol *symbol, Invocation call);

static inline CauseId library_cause(Frame *frame, const Symbol *symbol) {
    return symbol_cause(frame->solver, CAUSE_LIBRARY_RESULT, symbol);
}

/* text_models.c */
Model model_parse, model_strcmp, model_strstr, model_strlen, model_strtok, model_open, model_read;
Atom source_of(Frame *frame, const Value *value);
/* Makes it the text of /proc/cpuinfo, if the value points to the name of such a file. */
void taint_by_name(Frame *frame, const Value *value, Atom *result);
/* `count` bounds it in a frame of machine code. Elsewhere it fills the variable or the member. */
void fill_from_file(Frame *frame, const Value *buffer, const Value *count, Atom source);
bool is_given(const Atom *source);
bool is_cpu_file(const Frame *frame, const Atom *source);

/* channels.c */
Model model_getenv, model_write;

/* control_models.c */
Model model_exit, model_throw, model_once, model_once_proxy, model_guard_acquire,
    model_guard_release, model_pthread_create, model_wait, model_fork, model_error, model_raise,
    model_atexit;

/* cpuinfo.c: the results of calls on its text. */
const Value *cpuinfo_pointer(Frame *frame);
const Value *cpuinfo_search(Frame *frame, const Value *wanted);
const Value *cpuinfo_compare(Frame *frame, const char *text);
const Value *cpuinfo_number(Frame *frame);

/* probes.c */
Model model_prctl;

/* jumps.c and signals.c */
Model model_setjmp, model_longjmp, model_signal, model_sigaction, model_sigset, model_sigprocmask;

/* library.c: for any that has no model of its own. */
Model call_library, only_read;

#endif
