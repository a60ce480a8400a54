/* The lattice of abstract values.
 *
 * A value parts the worlds, and gives each part a set of atoms: all that it may be there. An atom
 * is an integer of which some bits are known, or a pointer into an object. A join only adds atoms
 * or forgets bits. Widening leaves one integer of each grade and one pointer for each object, and
 * those can change only a bounded number of times, so every loop ends.
 *
 * Values and sets are interned: equal ones are one pointer. */
#ifndef NEONCHECK_SEMA_SOLVER_VALUE_H
#define NEONCHECK_SEMA_SOLVER_VALUE_H

#include "sema/solver/worlds.h"

/* Where an atom's unknown bits come from, which says what a branch on them is worth. */
typedef enum {
    ORIGIN_DATA,     /* they can be anything on any CPU */
    ORIGIN_BLURRED,  /* not followed; data, unless they meet an answer of the CPU */
    ORIGIN_MERGED,   /* each can be either, but not all patterns occur */
    ORIGIN_COLD,     /* a further round can follow them */
    ORIGIN_OUTSIDE,  /* from the user, or a caller outside the run */
    ORIGIN_CALLBACK, /* from a caller that calls through a pointer */
    ORIGIN_DOUBT     /* they may tell of the CPU */
} Origin;

typedef struct {
    uint8_t is_pointer;
    uint8_t grade, origin;
    uint8_t is_vague; /* a pointer that may be null, or equal to any other */
    CauseId why;      /* of its grade */
    CauseId cause;    /* of its origin */
    int32_t start;    /* of a pointer: the offset at which its member starts */
    uint64_t ones, unknown;
    uint32_t object; /* 0 if it is not known */
    uint32_t member; /* the innermost that it was taken from, or 0 */
    int32_t offset;
    uint32_t stride;    /* if not 0, any multiple of it may be added to the offset */
    uint32_t mention;   /* the place that named the function or table, or 0 */
    uint16_t is_loose;  /* it stands for several doubted integers, of which only one may be true */
    uint16_t is_spread; /* the stride moves its member too, as in an array of structs */
} Atom;

typedef struct Value Value;

typedef struct {
    const Value *everywhere;
    bool has_pointer;
    uint8_t origin; /* the worst */
    size_t count;
    Atom items[];
} Set;

typedef struct {
    Worlds worlds;
    const Set *set;
    uintptr_t unused;
} Part;

/* A world that is in no part does not get to where the value is. */
struct Value {
    bool has_pointer;
    uint8_t origin;
    size_t count;
    const Part *items;
};

typedef struct {
    struct {
        uint64_t hash;
        const void *item;
    } *slots;
    size_t count, capacity;
} InternTable;

/* An operation on interned operands. Most code repeats a few, on data of which nothing is known. */
typedef struct {
    const void *left, *right;
    uint64_t operation;
} ValueQuery;

typedef struct Values Values;
typedef const void *Answerer(Values *values, const ValueQuery *question);

typedef struct {
    ValueQuery question;
    Answerer *answer;
    CauseId blur;
    uint32_t work;
    const void *result;
} Memo;

struct Values {
    Arena *arena;
    InternTable sets, values;
    Memo *memos;
    LIST(Atom) bag;
    CauseId blur;  /* for what is lost in the function that is running */
    uint64_t work; /* counts against the budget */
    size_t bytes;
    const Value *nothing, *zero, *one, *data;
};

void values_open(Values *values, Arena *arena);

/* What `answer` gives. The work is counted as if it ran each time, so that no verdict depends on
 * which results are remembered. */
const void *values_recall(Values *values, ValueQuery question, Answerer *answer);

static inline uint64_t mask_of(unsigned bits) {
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

static inline Atom atom_number(uint64_t number) {
    return (Atom){.grade = GRADE_SURE, .ones = number};
}

static inline Atom atom_unknown(unsigned bits, Origin origin, CauseId cause) {
    return (Atom){
        .grade = GRADE_SURE, .origin = (uint8_t)origin, .cause = cause, .unknown = mask_of(bits)};
}

static inline Atom atom_pointer(uint32_t object, int32_t offset) {
    return (Atom){.is_pointer = true, .grade = GRADE_SURE, .object = object, .offset = offset};
}

static inline bool atom_is_number(const Atom *atom) {
    return !atom->is_pointer && !atom->unknown;
}

static inline void atom_cap_grade(Atom *atom, Grade grade, CauseId why) {
    if (grade < atom->grade) {
        atom->grade = (uint8_t)grade;
        atom->why = why;
    }
}

static inline void atom_taint(Atom *atom, Origin origin, CauseId cause) {
    if (origin > atom->origin) {
        atom->origin = (uint8_t)origin;
        atom->cause = cause;
    }
}

/* Atoms are gathered in one bag, which bag_finish empties. */
void bag_add(Values *values, Atom atom);
const Set *bag_finish(Values *values);

/* Gathers sets by world. It is large, so mix_open starts it. */
typedef struct {
    Values *values;
    size_t count;
    Part items[MOST_WORLDS];
} Mix;

static inline void mix_open(Mix *mix, Values *values) {
    mix->values = values;
    mix->count = 0;
}

void mix_add_set(Mix *mix, Worlds worlds, const Set *set);
void mix_add_value(Mix *mix, Worlds worlds, const Value *value);
/* The value where the condition holds, and no more believed than it. */
void mix_add_when(Mix *mix, const Cond *when, const Value *value);
/* A value that is the same in all its worlds is extended to the others. */
const Value *mix_finish(Mix *mix);
const Value *mix_finish_partial(Mix *mix);

const Value *value_of_atom(Values *values, Atom atom);

static inline const Value *value_number(Values *values, uint64_t number) {
    return value_of_atom(values, atom_number(number));
}

static inline const Value *value_unknown(Values *values, unsigned bits, Origin origin,
                                         CauseId cause) {
    return value_of_atom(values, atom_unknown(bits, origin, cause));
}

static inline bool value_tells_of_cpu(const Value *value) {
    return value->count > 1;
}

/* Also, no CPU has mere data in it, as when a kernel and its fallback return different things. */
bool value_is_flags(const Value *value);

/* Its only atom, or NULL. */
static inline const Atom *value_atom(const Value *value) {
    return value->count == 1 && value->items->set->count == 1 ? value->items->set->items : NULL;
}

bool value_is_number(const Value *value, uint64_t *number);
Worlds value_worlds(const Value *value);

/* Changes each atom, and drops those for which it returns false. It must not use the bag. */
typedef bool AtomChange(Atom *atom, const void *context);
const Value *value_change(Values *values, const Value *value, AtomChange *change,
                          const void *context);
const Value *value_cap_grade(Values *values, const Value *value, Grade grade, CauseId why);

/* Its unknown bits may tell of the CPU, where their origin is from `least` to `most`. Those that a
 * further round can follow are left to that. */
const Value *value_doubt(Values *values, const Value *value, Origin least, Origin most,
                         CauseId cause);
const Value *value_without_null(Values *values, const Value *value);

const Value *value_join(Values *values, const Value *left, const Value *right);
/* Where two paths meet. */
const Value *value_choose(Values *values, const Cond *left_when, const Value *left,
                          const Cond *right_when, const Value *right);
/* `joined` includes `old`. The more often it has changed, the more is forgotten. Of `bits`, those
 * above one that changed may be forgotten too. */
const Value *value_widen(Values *values, const Value *old, const Value *joined, unsigned bits,
                         unsigned changes);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first two arguments are declared. */
#define EACH_ATOM(part, atom, value)                                                               \
    for (const Part *part = (value)->items; (part) != (value)->items + (value)->count; (part)++)   \
        for (const Atom *atom = (part)->set->items;                                                \
             (atom) != (part)->set->items + (part)->set->count; (atom)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
