/* One instruction set, as its descriptor tells it. Each has a folder here and a row in arches.def.
 * AArch64 and 32-bit Arm are two, which share a folder and a table of features. */
#ifndef NEONCHECK_BUILTINS_ARCH_ARCH_H
#define NEONCHECK_BUILTINS_ARCH_ARCH_H

#include "builtins/arch/machine_flags.h"
#include "builtins/arch/target.h"
#include "support/stored.h"

typedef enum {
#define ARCH(id, descriptor) ARCH_##id,
#include "builtins/arch/arches.def"
#undef ARCH
    ARCH_COUNT
} ArchId;
STORED_ENUM(ArchId, ARCH_COUNT - 1)
static inline CODER(FeatureSet) {
    uint64_t lower = code_number(codec, (uint64_t)*value);
    uint64_t upper = code_number(codec, (uint64_t)(*value >> 64));
    if (codec->is_reading) {
        *value = (FeatureSet)upper << 64 | lower;
    }
}

/* Bit n stands for the architecture whose id is n. */
typedef unsigned ArchSet;
#define ARCH_BIT(id) (1U << (id))

struct Arch {
    ArchId id;
    const char *name;  /* for scripts: "arm32" */
    const char *title; /* for people: "32-bit Arm" */
    const FeatureTable *features;
    FeatureSet universal; /* what each of its CPUs has */
    ArchSet also_runs;    /* the others that its CPUs may run, under the same names */

    const struct ObjectAbi *objects; /* NULL if its built files are not read */

    const char *triple; /* the usual one */
    const char *macro;  /* which Clang predefines for it */
    /* These four are lists of words. A word that ends in a star stands for all that start so. */
    const char *triples;
    const char *target_flags; /* those that choose a target, besides --target= */
    const char *parser_flags; /* which every parse needs */
    const char *switches;     /* the -m flags that go into MachineFlags.switches */

    /* These four are lists of words too, or NULL. */
    const char *path_words;    /* that mark a file or a folder as its alone */
    const char *mode_switches; /* a file's own switches that hold under --for too */
    const char *compilers;     /* whose names tell the architecture, though they hold no triple */
    const char *idle_flags;    /* its compilers' own, which bear on nothing that we check */
    bool has_only_clang;       /* so --compilers passes it by */
    bool is_built_for_each;    /* a program holds a build for each CPU, and the loader picks one */

    /* Rewrites a unit's flags for the parser, perhaps with an -include. May be NULL. */
    StringList (*adapt_flags)(Arena *arena, const Target *target, StringList flags);

    /* Whether flags that name no triple could only be meant for it. */
    bool (*claims_flags)(const MachineFlags *machine);
    /* The flags with which Clang means the same, --target= first. The machine has a triple. */
    StringList (*flags_for_clang)(Arena *arena, const MachineFlags *machine, bool is_for_gcc);

    /* Gives a probed target its name, and what Clang's macros do not tell. */
    void (*complete_target)(Arena *arena, Target *target);
    /* NULL, and no error, for a name that is left to the architectures before it. */
    const Target *(*target_named)(Prober *prober, const char *name, const char **error);
    /* The CPUs and devices that reports list. */
    StringList (*known_targets)(Arena *arena);
    /* "; did you mean ...?" for the value of a -march or -mcpu that Clang refuses, or "". */
    const char *(*suggest_target)(Arena *arena, const char *value);
    /* The name of the smallest target that has the features. */
    const char *(*smallest_target)(Arena *arena, FeatureSet features);
    /* The flags that add features: "-march=armv8.2-a+bf16". They are separated by spaces and
     * override the target's own. The target may have nothing but its `arch`. */
    const char *(*flags_adding)(Arena *arena, const Target *target, FeatureSet features);
    /* The features of a function under target("attribute"). */
    FeatureSet (*attribute_features)(Arena *arena, Prober *prober, const Target *target,
                                     const char *attribute);
};

#define ARCH(id, descriptor) extern const Arch descriptor;
#include "builtins/arch/arches.def"
#undef ARCH

extern const Arch *const arches[ARCH_COUNT];

typedef const Arch *ArchRef; /* may be NULL */
CODER(ArchRef);

/* Each returns NULL if there is none. */
const Arch *arch_named(const char *name);
const Arch *arch_of_triple(const char *triple);
const Arch *arch_of_compiler(const char *name);
/* Whether code for one may be meant for the other too, as with AArch64 and 32-bit Arm. */
bool arches_are_kin(const Arch *left, const Arch *right);

/* An architecture's level, a CPU or a device, as --for and --baseline name them. */
const Target *target_from_name(Prober *prober, const char *name, const char **error);
/* What the name of a target means on an architecture, as cortex-a53 does on 32-bit Arm; or NULL. */
const Target *target_on(Prober *prober, const Target *named, const Arch *arch);
const char *smallest_target_flags(Arena *arena, const Arch *arch, FeatureSet features);

/* Features that the user named without naming an architecture. */
typedef struct {
    FeatureSet on[ARCH_COUNT];
} NamedFeatures;
CODER(NamedFeatures);

/* False if no architecture has it. */
bool named_features_add(NamedFeatures *named, const char *name);
NamedFeatures named_features_of(const Arch *arch, FeatureSet features);
bool named_features_are_empty(const NamedFeatures *named);
/* Sorted. */
StringList named_features_names(Arena *arena, const NamedFeatures *named);

#endif
