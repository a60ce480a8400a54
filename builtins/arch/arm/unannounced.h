/* The features that no macro of Clang's announces, read from the flags instead. */
#ifndef NEONCHECK_BUILTINS_ARCH_ARM_UNANNOUNCED_H
#define NEONCHECK_BUILTINS_ARCH_ARM_UNANNOUNCED_H

#include "builtins/arch/target.h"

/* The N of armv8.N-a, for such a name or "armv9.2-a+sme". armv9.N-a includes armv8.(N+5)-a. */
unsigned architecture_minor(const char *architecture);
/* The same for a target, by its -march or else its core. */
unsigned target_minor(const Target *target);

/* Fills `instructions`, and adds the extensions of SVE and SME to the target's other sets. */
void add_unannounced_features(Arena *arena, Target *target);

#endif
