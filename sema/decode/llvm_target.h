/* Arm's instruction sets and features as the linked LLVM spells them. */
#ifndef NEONCHECK_SEMA_DECODE_LLVM_TARGET_H
#define NEONCHECK_SEMA_DECODE_LLVM_TARGET_H

#include "builtins/arch/arm/features.h"
#include "support/text.h"

typedef enum { SET_A64, SET_A32, SET_T32, SET_COUNT } InstructionSet;

/* Registers LLVM's Arm back ends. It may be called again. */
void llvm_start(void);

/* LLVM warns on standard error of a name that it does not know, so ask first. */
bool llvm_has_feature(InstructionSet set, const char *name);
bool llvm_has_cpu(InstructionSet set, const char *name);

/* What every CPU is taken to have. */
const char *llvm_base_features(InstructionSet set);
/* NULL if this LLVM does not have the feature in that instruction set. */
const char *llvm_feature_name(InstructionSet set, const Feature *feature);
/* Adds ",+a,+b" or ",-a,-b". Taking a feature away also takes those that LLVM builds on it. */
void llvm_add_features(Text *text, InstructionSet set, char sign, FeatureSet features);

#endif
