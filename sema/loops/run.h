/* Runs a function from its entry to a goal and on, as one call could. A test that the known inputs
 * do not decide is taken toward the goal, and then toward the side that does more. Of the loops
 * around the goal, only the first turn is run. What a run shows is thus a witness, never a proof.
 */
#ifndef NEONCHECK_SEMA_LOOPS_RUN_H
#define NEONCHECK_SEMA_LOOPS_RUN_H

#include "sema/loops/state.h"

typedef struct LoopRun LoopRun;

typedef struct {
    BindingList bindings;
    int64_t vector_bytes;
    unsigned most_turns;   /* of the goal's loop */
    uint32_t stop;         /* the run ends at this position of the graph's order; 0 for none */
    bool stops_after_loop; /* or here */
    bool leaves_loop;      /* at its first test, whatever that says */
    bool leaves_earlier;   /* likewise the vector loops before it */
    /* Called after each intrinsic. With an observer, the loops around the goal take all turns. */
    void (*observe)(LoopRun *run, SsaValue value);
    void *observer;
} LoopPlan;

typedef enum { BEFORE_GOAL, IN_GOAL, AFTER_GOAL } RunPhase;

struct LoopRun {
    LoopState state;
    uint32_t goal; /* a block; if it is a loop's head, the whole loop */
    LoopPlan plan;

    RunPhase phase;
    unsigned turns;      /* that were begun */
    unsigned *visits;    /* by block */
    bool is_cut;         /* by a limit */
    bool is_forced;      /* an earlier loop was left against its test, so no call runs like this */
    bool has_skipped;    /* accesses that other data or inputs would have led to */
    bool has_guessed[3]; /* by phase */
    bool has_guessed_exit;  /* of the goal's loop */
    SsaValue wrapped_bound; /* the loop's first test, if that is unsigned and a side has wrapped */

    bool *leads, *is_counted, *is_vector_loop; /* by block */
    LIST(Cell) incoming;
    size_t steps; /* of all runs so far */
};

LoopRun run_open(Arena *arena, const LoopCode *code, uint32_t goal);
/* False if the run does not come to the goal. */
bool run_with(LoopRun *run, LoopPlan plan);

#endif
