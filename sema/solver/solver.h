/* The state of one solve, and the graph of calls that it leaves for the verdicts. */
#ifndef NEONCHECK_SEMA_SOLVER_SOLVER_H
#define NEONCHECK_SEMA_SOLVER_SOLVER_H

#include "sema/solver/slice.h"
#include "sema/solver/system.h"

typedef struct CallNode CallNode;

typedef enum {
    LINK_CALL,
    LINK_POINTER_CALL,
    LINK_STORE,  /* its address is left in a variable or a member */
    LINK_HANDED, /* or given to code that is not followed */
    LINK_START,  /* it runs when the program starts or ends */
    LINK_ROOT    /* code outside the run calls it */
} LinkKind;

/* `when` is what holds once `from` is entered. */
typedef struct {
    Cond when;
    CallNode *from, *to;
    LinkKind kind;
    uint32_t mention; /* 0 if no place names it */
    Region *region;   /* that a store is to */
    bool is_passed_up;
} Link;

typedef LIST(Link *) LinkList;

typedef struct {
    Cond when;
    uint32_t index; /* among its function's uses or references */
} Occurrence;

typedef LIST(Occurrence) OccurrenceList;

/* One function in one context, or a table that is handed on. The start of the program has no
 * symbol. */
struct CallNode {
    Symbol *symbol;
    Worlds entered;
    LinkList links;
    OccurrenceList uses;
    OccurrenceList namings; /* of what the run may not define */
    bool is_root;
    bool is_dispatcher;    /* it branches on the CPU */
    bool reads_answers;    /* from variables */
    bool is_under_handler; /* a caller catches its SIGILL, whichever instruction raises it */

    /* Set for the verdicts. */
    size_t number;
    bool is_listed, is_queued, is_below_kernel;
    LinkList callers;
    Cond reach;
};

typedef enum {
    ACTIVATION_CALLED,
    ACTIVATION_HANDED, /* by a pointer, with arguments that are not known */
    ACTIVATION_ROOT,
    ACTIVATION_PLAIN /* not interpreted: all that it names may run */
} ActivationKind;

enum { MOST_ARGUMENTS = 32, MOST_RESULTS = 4 };

/* The key of an activation. */
typedef struct {
    Symbol *symbol;
    uint32_t kind;
    uint32_t is_early; /* it may run before the initialisers are done */
    const Value *arguments[MOST_ARGUMENTS];
} Context;

/* Some bytes of a variable as a function returns. The value is NULL once they are not known. */
typedef struct {
    uint64_t key; /* of their cell */
    uint32_t size;
    const Value *value;
} FinalValue;

/* A function that is interpreted by itself, again whenever something that it read has changed. */
typedef struct Activation Activation;
typedef LIST(Activation *) ActivationList;

struct Activation {
    CallNode node;
    Cond reach, returns;
    Context context;
    const Value *results[MOST_RESULTS];
    LIST(FinalValue) effects;
    ActivationList callers;
    unsigned changes;
    bool has_run, is_queued;
};

typedef struct {
    Symbol *symbol;
    Grade grade; /* of the belief that outside code calls or reads it */
    CauseId why;
} Root;

typedef struct RoundTrip RoundTrip;

typedef enum {
    LEVEL_BY_POINTER, /* a test that is called through a pointer may give it */
    LEVEL_LOOSE,      /* it was returned to outside code, or stored in memory that has no name */
    LEVEL_KIND_COUNT
} LevelKind;

enum { MOST_LEVELS = 128 };

typedef struct {
    bool is_given, was_asked;
} LevelUse;

/* One attempt, with one choice of hot regions. */
typedef struct {
    Arena arena;
    Map contexts, dependencies;
    Map table_reads; /* what an index may choose among first values */
    ActivationList queue;
    Activation *start;
    LIST(Root) roots;
    LIST(Region *) regions; /* that have contents */
    bool *is_mentioned;     /* by mention: whether it was ever evaluated */
    bool *is_looked_up;     /* an item of a table that was read under the table's own mention */
    Worlds guarded_pointer_calls; /* some test keeps these from a call whose target is unknown */
    VariableSet of_callbacks;     /* that threads, handlers and other kept functions name */
    ActivationList waiters;       /* that call what may run those */
    Worlds probed_by_compiler;    /* these are told apart by catching SIGILL from compiled code */
    const Symbol *signal_blocker; /* a probe that may return with SIGILL blocked, or NULL */
    bool picks_unseen_objects;    /* the answers choose among pointers that are not followed */
    uint64_t work;                /* that it took */
    unsigned depth;
    bool has_new_flags; /* it found some in a struct of a built file, which the next can use */
    bool is_blind;      /* nothing is interpreted */
    bool is_unsure;     /* it learnt too late that some hot region holds answers */
} Round;

typedef struct {
    Arena *arena;
    Slice slice;
    Values values;
    Causes causes;
    System system;
    Round *round;
    uint64_t budget;    /* of values.work */
    uint64_t idle_work; /* of rounds that found no new answers, and had no data to follow */
    size_t round_bytes;
    bool is_exhausted;
    bool has_loose_answers; /* some are kept in memory that has no name */
    bool has_sent_answers;  /* some were written to a file, which may be a pipe */
    Map own_environment;    /* the names of the variables that the program may set itself */
    bool knows_own_environment;
    LevelUse levels[LEVEL_KIND_COUNT][MOST_LEVELS];
    unsigned pointer_size;
    LIST(RoundTrip *) round_trips;
    bool has_used_round_trip;
} Solver;

static inline CauseId solver_cause(Solver *solver, CauseKind kind, const char *subject, Span span) {
    return cause_add(&solver->causes, (Cause){kind, subject, span});
}

/* Whose subject is the symbol, or with NULL the start of the program. */
static inline CauseId symbol_cause(Solver *solver, CauseKind kind, const Symbol *symbol) {
    if (!symbol) {
        return solver_cause(solver, kind, "an initialiser", (Span){0});
    }
    return solver_cause(solver, kind, symbol->region.name,
                        symbol->function ? symbol->function->summary->span
                                         : symbol->reference->span);
}

static inline CauseId unlifted_cause(Solver *solver) {
    return solver_cause(solver, CAUSE_UNLIFTED, "", (Span){0});
}

static inline CauseId cold_cause(Solver *solver, Region *region) {
    if (!region->cold) {
        const ProjectFunction *function = region->symbol ? region->symbol->function : NULL;
        region->cold = cause_add(&solver->causes,
                                 (Cause){CAUSE_COLD, region->name,
                                         function ? function->summary->span : (Span){0}, region});
    }
    return region->cold;
}

/* Has `reader` run again when the list's owner changes. */
void solver_depend(Solver *solver, ActivationList *readers, Activation *reader);
void solver_enqueue(Solver *solver, Activation *activation);
/* The address of references[index] of the symbol, plus some bytes. */
const Value *solver_address(Solver *solver, const Symbol *owner, uint32_t index, uint32_t addend);

#endif
