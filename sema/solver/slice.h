/* What is known of a program before it runs: which functions have to do with a kernel or a test.
 * The others are never interpreted, unless a round finds that a verdict depends on them. */
#ifndef NEONCHECK_SEMA_SOLVER_SLICE_H
#define NEONCHECK_SEMA_SOLVER_SLICE_H

#include "sema/gate/project.h"
#include "sema/solver/causes.h"
#include "sema/solver/value.h"

typedef struct Symbol Symbol;
typedef LIST(Symbol *) SymbolList;
typedef struct RegionContents RegionContents;
typedef struct Code Code;

/* Of the hot variables. Those past the 128th share bits. */
__extension__ typedef unsigned __int128 VariableSet;
#define ALL_VARIABLES (~(VariableSet)0)

/* `size` bytes at `offset` or, with a stride, at each step from there that ends by `end`. */
typedef struct {
    int64_t offset, end;
    uint32_t stride, size;
} Access;

/* A variable, a member of all structs of one type, or the results of a function. It is hot if every
 * function that names it is interpreted, so that all its stores are seen. */
struct Region {
    const char *name;
    Symbol *symbol;   /* NULL for a member */
    uint32_t size;    /* 0 if it has no bound */
    SymbolList users; /* of a member, once one is hot */
    Region *untyped;  /* of a member: the same bytes of first values whose struct is not known */
    bool is_hot, is_wanted;
    bool is_in_doubt;      /* it is wanted for what reads it, and not for the answers in it */
    LIST(Access) answers;  /* where what is stored in it depends on the CPU */
    LIST(Access) settings; /* the places that region_keep_apart was given */
    bool meets_answers;    /* as a mask does, or a word that overrides them */
    bool holds_flags;      /* some of that is integers */
    bool is_of_library;    /* va_start or the compiled part of the C++ library also writes it */
    bool is_lost;          /* its address went where it is not followed */
    bool is_exposed;       /* it was copied, or read by such code */
    CauseId cold;
    RegionContents *contents; /* in this round */
};

static inline bool has_only_seen_readers(const Region *region) {
    return region->is_hot && !region->is_lost && !region->is_exposed;
}

enum { FAR = UINT8_MAX };

struct Symbol {
    ProjectFunction *function;  /* NULL if the run does not define it */
    const Reference *reference; /* the first to one that it does not */
    uint32_t object, first_mention;
    /* In calls or references: to code that needs more, and to a test or a hot region. */
    uint8_t kernel_distance, test_distance;
    uint8_t system_distance; /* likewise, to a function that asks the system */
    bool is_prober, reads_cpu_file, is_main, calls_pointer, can_return, returns_pointer;
    bool has_own_needs, sets_jump, catches_signals;
    bool may_jump;      /* it, or what it leads to, may call longjmp */
    bool mixes_answers; /* with something that is not followed, as some round has seen */
    bool was_interpreted, returns_answer; /* in some round */
    bool gave_answer;                     /* likewise, and its result was seen to be one */
    bool may_see_answers; /* it leads to a test, or to a variable that got one's answer */
    bool is_picked;       /* a missing function in a row of a table that the CPU's answers select */
    bool names_missing;   /* it is, or its unit leads from it to, a function that the run lacks */
    uint32_t parameters;  /* a bit for each of the first that its body reads */
    Worlds wants;         /* the worlds that it, or what it leads to, may not run in */
    VariableSet names;    /* that it may read or write; of a variable, also itself */
    VariableSet own;
    Region region;
    Code *code;
    const struct LibraryFunction *model; /* of one that the run does not define */
    CauseId blur;
    unsigned context_count; /* in this round */
    uint64_t work_in_place; /* likewise */
    bool is_activated;
    bool is_being_handed; /* a table, whose rows may point to each other */
};

/* How much of the relevant code a round interprets. */
typedef enum {
    EFFORT_NEAR, /* only what is within two calls of a test or a kernel, and is no kernel */
    EFFORT_ALL,
    EFFORT_CLOSE /* with most calls run in place */
} Effort;

/* A place that names a symbol. */
typedef struct {
    const Symbol *owner;
    const Reference *reference;
} Mention;

typedef struct {
    Arena *arena;
    const Project *project;
    const Program *program;
    WorldTable worlds;
    SymbolList symbols;     /* by object, from 1; those of the program come first, by number */
    LIST(Mention) mentions; /* from 1 */
    LIST(Region *) members; /* from 1 */
    Map externals, member_numbers;
    bool has_member_users;
    bool catches_signals, catches_illegal; /* some function sets a handler; one for SIGILL */
    Effort effort;
    bool is_small; /* so that EFFORT_CLOSE is worth trying */
} Slice;

/* Returns whether any function needs more than the baseline. */
bool slice_open(Slice *slice, Arena *arena, const Project *project, const Program *program);
/* Makes the wanted regions hot, and finds what is then to be interpreted. */
void slice_update(Slice *slice);
/* Sets `may_see_answers` by what the rounds have found so far. */
void slice_spread_answers(Slice *slice);

static inline Symbol *symbol_at(const Slice *slice, uint32_t object) {
    return slice->symbols.items[object - 1];
}

static inline Symbol *symbol_of(const Slice *slice, const ProjectFunction *function) {
    return slice->symbols.items[function->number];
}

static inline Region *member_at(const Slice *slice, uint32_t member) {
    return slice->members.items[member - 1];
}

static inline bool symbol_leads(const Symbol *symbol) {
    return symbol->kernel_distance != FAR;
}

static inline bool symbol_asks(const Symbol *symbol) {
    return symbol->test_distance != FAR;
}

static inline bool symbol_is_relevant(const Symbol *symbol) {
    return symbol_leads(symbol) || symbol_asks(symbol);
}

/* Whether it may be the test for a kernel beside it. One that only sets up a context is not. */
static inline bool symbol_may_test(const Symbol *symbol) {
    return symbol->test_distance <= 1 && !symbol_leads(symbol) &&
           (!symbol->was_interpreted || symbol->returns_answer);
}

static inline bool symbol_is_far(const Slice *slice, const Symbol *symbol) {
    bool is_leaf = symbol->function && symbol->function->is_dispatched && !symbol_asks(symbol);
    return slice->effort == EFFORT_NEAR &&
           (is_leaf || (symbol->kernel_distance > 2 && symbol->test_distance > 2));
}

static inline bool symbol_is(const Symbol *symbol, SummaryKind kind) {
    return symbol->function
               ? symbol->function->summary->kind == kind
               : (symbol->reference->kind == REFERENCE_VARIABLE) == (kind == SUMMARY_VARIABLE) &&
                     kind != SUMMARY_CONSTANT;
}

/* Only its own library can name what is hidden, so a run on all of that has its users. */
static inline bool is_open_to_outside(const Slice *slice, const ProjectFunction *function) {
    return function->summary->is_exported &&
           !(function->summary->is_hidden && slice->project->is_whole);
}

/* Asks for it to be hot in the next round. Returns whether that is new. Data that many functions
 * name is not worth following. */
bool slice_want(Slice *slice, Region *region);

/* Of one that the run does not define: whether it is the project's own function. */
bool is_missing(const Reference *reference);
Symbol *symbol_external(Slice *slice, const Reference *reference);
uint32_t member_number(Slice *slice, const SsaMember *member);

/* What a use needs beyond the baseline. 0 if missing-feature reports it. */
FeatureSet use_needs(const Project *project, const ProjectFunction *function,
                     const FeatureUse *use);
/* What a dispatched function's flags or attribute let the compiler emit in it. */
FeatureSet compiler_may_use(const ProjectFunction *function);

#endif
