/* The input that decides how many turns a loop takes, or how many lanes a predicate has on. */
#ifndef NEONCHECK_SEMA_LOOPS_COUNT_H
#define NEONCHECK_SEMA_LOOPS_COUNT_H

#include "sema/loops/run.h"

/* With the count n, its symbol stands for `start` + n * `unit`. */
typedef struct {
    SsaValue value;
    SsaValue start_value; /* if the two are pointers, whose distance is the count; else 0 */
    uint64_t symbol;
    Linear start;
    int64_t unit;
    BindingList others; /* inputs that are fixed, so that it alone decides */
} Count;

typedef LIST(Count) CountList;

/* The ways to read a count into the inputs that the values depend on, the likeliest first. There
 * are none if they depend on no input. `unit` is the size of what a pair of pointers counts. */
CountList counts_behind(LoopRun *run, ValueList values, int64_t unit);
/* The plan, with the bindings for that count. */
LoopPlan plan_for_count(const LoopCode *code, LoopPlan plan, const Count *count, int64_t n);

/* Whether its exits depend on numbers alone, and not on any vector. */
bool is_counted_loop(const LoopCode *code, uint32_t head);
/* How often the loop goes back to its head, at least, if constants alone decide that. Else 0. */
unsigned constant_repeats(const LoopCode *code, uint32_t head);

#endif
