/* One function's body, with what the analyses in this folder ask about it again and again. */
#ifndef NEONCHECK_SEMA_LOOPS_CODE_H
#define NEONCHECK_SEMA_LOOPS_CODE_H

#include "builtins/families/family.h"
#include "builtins/families/meaning.h"
#include "sema/gate/summary.h"
#include "sema/ssa/graph.h"
#include "support/map.h"

typedef LIST(SsaValue) ValueList;

typedef struct {
    const Meaning *meaning; /* NULL unless it is an intrinsic of a family */
    const char *name;       /* of an intrinsic */
    ValueList users;
    bool varies; /* it depends on a phi at the head of a loop */
} ValueInfo;

typedef struct Meanings Meanings;

typedef struct {
    Arena *arena;
    const FunctionSummary *function;
    const SummaryList *unit; /* all its functions and variables */
    const SsaBody *body;
    Graph graph;
    ValueInfo *values;
    unsigned *weights; /* by block: the accesses and calls in the blocks that it dominates */
    bool is_scalable;
    Meanings *meanings;
} LoopCode;

/* Start from {arena, arch, target}. Without a target, a name that two families share is the
 * first's. */
struct Meanings {
    Arena *arena;
    const Arch *arch;
    const Target *target;
    Map known;
};

/* NULL unless it is an intrinsic of a family that has meanings. */
const Meaning *meaning_named(Meanings *meanings, const char *name);

LoopCode code_open(Arena *arena, const FunctionSummary *function, const SummaryList *unit,
                   Meanings *meanings);

static inline const SsaInstruction *code_at(const LoopCode *code, SsaValue value) {
    return ssa_at(code->body, value);
}

static inline Action action_at(const LoopCode *code, SsaValue value) {
    return code->values[value].meaning ? code->values[value].meaning->action : DOES_OTHER;
}

static inline bool is_data_vector(SsaType type) {
    return type.lanes && type.bits > 1;
}

static inline bool is_access(const LoopCode *code, SsaValue value) {
    return action_at(code, value) == DOES_LOAD || action_at(code, value) == DOES_STORE;
}

/* Of the instructions other than intrinsics. */
static inline bool may_write_memory(SsaOpcode opcode) {
    return opcode == SSA_STORE || opcode == SSA_COPY || opcode == SSA_FILL ||
           opcode == SSA_CLOBBER || opcode == SSA_CALL;
}

static inline SsaList operands_at(const LoopCode *code, SsaValue value) {
    return ssa_list(code->body, code_at(code, value));
}

/* These take an intrinsic, and give 0 if it has no such operand. */
SsaValue pointer_operand(const LoopCode *code, SsaValue value);
SsaValue predicate_operand(const LoopCode *code, SsaValue value);
/* Counts all but the predicate. */
SsaValue data_operand(const LoopCode *code, SsaValue value, unsigned index);

bool is_loop_head(const LoopCode *code, uint32_t block);
bool is_loop_phi(const LoopCode *code, SsaValue value);
bool loop_holds_value(const LoopCode *code, uint32_t head, SsaValue value);
/* The heads of the loops that hold a vector's load or store outside their inner loops. */
ValueList vector_loops(const LoopCode *code);
bool loop_is_scalable(const LoopCode *code, uint32_t head);
/* The terminators that may leave the loop. */
ValueList loop_exits(const LoopCode *code, uint32_t head);
/* The condition of the first of those, to point at. */
SsaValue loop_test(const LoopCode *code, uint32_t head);
bool runs_in_each_turn(const LoopCode *code, uint32_t head, uint32_t block);

SsaValue value_unconverted(const LoopCode *code, SsaValue value);
/* What a pointer first came from, by the first edge of each phi. */
SsaValue pointer_root(const LoopCode *code, SsaValue pointer);
/* The unit's function or variable whose address that instruction of `user` is, or NULL. */
const FunctionSummary *definition_at(const LoopCode *code, const FunctionSummary *user,
                                     const SsaInstruction *address);
/* The size of the variable or the array member whose address the value is, or 0. */
uint64_t object_size(const LoopCode *code, SsaValue value);
/* The user's name for a parameter, a variable, or what was loaded from one; or NULL. */
const char *name_of_value(const LoopCode *code, SsaValue value);

#endif
