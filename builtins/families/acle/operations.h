/* What Clang's records, arm_acle.h and data/acle.def together say of one intrinsic or builtin. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_ACLE_OPERATIONS_H
#define NEONCHECK_BUILTINS_FAMILIES_ACLE_OPERATIONS_H

#include "builtins/families/acle/tables.h"
#include "builtins/families/family.h"

typedef struct {
    const char *builtins;
    ArchSet arches;
    unsigned argument;
    int low, high;
    const char *role;
    bool is_checked_by_parser;
} AcleImmediate;

/* Each returns NULL if there is none. */
const Intrinsic *acle_named(const char *name);
/* By the builtin's own order of arguments. */
const AcleImmediate *acle_immediate(const Callee *callee, unsigned argument);
/* The cores that have it, if the target is none of them. */
const char *acle_reserved_for(const Callee *callee, const Target *target);

ArchSet acle_arches(const char *name);
/* Gives a callee that has a name and a registry what its architecture knows by that name. */
void acle_resolve(Arena *arena, Callee *callee);
FeatureSet acle_needs(Arena *arena, const Callee *callee, const Arch *arch, FeatureSet enabled);
/* The names in arm_acle.h that lead to a builtin, or all of them for NULL. */
StringList acle_names_for(Arena *arena, const char *builtin);

#endif
