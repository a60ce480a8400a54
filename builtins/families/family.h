/* One family of builtins, as its descriptor tells it. Each has a folder here and a row in
 * families.def. The core rules judge a call through the descriptor alone. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_FAMILY_H
#define NEONCHECK_BUILTINS_FAMILIES_FAMILY_H

#include "builtins/families/catalog.h"
#include "builtins/families/operand.h"
#include "builtins/families/sheet.h"
#include "builtins/records/registry.h"
#include "builtins/records/type_string.h"

typedef enum {
#define FAMILY(id, descriptor) FAMILY_##id,
#include "builtins/families/families.def"
#undef FAMILY
    FAMILY_COUNT
} FamilyId;

/* Bit n stands for the family whose id is n. */
typedef unsigned FamilySet;

/* How to word what a target lacks. Either may be NULL. */
typedef struct {
    const char *complaint; /* what follows the call's name */
    const char *help;
} Lack;

/* What is the same for every call of one of a family's functions. */
typedef struct {
    const Family *family;
    const char *name;
    const Registry *registry;   /* the records that judge it */
    const Intrinsic *intrinsic; /* for one that the catalog has on this architecture */
    const Builtin *builtin;     /* for one that the registry has */
    const Signature *signature; /* the builtin's */
    StringList macros;          /* of a header's, that stand for the builtin */
    const Arch *arch;
    Lack absence; /* has a complaint if no feature would bring it to the unit's target */
} Callee;

typedef struct {
    bool is_known;
    long long value;
} Constant;

/* Why an immediate may not have its value. */
typedef struct {
    const char *valid; /* what follows "must be": "from 0 to 3" */
    const char *help;
    bool is_missed_by_clang;
    bool needs_emission; /* it does no harm where no code is generated */
    const char *value;   /* NULL to show it in decimal */
} Refusal;

/* The mode of SME that a function runs in. */
typedef enum { MODE_NORMAL, MODE_STREAMING, MODE_EITHER } Mode;

typedef struct {
    FeatureSet needs; /* in the function's mode; or if that forbids the call, in `allowed_in` */
    unsigned state;   /* what the call does with ZA and ZT0 */
    bool is_forbidden;
    Mode allowed_in;
    FeatureSet lacks; /* what would allow it in the function's mode too, or 0 if nothing would */
} ModeVerdict;

struct Family {
    FamilyId id;
    const char *title;   /* "NEON" */
    const char *article; /* before the title, if it is not "a" */
    ArchSet arches;
    FeatureSet base;      /* what all its plain calls need */
    bool is_in_gcc_model; /* data/gcc/ tells which of its intrinsics GCC has */

    const char *builtin_prefix;
    const Registry *(*records)(void); /* those of the linked Clang */

    FeatureSet (*needs)(Arena *arena, const Callee *callee, const Arch *arch, FeatureSet enabled);
    /* Whether the argument at `index`, which is known, is one that the callee refuses. */
    bool (*refuses)(Arena *arena, const Callee *callee, const Target *target,
                    const Constant *arguments, unsigned index, Refusal *refusal);

    /* The rest may be NULL. The first three go together. */
    const Catalog *catalog;
    const char *name_start;   /* of every intrinsic in the catalog */
    const char *other_starts; /* the names that start otherwise, as a list of words, or NULL */
    /* Whether a word beside ## looks like the start or the end of an intrinsic's name. */
    bool (*is_name_piece)(const char *word, size_t size);
    /* The header of Clang's that declares a function of the family's outside the catalog, or NULL.
     */
    const char *(*header_of)(const char *name);
    const char *header_guard; /* the macro that this header defines */
    /* It shares names and types with this family, and takes its place on a target that has `base`.
     */
    const Family *replaces;
    /* Finds the intrinsic, the builtin and the signature, where these depend on the architecture.
     */
    void (*resolve)(Arena *arena, Callee *callee);
    /* Why the target cannot have it. A family that replaces another answers for both. */
    Lack (*absence)(Arena *arena, const Callee *callee, const Target *target);
    /* How many bytes an intrinsic surely touches through its first argument, or 0. */
    long long (*access_size)(const Callee *callee);
    /* By how many edits an undeclared name may miss an intrinsic's and still be meant as one. */
    size_t (*typo_limit)(const char *name);
    /* Whether it exists on the family's other architectures only. */
    bool (*is_absent)(const Callee *callee, const Arch *arch);
    /* "lane" or "shift". NULL where the argument's number must do. */
    const char *(*immediate_role)(const Callee *callee, unsigned index);
    /* What to call instead when an immediate must vary, or NULL. */
    const char *(*variable_form)(const Callee *callee);
    /* If Clang's complaint is of features that a function lacks: which, and what needs them. */
    const char *(*lacked_in)(Arena *arena, const char *complaint, FeatureSet *features);
    /* Takes the place of `needs` inside a function, on an architecture that has modes. */
    ModeVerdict (*in_mode)(Arena *arena, const Callee *callee, Mode mode, FeatureSet enabled);

    /* `callee` is NULL for what lacked_in found. */
    Lack (*describe_lack)(Arena *arena, const Callee *callee, const Target *target,
                          FeatureSet missing);

    /* For a family with no catalog. `misfit` takes the place of the core rules on types. */
    Misfit (*misfit)(Arena *arena, const Callee *callee, unsigned index,
                     const PassedValue *operand);
    /* Bit n is set if argument n must fold to a constant, though the record does not mark it. */
    unsigned (*folded_arguments)(const Callee *callee);
    /* What a constant that is valid here needs of other targets. */
    FeatureSet (*value_needs)(const Callee *callee, unsigned index, long long value,
                              FeatureSet enabled);
    /* The macros in Clang's headers that stand for a builtin, or all of them for NULL. They may
     * wrap its arguments and its result in calls of glue. */
    StringList (*macros_for)(Arena *arena, const char *builtin);
    bool (*is_glue)(const char *builtin);
    /* False if the name is not its own. `arguments` are those of a call, as text, or NULL. */
    bool (*describe)(Arena *arena, const char *name, const StringList *arguments, Sheet *sheet);
    /* What the intrinsic of that full name does: see meaning.h. */
    struct Meaning (*meaning)(const char *name);
    bool follows_calls; /* see sema/ast/reach.h */

    /* Its types, if they have names. Given the lanes and Clang's spelling of a vector type,
     * `owns_vector` tells whether that is one of them, and may correct the lanes' kind. */
    bool (*type_named)(const char *name, VectorType *type);
    const char *(*type_name)(Arena *arena, VectorType type);
    bool (*owns_vector)(const char *spelling, VectorType *type);
    /* What its header needs to declare a type, or 0 if it never does. */
    FeatureSet (*type_needs)(VectorType type);
    /* How to make a vector from a number, or else from a pointer. */
    const char *(*vector_from)(Arena *arena, VectorType type, bool is_from_number);

    /* Its types that have no size, and convert to no other. The first takes the user's spelling or
     * Clang's, and gives the user's. The second tells how to get one. Both may return NULL. */
    const char *(*sizeless_name)(Arena *arena, const char *spelling);
    const char *(*sizeless_from)(Arena *arena, const char *wanted, const char *given);
};

#define FAMILY(id, descriptor) extern const Family descriptor;
#include "builtins/families/families.def"
#undef FAMILY

extern const Family *const families[FAMILY_COUNT];

/* Loops with `family` pointing at each family of the architecture, or at all for NULL. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define EACH_FAMILY(family, arch)                                                                  \
    for (const Family *family = family_after(NULL, (arch)); family;                                \
         (family) = family_after((family), (arch)))
/* NOLINTEND(bugprone-macro-parentheses) */
const Family *family_after(const Family *family, const Arch *arch);

/* Each returns NULL if there is none, and takes NULL for any architecture. */
const Family *family_of_name(const Arch *arch, const char *name); /* intrinsic or builtin */
const Family *family_of_builtin(const Arch *arch, const char *name);
const Family *family_of_type(const Arch *arch, const char *name, VectorType *type);
const Family *family_of_sizeless(Arena *arena, const char *spelling, const char **name);
/* The first definition of that name in any catalog, or NULL. */
const Intrinsic *intrinsic_named(const char *name, size_t length);

/* All families, but of two that share names only the one whose names they are on the target. */
FamilySet families_serving(const Target *target);
const Intrinsic *intrinsic_among(FamilySet set, const char *name, size_t length);
/* These three are like those above, and prefer the families that serve the target. */
const Intrinsic *intrinsic_for(const Target *target, const char *name, size_t length);
const Family *family_of_name_for(const Target *target, const char *name);
const Family *family_of_type_for(const Target *target, const char *name, VectorType *type);
Lack callee_absence(Arena *arena, const Callee *callee, const Target *target);

const char *family_header_of(const Family *family, const char *name);
/* `given`, which --records may have loaded, if it has records of the family. Else its own. */
const Registry *family_registry(const Family *family, const Registry *given);
Callee callee_named(Arena *arena, const Family *family, const Registry *given, const Arch *arch,
                    const char *name);
/* An overloaded intrinsic is named after the builtin that it stands for. */
const char *callee_full_name(const Callee *callee);

#endif
