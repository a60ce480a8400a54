/* The CPUs on which the program is run at once, and conditions over them.
 *
 * A world is a set of CPUs. Most lack one feature: every test that would prove it says no, and the
 * other tests go both ways. Code that needs a feature is safe if the world that lacks it never gets
 * there. A condition is thus a few masks, whatever the program does, and cannot grow. */
#ifndef NEONCHECK_SEMA_SOLVER_WORLDS_H
#define NEONCHECK_SEMA_SOLVER_WORLDS_H

#include "sema/gate/summary.h"

__extension__ typedef unsigned __int128 Worlds;

enum { MOST_WORLDS = 128 };

#define ALL_WORLDS (~(Worlds)0)
#define WORLD_ANY ((Worlds)1)  /* every test goes both ways */
#define WORLD_BEST ((Worlds)2) /* every test says yes */
#define WORLD_BARE ((Worlds)4) /* every test for more than the baseline says no */
#define WORLD_MUTE ((Worlds)8) /* every test says no, even one that the baseline passes */

typedef struct {
    const FeatureTable *features;
    FeatureSet baseline;
    unsigned count;
    FeatureSet lacks[MOST_WORLDS];
    Worlds of_feature[MOST_WORLDS]; /* by row */
    FeatureSet has[MOST_WORLDS];    /* the tests for these say yes */
    FeatureSet modelled;            /* those that have a world */
} WorldTable;

void worlds_open(WorldTable *table, const FeatureTable *features, FeatureSet baseline);
/* Each of these two adds the worlds that it names. Past the last, WORLD_ANY stands in. */
Worlds worlds_lacking(WorldTable *table, FeatureSet features);
/* Those that cannot run the use, although they have `given`. */
Worlds worlds_failing(WorldTable *table, const FeatureUse *use, FeatureSet given);
/* Those in which a test that proves the features says no. */
Worlds worlds_without(const WorldTable *table, FeatureSet features);
/* Adds, while there is room, a world that has each of the features. */
void worlds_add_having(WorldTable *table, FeatureSet features);
/* Those in which a test for the features says yes. */
Worlds worlds_with(const WorldTable *table, FeatureSet features);
/* What a CPU lacks if it is in none but these worlds. */
FeatureSet worlds_exclude(const WorldTable *table, Worlds worlds);
/* What its tests say yes to. An extension of SVE may be among these, and still not proved. */
FeatureSet worlds_affirm(const WorldTable *table, Worlds worlds);
/* What a CPU has if it is in none but these worlds. */
FeatureSet worlds_prove(const WorldTable *table, Worlds worlds);

/* How far it is believed that a path can be taken, or that a variable can have a value. */
typedef enum {
    GRADE_ASSUMED, /* only if the user forces it */
    GRADE_DOUBTED, /* something on the way was not read */
    GRADE_EARLY,   /* only if a variable is read before the CPU's answer is stored in it */
    GRADE_COLD,    /* it depends on memory or results that this round does not follow */
    GRADE_SURE,
    GRADE_COUNT
} Grade;

typedef uint32_t CauseId; /* 0 for none */
/* Set in the number of a cause that most likely is mere data, so that any other is named first. */
enum { CAUSE_IS_FAINT = 1 };

/* `at` holds the worlds with at least each grade, so at[0] is all that is possible. */
typedef struct {
    Worlds at[GRADE_COUNT];
    CauseId why[GRADE_SURE]; /* some world has just that grade */
} Cond;

#define NEVER ((Cond){.at = {0}})

static inline Worlds cond_worlds(const Cond *cond) {
    return cond->at[GRADE_ASSUMED];
}

Cond cond_graded(Worlds worlds, Grade grade, CauseId why);

static inline Cond cond_sure(Worlds worlds) {
    return (Cond){{worlds, worlds, worlds, worlds, worlds}};
}

Cond cond_and(const Cond *left, const Cond *right);
Cond cond_or(const Cond *left, const Cond *right);
Cond cond_within(const Cond *cond, Worlds worlds);
/* Sure wherever it is no less believed than `base`, which holds whenever it does. */
Cond cond_given(const Cond *cond, const Cond *base);
/* Sure wherever it has at least that grade. */
Cond cond_trusted(const Cond *cond, Grade least);
/* A path that asks the CPU does not rely on a variable's first value. */
Cond cond_having_asked(const Cond *path);
/* Why the most believed of its doubtful worlds are not sure, or 0. */
CauseId cond_cause(const Cond *cond);
bool cond_equal(const Cond *left, const Cond *right);

#endif
