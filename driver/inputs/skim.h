/* What a quick look at the text of a file shows, before it has flags to be preprocessed with. */
#ifndef NEONCHECK_DRIVER_INPUTS_SKIM_H
#define NEONCHECK_DRIVER_INPUTS_SKIM_H

#include "support/list.h"
#include "support/map.h"

/* Whether a header uses C++ outside any test of __cplusplus. */
bool is_plainly_cxx(const char *text);

/* Reads each file once. Start from {.arena = arena}. */
typedef struct {
    Arena *arena;
    Map includes, needs_x86, needs_arm;
} Skimmer;

/* In the next four, the -I flags among `flags` say where headers are. Paths are canonical. */

/* Adds to `found` the files that `file` includes, at any depth and under any #if. */
void skim_included(Skimmer *skimmer, const char *file, StringList flags, Map *found);
/* Whether it reaches a header of x86 intrinsics under no #if, and so cannot compile for Arm. */
bool skim_needs_x86(Skimmer *skimmer, const char *file, StringList flags);
/* Whether it includes a header of Arm's intrinsics itself, or reaches one under no #if. */
bool skim_needs_arm(Skimmer *skimmer, const char *file, StringList flags);
/* Whether it, or a file that it includes, includes one under any #if. */
bool skim_reaches_neon(Skimmer *skimmer, const char *file, StringList flags);
/* Whether it names registers or directives that only Arm's vector code has. */
bool skim_is_arm_assembly(const char *file);
/* The same within a string, in a file of C that speaks of asm. */
bool skim_has_inline_arm_assembly(const char *file);

#endif
