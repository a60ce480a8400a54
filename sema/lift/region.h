/* The control-flow graph of all the code that runs in one frame: a function with its cold parts and
 * the tails that it shares with others, or one asm statement. */
#ifndef NEONCHECK_SEMA_LIFT_REGION_H
#define NEONCHECK_SEMA_LIFT_REGION_H

#include "sema/lift/call_graph.h"

typedef LIST(uint32_t) BlockNumbers;

typedef enum {
    END_JUMP,     /* to any of its successors */
    END_TEST,     /* to the first if the instruction `cause` takes effect, and else the second */
    END_DOUBT,    /* to either, for a reason that is not known */
    END_INVOKE,   /* to the first if its last call returns, and to the second if that throws */
    END_COMPUTED, /* `cause` jumps to what it computes; a table's targets are the successors */
    END_LEAVE,    /* for `target`, which is outside */
    END_UNWIND,
    END_STOP
} BlockEnd;

/* What lifting has shown of a computed jump. */
typedef struct {
    LIST(Spot) targets;
    bool is_return;
    bool is_guessed; /* it may go to any code of the function that nothing else leads to */
} ComputedJump;

typedef struct {
    const Listing *listing;
    const Instruction *first; /* those that run in it lie side by side */
    uint32_t count;
    BlockEnd end;
    const Instruction *cause;
    bool is_guarded;    /* its instructions are conditional, and their condition holds */
    bool has_selection; /* some of its instructions are conditional by themselves */
    bool is_landing;    /* the unwinder enters it, with the exception in the first two registers */
    Spot target;
    ComputedJump *jump;
    BlockNumbers successors, predecessors;
    uint32_t head; /* an op that stands before all of its own */
    /* At its end: the op that ends it, the stack pointer, and where it goes or returns to. */
    uint32_t last, stack, destination;
} RegionBlock;

/* What is to be lifted, and what earlier rounds found out about it. */
typedef struct {
    Arena *arena;
    ProcedureGraph *graph;
    const Listing *listing;
    uint64_t entry;
    uint64_t end; /* of an asm statement; 0 for a function */
    Map jumps;    /* by instruction */
    Map joined;   /* places in other functions that run in this frame */
    bool is_for_solver, adopts_orphans;
    bool enters_parts, has_entered_parts; /* for some rounds, only to learn their jumps */
} RegionPlan;

typedef struct {
    LIST(RegionBlock) blocks; /* the first is an empty entry */
    BlockNumbers order;       /* those that it leads to, in reverse postorder */
    BlockNumbers orphans;     /* where code of the function starts that nothing leads to */
    size_t instruction_count;
    bool has_loop;
    bool has_unread_jump; /* in the code that only the function's parts lead to */
} CodeRegion;

CodeRegion region_find(Arena *arena, RegionPlan *plan);
/* Makes a place part of the region from the next round on. False if it was, or cannot be. */
bool region_join(RegionPlan *plan, Spot place);

#endif
