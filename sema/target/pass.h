/* One reading of a unit, as one compiler would preprocess it. */
#ifndef NEONCHECK_SEMA_TARGET_PASS_H
#define NEONCHECK_SEMA_TARGET_PASS_H

#include "builtins/arch/arm/gcc.h"
#include "sema/gate/unit.h"

/* A file of assembly has one pass, AS_ASSEMBLER. */
typedef enum { AS_CLANG = 1, AS_GCC = 2, AS_MSVC = 4, AS_ASSEMBLER = 8 } Compiler;

typedef struct {
    const Unit *unit;
    const Checks *checks;
    const Target *target;
    Compiler compiler;
    struct Frontend *frontend; /* spares it runs of the clang program; may be NULL */
    const GccRelease *gcc;     /* with its settings for the whole file, in a pass as GCC */
    GccIsa gcc_isa;
    /* The precompiled prefix that stands for the unit's first bytes, or NULL. */
    const struct Prefix *prefix;
    size_t prefix_size;
    const struct Prefix *library; /* the precompiled standard headers, beneath any prefix */
    bool is_prefix;               /* the unit is the source of a prefix */
    bool is_strict;               /* see sema/rules/hidden_calls.h */
    bool seeks_implicit_calls; /* an earlier parse had one of which Clang was told to keep quiet */
    bool defers_summaries; /* they will probably come from a later pass, through GCC's branches */
} Pass;

/* Else only vector work makes it ask for the IR. */
static inline bool expects_summaries(const Pass *pass) {
    return !pass->checks->skips_summaries && !pass->defers_summaries;
}

#endif
