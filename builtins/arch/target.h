/* What a set of flags enables, and the way to ask Clang about it. */
#ifndef NEONCHECK_BUILTINS_ARCH_TARGET_H
#define NEONCHECK_BUILTINS_ARCH_TARGET_H

#include "builtins/arch/features.h"
#include "support/map.h"

typedef struct Arch Arch;

typedef struct {
    const Arch *arch;
    const char *triple;
    const char *name; /* for messages: "armv8.2-a+fp16", "cortex-a53", "armv7-a with neon" */
    StringList flags; /* only those that choose the target, with the triple first */
    bool is_big_endian;
    FeatureSet features; /* those whose intrinsics Clang accepts */
    /* Those whose instructions may be emitted and run. armv8-a+rdm has v8.1a only here. */
    FeatureSet hardware;
    /* `hardware`, and the features that only assembly shows. A baseline is judged by these. */
    FeatureSet instructions;
    Map macros; /* the predefined ones, each with its tokens */
    StringList macro_names;
    const char *unknown; /* why code for it cannot be judged, though Clang takes it; or NULL */
} Target;

/* What one function is compiled for. */
typedef struct {
    FeatureSet features;
    const char *attribute;  /* the text of target("..."), its own or inherited, or NULL */
    bool is_multiversioned; /* target_version or target_clones: the loader dispatches */
    const Arch *arch;
} FunctionTarget;

/* Asks Clang, once for each question. prober_open in sema/target/ makes one. */
typedef struct Prober {
    Arena arena; /* holds every target and error that it gives */
    const Target *(*ask)(struct Prober *prober, StringList flags, const char **error);
} Prober;

/* Reads the target flags among `flags`, each in its joined form. NULL if Clang refuses one. */
const Target *target_from_flags(Prober *prober, StringList flags, const char **error);
/* The same for a triple and flags that are separated by spaces. */
const Target *target_from_words(Prober *prober, const char *triple, const char *words,
                                const char **error);
/* The same target with more flags after its own. NULL if Clang refuses them. */
const Target *target_with_flags(Prober *prober, const Target *target, StringList flags);

/* The value of the target's last flag with that prefix, such as "-march=", or NULL. */
const char *target_option(const Target *target, const char *prefix);
bool target_defines(const Target *target, const char *macro);

#endif
