/* The interpreter: one activation as it runs, with the calls that run in place within it. */
#ifndef NEONCHECK_SEMA_SOLVER_FRAME_H
#define NEONCHECK_SEMA_SOLVER_FRAME_H

#include "sema/solver/arithmetic.h"
#include "sema/solver/code.h"
#include "sema/solver/regions.h"
#include "sema/solver/trie.h"

/* Objects from this number on exist only within one run. The others are symbols. */
#define FIRST_PRIVATE ((uint32_t)1 << 31)
#define MANY_OBJECTS UINT32_MAX

/* On the stack or the heap, or behind a pointer whose target is not known. */
typedef struct {
    bool is_escaped;  /* other code may read and write it */
    bool is_notable;  /* it was given an answer, or the address of something relevant */
    bool holds_flags; /* or the address of a test */
    bool is_frame;    /* of machine code, so that it holds many variables */
    Origin origin;    /* of what it holds besides its members, once it has escaped */
    CauseId cause;
    Access buffer;       /* that a file of the CPU's was read to; a frame does not say so itself */
    const Value *thread; /* the function of a thread that has its address, or NULL */
    Worlds made_in;      /* of one on the heap; it no longer grows once the object has escaped */
} HeapObject;

/* Memory on one path. What `cells` lacks is the first value of a variable that is not stale, and
 * else what the regions hold. */
typedef struct {
    const Trie *cells;
    VariableSet stale;
    uint32_t escaped_in_use; /* the escaped object that has cells, 0 or MANY_OBJECTS */
    uint32_t escape_count;   /* of the run, when that was last known */
    bool has_dirty_variables;
    uint64_t auxv_key;      /* of the entry of /proc/self/auxv that was last compared */
    CauseId succeeded;      /* the call that is known not to have failed */
    const Value *handler;   /* of SIGILL, or NULL if it is as this run found it */
    bool is_handler_single; /* it is removed as it runs */
    bool may_block_signal;  /* a handler was left by a jump that does not restore the mask */
} State;

typedef struct {
    Cond path; /* once the frame is entered */
    State state;
    const Trie *facts;    /* values that branches have narrowed, and those that left a loop */
    const Value **values; /* of the block's phis, or the function's results */
} Flow;

/* A call that runs in place, each time that it runs. */
typedef struct {
    CallNode *node; /* NULL until it has a link or a use */
    Symbol *symbol;
} Scope;

typedef struct {
    Solver *solver;
    Activation *activation;
    TrieHeap heap;
    LIST(HeapObject) objects;
    Map scopes, links, places;
    uint32_t escape_count;
    uint64_t steps;        /* instructions, which use up its fuel */
    uint64_t ticks;        /* counts the instructions that give a new answer or relevant pointer */
    uint32_t error_number; /* the object that errno is, or 0 */
    const Value *last_token;  /* that strtok gave, or NULL */
    const Value *thrown_type; /* NULL until an exception is thrown, and data after several kinds */
    bool is_starting;         /* the initialisers are running */
    bool is_in_handler;       /* of SIGILL */
    Worlds landed;            /* those that a longjmp has taken to a setjmp */
} Execution;

typedef struct Frame Frame;
typedef struct Landing Landing;
typedef struct Invariant Invariant;

typedef struct {
    const Value *const *items;
    size_t count;
} Arguments;

struct Frame {
    Execution *run;
    Solver *solver;
    Values *values;
    Frame *caller;
    Scope *scope;
    Symbol *symbol;
    Code *code; /* NULL for one that only calls others */
    Arguments arguments;
    unsigned depth;
    bool is_close;      /* to a test or a kernel, so that it is worth more work */
    bool is_detecting;  /* it is a part of the code that asks the system */
    bool is_under_test; /* it changes an object only on CPUs that pass a test of its callers */
    bool is_caught;     /* some caller in this run has a handler around it */
    bool is_dispatcher, reads_answers;
    bool is_leaving_choices;  /* it has had the answers, and returns to code that is not known */
    bool is_returning_answer; /* so that its caller may not use the pointers that it leaves */
    bool has_unknown_objects; /* that address_operand made */
    uint64_t first_step;      /* from which its fuel counts */
    Cond outer;               /* when it is entered */
    Worlds entered;

    Flow flow;
    SsaValue at;
    const Value **defined;
    bool *has_fact;
    Flow **pending;         /* by block */
    Cond **block_paths;     /* by block: as it was last entered */
    Cond **rejoined;        /* by block: the paths of the doubted branches that meet there */
    Invariant **invariants; /* by the head of a loop */
    unsigned era;           /* within one, no loop has taken an unrolled turn */
    Cond rejoined_at_exit;
    Worlds stopped;
    Flow returned, unwound, thrown;
    LIST(Landing *) landings;           /* one for each setjmp */
    const Value *results[MOST_RESULTS]; /* of the last call */
    SsaValue last_call;
    const Trie *before_guard; /* memory when a static's initialiser began */
    bool is_exit_decided;     /* in this turn of the innermost loop */
    LIST(uint32_t) stack_objects;
};

static inline bool is_private(uint32_t object) {
    return object >= FIRST_PRIVATE;
}

static inline HeapObject *object_at(const Frame *frame, uint32_t object) {
    return &frame->run->objects.items[object - FIRST_PRIVATE];
}

/* The buffer of a frame that the pointer moves within, or NULL. */
static inline const Access *buffer_around(const Frame *frame, const Atom *atom) {
    const HeapObject *own = is_private(atom->object) ? object_at(frame, atom->object) : NULL;
    return own && own->is_frame && own->buffer.offset <= atom->offset &&
                   atom->offset < own->buffer.end
               ? &own->buffer
               : NULL;
}

/* NULL unless it points to a function or a variable. */
static inline Symbol *atom_symbol(const Frame *frame, const Atom *atom) {
    return atom->is_pointer && atom->object && !is_private(atom->object)
               ? symbol_at(&frame->solver->slice, atom->object)
               : NULL;
}

static inline bool is_reached(const Flow *flow) {
    return cond_worlds(&flow->path) != 0;
}

static inline Arena *scratch_of(const Frame *frame) {
    return &frame->run->heap.arena;
}

static inline const Value *doubted(const Frame *frame, unsigned bits, CauseId cause) {
    return value_unknown(frame->values, bits, ORIGIN_DOUBT, cause);
}

/* Of a value that is one unknown integer. */
static inline CauseKind cause_kind_of(const Frame *frame, const Value *value) {
    const Atom *atom = value_atom(value);
    return atom && !atom->is_pointer ? cause_at(&frame->solver->causes, atom->cause)->kind
                                     : CAUSE_NONE;
}

/* When the path is taken and the value is that atom. */
static inline Cond when_atom(const Frame *frame, const Part *part, const Atom *atom) {
    Cond own = cond_graded(part->worlds, atom->grade, atom->why);
    return cond_and(&frame->flow.path, &own);
}

static inline uint64_t cell_key(uint32_t object, int64_t offset) {
    int64_t kept = offset < INT32_MIN ? INT32_MIN : offset > INT32_MAX ? INT32_MAX : offset;
    return (uint64_t)object << 32 | (uint64_t)(kept - INT32_MIN);
}

static inline int64_t key_offset(uint64_t key) {
    return (int64_t)(key & UINT32_MAX) + INT32_MIN;
}

/* cells.c: bytes of known objects on one path. */

/* The member that some bytes were named as, and where in it they start. */
typedef struct {
    uint32_t member, inner;
} Tag;

uint32_t object_new(Frame *frame, HeapObject object);
/* The same object whenever this instruction of this scope runs. Returns whether it is new. */
bool object_of_place(Frame *frame, SsaValue at, uint32_t turn, uint32_t *object);
const Value *cells_read(Frame *frame, const State *state, uint32_t object, int64_t offset,
                        uint32_t size, Tag tag);
/* Through a pointer whose object is not known, or has escaped. */
const Value *read_unknown(Frame *frame, uint32_t member, Access access, Origin origin,
                          CauseId cause);
/* As far as the path's cells do not say. */
const Value *read_variable(Frame *frame, const State *state, Symbol *variable, Access access);
void cells_write(Frame *frame, State *state, uint32_t object, int64_t offset, Slot slot);
/* Those that overlap the bytes. */
TrieEntryList cells_within(Frame *frame, const State *state, uint32_t object, int64_t offset,
                           int64_t end);
void cells_clear(Frame *frame, State *state, uint32_t object, int64_t offset, int64_t end);

/* memory.c and copies.c: accesses through pointers. */
const Value *memory_load(Frame *frame, const Value *pointer, uint32_t size);
void memory_store(Frame *frame, const Value *pointer, const Value *value, uint32_t size);
/* `count` is NULL for as far as the variable or the member goes. */
void memory_fill(Frame *frame, const Value *pointer, const Value *byte, const Value *count);
void memory_copy(Frame *frame, const Value *to, const Value *from, const Value *count);
/* Hands on the pointers that lie there. */
void memory_expose(Frame *frame, const Value *pointer, int64_t size, Grade grade);

/* escapes.c: what leaves the run. */
typedef struct {
    LinkKind kind;
    Region *region; /* of LINK_STORE */
    Grade grade;
    CauseId why;
} Handing;

/* Whether it is an answer, or leads to one or to something relevant. */
bool is_notable(Frame *frame, const Value *value, unsigned depth);
/* Whether it is, or points to, what the system said before that was made into answers. */
bool is_raw_answer(const Frame *frame, const Value *value);
/* Its functions may now be called, and its objects read and written, by anyone. */
void hand_on(Frame *frame, const Value *value, Handing handing);
/* The same, where the interpreter has lost track of it. */
void lose_track(Frame *frame, const Value *value);
/* Lets its private objects escape, and returns it without them. */
const Value *make_shareable(Frame *frame, const Value *value);
void publish(Frame *frame, Region *region, Access access, const Cond *when, const Value *value);
void publish_unnamed(Frame *frame, const Value *value);
/* Whether it is flags, or the address of a test. */
bool may_guard_others(const Frame *frame, const Value *value);
/* A pointer that leaves with flags, which may well say whether it can be called. */
const Value *beside_flags(Frame *frame, const Value *value);
/* Publishes the cells of escaped objects, and drops those of all but one. */
void flush_escaped(Frame *frame, uint32_t kept);
void flush_variables(Frame *frame, VariableSet variables);
/* Code outside the run keeps its functions, and may call them during any later call. */
void keep_callbacks(Frame *frame, const Value *value);
void await_callbacks(Frame *frame);
/* Before code that is not interpreted in this run, and that may name those variables. */
void forget_shared(Frame *frame, VariableSet variables);
/* A routine that runs only once may have run before: its variables may hold later stores. */
void allow_later_stores(Frame *frame, const Trie *before);

/* tables.c: tables of functions that leave the run. */
/* One that also holds a test, or flags, may say for itself which of its functions can run. */
bool table_has_tests(const Solver *solver, const Symbol *table);
/* An index that is not known may lead past the end that a stripped file's table is given. */
void lose_rows_behind(Frame *frame, const Symbol *table);
/* `row` is an atom of `value`. Returns false, having done nothing, unless it points to a row. */
bool hand_on_row(Frame *frame, const Value *value, const Atom *row, const Cond *when,
                 Handing handing);

/* round_trips.c: answers that a built library leaves in its caller's struct. */
void round_trips_renew(Solver *solver); /* as a round begins */
void round_trip_store(Frame *frame, const SsaInstruction *store, const Value *value);
/* `value` is what memory gave. */
const Value *round_trip_load(Frame *frame, const SsaInstruction *load, const Value *value);

/* flows.c */
/* Each path is weighed against `base`, which both come from. `changes` is 0 for no widening.
 * `phis` has the type of each of the `count` values, or is NULL. Returns whether it changed. */
bool flow_join(Frame *frame, Flow *into, const Flow *more, const Cond *base, size_t count,
               const SsaInstruction *phis, unsigned changes);

/* operands.c: the values of instructions, and what a branch teaches of them. */
const Value *value_of(Frame *frame, SsaValue value);
/* Where it is not known what a pointer points to, that gets an object of its own. */
const Value *address_operand(Frame *frame, SsaValue value);
Computation computation_of(const Frame *frame, const SsaInstruction *instruction);
unsigned width_of(const Frame *frame, SsaValue value);
void set_fact(Frame *frame, SsaValue value, const Value *known);
const Value *twin_fact(Frame *frame, SsaValue comparison);
void assume_value(Frame *frame, SsaValue value, const Value *known);
void assume_truth(Frame *frame, SsaValue value, bool is_set);
/* Notes what a branch or a choice depends on. `truth` is when it goes that way. */
void note_decision(Frame *frame, const Value *value, const Cond *truth, uint32_t successor);
void note_guard(Frame *frame, const Cond *truth, uint32_t successor);

/* instructions.c */
void execute(Frame *frame, const SsaInstruction *instruction);
uint32_t size_in_memory(const Frame *frame, SsaType type);
bool is_scalar(const Frame *frame, const SsaInstruction *instruction);
/* Whether memory may change between two instructions of the body. */
bool may_write_between(const Frame *frame, SsaValue first, SsaValue last, uint32_t widest_store);
/* An object for the running instruction. `byte` is NULL if it is left unset. */
const Value *allocate(Frame *frame, const Value *count, const Value *byte);
/* Data, unless an input may tell of the CPU. */
const Value *unknown_from(Frame *frame, Arguments inputs, unsigned bits, CauseId cause);

const Value *compute_unknown(Frame *frame, const SsaInstruction *instruction);

/* comparisons.c */

/* For the opcodes from SSA_ADD to SSA_LEADING_ZEROS. */
const Value *compute_scalar(Frame *frame, const SsaInstruction *instruction);
/* How far the operand's value counts as data, in a comparison with `other`. */
const Value *compared_with(Frame *frame, SsaValue operand, const Value *value, const Value *other,
                           bool is_equality);

/* blocks.c */
/* Runs the frame's body from its flow, and leaves `returned` and `unwound`. */
void run_body(Frame *frame);
bool has_fuel(const Frame *frame);
bool is_out_of_budget(Execution *run);

/* calls.c */
typedef struct {
    Arguments arguments;
    LinkKind kind;
    bool has_handler;  /* so that `thrown` is wanted */
    bool is_forced_in; /* it runs in place whatever its size */
} Invocation;

typedef struct {
    Atom unknown;         /* what it gives, and may leave in its arguments' objects */
    VariableSet names;    /* that it may read or write */
    const Symbol *symbol; /* NULL unless the run defines it */
} OpaqueCallee;

/* A call that is not interpreted: whatever it is given is handed on. */
void call_opaque(Frame *frame, Arguments arguments, OpaqueCallee callee);
/* Leaves the flow after the call, `results` and `thrown`. */
void call_value(Frame *frame, const Value *target, Invocation call);
void give_results(Frame *frame, const Value *value);
void run_frame(Frame *frame);
/* The private objects that it points to may be filled with that unknown. */
void taint_objects(Frame *frame, const Value *value, const Atom *unknown);
/* For the arguments of a function that is not known. */
Handing handing_by_call(Frame *frame);

/* jumps.c */
/* Code that is not interpreted may call longjmp. `callee` is NULL unless the run defines it. */
void note_unseen_jump(Frame *frame, const Symbol *callee);
/* Whether the frame or a caller in this run has called setjmp. */
bool has_landing(const Frame *frame);
/* Moves the frame to a setjmp that has just run, as a longjmp leaves it, if there is one. */
bool take_second_return(Frame *frame);
/* After a pass over the body. Returns whether the jumps call for another. */
bool settle_landings(Frame *frame, unsigned runs);

/* signals.c */
/* Returns whether a handler may catch the use. If so, it gives when the use runs uncaught, and
 * leaves the path of the CPUs that get past it. */
bool catch_illegal(Frame *frame, const FeatureUse *use, bool is_movable, Cond *uncaught);
/* Before a call that does not run in place. */
void doubt_unseen_probe(Frame *frame, const Symbol *callee);
const Value *unknown_handler(Frame *frame);

/* activations.c */
CallNode *node_of(Frame *frame);
void add_link(Frame *frame, Link link);
void add_occurrence(Frame *frame, OccurrenceList *list, uint32_t index, const Cond *when);
bool is_known_context(Frame *frame, Context context);
/* Links the frame to the activation, which has run if it could. `link.when` is the frame's. */
Activation *activate(Frame *frame, Context context, Link link);
/* For a symbol that anyone may call or read. */
void activate_open(Frame *frame, Symbol *symbol, ActivationKind kind, Link link);
/* Whether nothing can go wrong in it on this path, whatever it does. */
bool is_safe_unread(const Frame *frame, const Symbol *symbol, const Cond *when);
void run_activation(Solver *solver, Activation *activation);

/* effects.c */
/* Once the body has run, and before its objects die. */
void finish_return(Frame *frame);
/* Adds what the frame's returning flow holds. Returns whether that is new to the callers. */
bool keep_effects(Frame *frame, Activation *activation, bool is_first, unsigned changes);
void apply_effects(Frame *frame, const Activation *activation);

/* start.c */
void run_start(Frame *frame);
void run_resolver(Frame *frame);

/* control_models.c */
/* What a catch of that type compares the exception with. Classes' bases are not known. */
const Value *handler_selector(Frame *frame, const Value *type);
/* In machine code, tables that are not read say which types a landing pad is for. The flow is that
 * of an exception which has come to one. */
void doubt_landing(Frame *frame);

/* cpu_models.c */
/* What is computed from MIDR_EL1 may no longer have its bits in their places. */
const Value *model_computed(Frame *frame, const SsaInstruction *instruction, const Value *result);
/* For SSA_EQUAL and SSA_UNEQUAL. NULL unless it compares the model with a number. */
const Value *model_compared(Frame *frame, const Computation *comparison, SsaValue operand,
                            const Value *constant);

/* library.c and probes.c: functions that the run does not define. */
void call_external(Frame *frame, Symbol *symbol, Invocation call);
/* Each of these two returns whether it knows the function. */
bool call_extreme(Frame *frame, const Symbol *symbol, Invocation call);
bool call_probe(Frame *frame, const Symbol *symbol, Invocation call);
const Value *argument_of(const Frame *frame, Invocation call, size_t index);
/* What a load from the bytes of /proc/self/auxv, or through a pointer into cpuinfo, gives. */
const Value *file_field(Frame *frame, const Value *value, const Atom *pointer, uint32_t size);
/* To a comparison, what those files have on every CPU is data. */
const Value *file_compared(Frame *frame, const Value *value, const Value *other);
/* What is computed from a field of the auxiliary vector is not one. */
const Value *forget_auxv_field(Frame *frame, const Value *value);

#endif
