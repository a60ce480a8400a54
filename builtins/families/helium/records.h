/* Helium's tables, and what their records say of a call. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_HELIUM_RECORDS_H
#define NEONCHECK_BUILTINS_FAMILIES_HELIUM_RECORDS_H

#include "builtins/families/family.h"

#define HELIUM_PREFIX "__builtin_arm_mve_"

/* Generated, and blank until helium_unpack is called. */
extern const Catalog helium_catalog;
extern const Registry helium_registry;
void helium_unpack(void);

/* The first definition of that name, or NULL. */
const Intrinsic *helium_named(const char *name);
/* "vaddq_s8", for a form of vaddq or __arm_vaddq and for the builtin too. */
const char *helium_full_name(const Callee *callee);
FeatureSet helium_needs(Arena *arena, const Callee *callee, const Arch *arch, FeatureSet enabled);
/* NULL if the argument is no immediate. */
const ImmediateCheck *helium_immediate(const Callee *callee, unsigned index);

#endif
