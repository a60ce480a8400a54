/* The summaries of all units, linked and laid against a policy. */
#ifndef NEONCHECK_SEMA_GATE_PROJECT_H
#define NEONCHECK_SEMA_GATE_PROJECT_H

#include "sema/gate/policy.h"
#include "sema/gate/summary.h"
#include "support/map.h"

#define ALL_FEATURES (~(FeatureSet)0)

typedef struct ProjectFunction ProjectFunction;
typedef LIST(ProjectFunction *) FunctionList;

/* The units that are linked together: those of one architecture and one --for target. */
typedef struct {
    const Arch *arch;
    FunctionList functions;
} Program;

typedef struct {
    /* The driver gives these. */
    const char *file;
    StringList flags;
    const char *target;               /* the --for name that chose its flags, or NULL */
    const char *target_name, *triple; /* NULL if Clang refused its flags */
    const Arch *arch;                 /* the default one in that case */
    bool has_failed;
    FeatureSet enabled;
    SummaryList summaries;
    FeatureSet baseline; /* ALL_FEATURES if none applies */
    const char *library; /* what it is linked into, or NULL if that is not known */
    unsigned repeats;    /* further commands that compile it with the same flags */
    const char *member;  /* its name in the package that is its file, or NULL */
    bool is_linked;      /* a built library or program */

    /* The features that path allowances give the whole file, and the first such allowance. */
    FeatureSet allowed;
    const Allowance *allowance;
    LIST(ProjectFunction) functions;
} ProjectUnit;

typedef LIST(ProjectUnit) ProjectUnitList;

/* A function or a variable. */
struct ProjectFunction {
    const FunctionSummary *summary;
    const ProjectUnit *unit;
    size_t number; /* within its program */
    /* What each reference names: nothing, one definition, or rivals of which one is linked. */
    const FunctionList **targets;
    FunctionList users;         /* the others that refer to it */
    bool is_duplicate;          /* an equal definition in another unit stands for it */
    const Allowance *allowance; /* one that covers it, by its name if any does */
    FeatureSet allowed;         /* by all of them, with what those features imply */

    /* Set by project_solve. */
    bool is_dispatched;
    FeatureSet ceiling;   /* what it may use, whoever calls it */
    FeatureSet *excess;   /* for each use: what no baseline, test or dispatching provides */
    bool is_doubted;      /* it runs more than the baseline under a condition that was not read */
    bool is_entered;      /* some code of the run leads to it */
    FeatureSet tested;    /* what the tests give on the ways to its excess */
    FeatureSet unguarded; /* what its unguarded entries lack */
    FeatureSet reach;     /* what it uses, itself or through untested calls within its unit */
};

typedef enum { ENTRY_PROVED, ENTRY_UNVERIFIED, ENTRY_UNGUARDED, ENTRY_VERDICT_COUNT } EntryVerdict;
typedef enum { ENTRY_CALL, ENTRY_ADDRESS, ENTRY_START, ENTRY_USE } EntryKind;

/* A branch on the CPU's answers, or else the place that asks for one. */
typedef struct {
    Span span;
    FeatureSet gives;
} EntryTest;

/* A place where code calls something that needs more than the baseline, or hands on its address. */
typedef struct {
    EntryVerdict verdict;
    EntryKind kind;
    const ProjectFunction *function; /* which holds the place */
    Span span;
    const char *callee;
    const char *intrinsic; /* the first that needs a missing feature, or NULL */
    FeatureSet tested, missing;
    bool is_only_flags;          /* no intrinsic needs what is missing; the compiler may use it */
    const char *reason, *remedy; /* if it is unverified */
    NoteList chain;              /* unless it is proved */
    FeatureSet needs;            /* beyond the baseline */
    LIST(EntryTest) tests;
    StringList assumptions; /* that its proof rests on */
    Span cause;   /* of `reason`; entries with one cause have equal reasons. It may have no file */
    bool is_dead; /* proved, since no CPU gets there */
    const ProjectFunction *target; /* the callee, or NULL for ENTRY_USE */
    FeatureSet excluded;           /* no CPU with one of these gets there */
} DispatchEntry;

typedef struct {
    size_t of[ENTRY_VERDICT_COUNT];
} EntryCounts;

typedef struct Project {
    Arena *arena;
    const Policy *policy;
    bool counts_rejected_calls; /* those that need more than their function is compiled with */
    bool is_whole;              /* all that the build compiles was read */
    size_t budget; /* of the solver's work, or 0 for the usual. With 1, entries are only listed */
    ProjectUnitList units;
    LIST(Program *) programs;
    FunctionList functions;
    LIST(DispatchEntry) entries;
    StringList
        undefined_functions; /* functions that CPU tests choose and that the run does not define */
    bool *is_allowance_used; /* for each of the policy's */
    FindingList findings;
    Map reported;
} Project;

/* Finds the allowances of each unit and function. */
Project *project_open(Arena *arena, const Policy *policy, ProjectUnitList units);

/* Of those that its units are for, the first in arches.def; of Arm's two, the commoner. */
const Arch *project_arch(const Project *project);

/* What a unit's flags let the compiler emit beyond the baseline and the allowances.
 * `allowance`, which may be NULL, gets the one that falls short. */
FeatureSet unit_excess(const ProjectUnit *unit, const Allowance **allowance);
/* What a use needs beyond `given`, by the alternative that is nearest to it. */
FeatureSet use_lacks(const FeatureUse *use, FeatureSet given);

/* "vdotq_u32", or for a built file "udot at 0x4a0 in sum". */
const char *use_phrase(Arena *arena, const ProjectFunction *function, const FeatureUse *use);

/* Fills in the targets and the function. A finding that several units share is kept once.
 * `unit` and `function` may be NULL. */
void project_report(Project *project, const ProjectUnit *unit, const ProjectFunction *function,
                    Finding finding);
Note allowance_note(Arena *arena, const Allowance *allowance, const Arch *arch);

#endif
