/* Builds a body. Blocks may be filled in any order, and phis added at any time: ssa_finish lays the
 * instructions out, and so renumbers the values. Blocks keep their numbers. */
#ifndef NEONCHECK_SEMA_SSA_BUILDER_H
#define NEONCHECK_SEMA_SSA_BUILDER_H

#include "sema/ssa/ssa.h"
#include "support/map.h"

typedef struct SsaDraft SsaDraft;
typedef struct SsaDraftBlock SsaDraftBlock;

typedef struct {
    Arena *arena;
    uint32_t block;        /* that instructions are appended to */
    uint32_t line, column; /* that they are given */
    SsaBody body;          /* the caller sets parameter_count, and a variable's fields */
    LIST(SsaDraft) drafts;
    LIST(SsaDraftBlock) blocks;
    Map constants, names, members;
} SsaBuilder;

static inline SsaType ssa_integer_type(unsigned bits) {
    return (SsaType){.kind = SSA_INTEGER, .bits = (uint8_t)bits};
}

static inline SsaType ssa_pointer_type(unsigned bits) {
    return (SsaType){.kind = SSA_POINTER, .bits = (uint8_t)bits};
}

#define SSA_NO_TYPE ((SsaType){0})

/* It has no block yet. All that it holds is in `scratch`. */
SsaBuilder ssa_builder(Arena *scratch);

/* The first is the entry. */
uint32_t ssa_add_block(SsaBuilder *builder);
/* A block's successors are in the order of these calls. */
void ssa_add_edge(SsaBuilder *builder, uint32_t from, uint32_t to);

SsaValue ssa_append(SsaBuilder *builder, SsaOpcode opcode, SsaType type, uint32_t a, uint32_t b,
                    uint32_t c);
SsaValue ssa_append_list(SsaBuilder *builder, SsaOpcode opcode, SsaType type, uint32_t a,
                         SsaList values);
/* For its type and flags. The pointer holds until the next instruction is made. */
SsaInstruction *ssa_draft(SsaBuilder *builder, SsaValue value);

/* These three lie in no block, and equal ones are one value. A constant is cut to its type. */
SsaValue ssa_add_constant(SsaBuilder *builder, SsaType type, uint64_t bits);
SsaValue ssa_add_parameter(SsaBuilder *builder, SsaType type, uint32_t number);
SsaValue ssa_add_undefined(SsaBuilder *builder, SsaType type);

/* An edge for which no input is given brings value 0. */
SsaValue ssa_add_phi(SsaBuilder *builder, uint32_t block, SsaType type);
void ssa_add_input(SsaBuilder *builder, SsaValue phi, uint32_t predecessor, SsaValue value);

/* Removes `old`. All that read it, before or after this call, read `value`. */
void ssa_replace(SsaBuilder *builder, SsaValue old, SsaValue value);

/* Indexes of the body's tables. The strings are copied by ssa_finish. */
uint32_t ssa_add_name(SsaBuilder *builder, const char *name);
uint32_t ssa_add_member(SsaBuilder *builder, SsaMember member);

/* Removes what has no effect and leads to none. Loads, addresses and intrinsics stay. */
void ssa_sweep(SsaBuilder *builder);

/* A block with no terminator ends in SSA_JUMP if it has successors, and else in SSA_STOP. */
SsaBody ssa_finish(SsaBuilder *builder, Arena *arena);

#endif
