/* Finds the parts of an asm statement in the text that the user wrote. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_WRITTEN_H
#define NEONCHECK_SEMA_ASSEMBLY_WRITTEN_H

#include "sema/assembly/statement.h"

/* The parts between a statement's colons. */
enum { ASM_TEMPLATE, ASM_OUTPUTS, ASM_INPUTS, ASM_CLOBBERS, ASM_LABELS };

typedef LIST(const char *) BytePlaces;

/* The bytes of a string literal. `places`, unless NULL, gets where each is written. */
const char *literal_value(Arena *arena, Token literal, BytePlaces *places);

/* Fills `offsets`, the place for clobbers, and the places of the constraints. */
void find_written_parts(Reading *reading, AsmStatement *statement);
/* Whether, under #if or through a macro, another build may have other operands or clobbers there,
 * or, if that counts, another template. */
bool written_parts_vary(Reading *reading, const AsmStatement *statement, bool counts_template);

#endif
