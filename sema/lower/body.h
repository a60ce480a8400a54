/* One function on its way from IR to a summary, and what its instructions are made of. */
#ifndef NEONCHECK_SEMA_LOWER_BODY_H
#define NEONCHECK_SEMA_LOWER_BODY_H

#include "sema/lower/spans.h"
#include "sema/lower/symbols.h"
#include "sema/lower/types.h"
#include "sema/ssa/builder.h"

typedef struct {
    Module *module;
    Arena *arena; /* as long as the function is being lowered */
    SsaBuilder builder;
    FunctionSummary summary;
    Mode mode;
    FunctionTarget target;
    const Definition *definition; /* or NULL */
    bool is_in_library;           /* of C++, whose text is not worth reading */

    Location location; /* the last that an instruction had */
    SpanFinder finder;
    Map values;    /* an SsaList for each of LLVM's */
    Map variables; /* the reference to each */
    Map uses, marked_uses;
    uint32_t last_plain_use; /* its block, plus one */
    FeatureSet last_plain_needs;
    SsaValue jump_condition; /* what the choice of the last `asm goto` depends on, or 0 */
} Lowering;

SsaValue ir_emit(Lowering *lowering, SsaOpcode opcode, SsaType type, uint32_t a, uint32_t b);
SsaValue ir_emit_list(Lowering *lowering, SsaOpcode opcode, SsaType type, uint32_t a, SsaList list);
SsaValue ir_flagged(Lowering *lowering, SsaValue value, unsigned flags);
/* Nothing, if the value has the type already. */
SsaValue ir_converted(Lowering *lowering, SsaValue value, SsaType type, unsigned flags);
SsaValue ir_address(Lowering *lowering, Reference reference);
/* A plain use stands for all that need the same features. */
void ir_use(Lowering *lowering, FeatureUse use, bool is_plain);
void use_intrinsic(Lowering *lowering, Global *global);

/* One for each leaf of its type. A constant's addresses are put into the current block. */
SsaList ir_values(Lowering *lowering, LLVMValueRef value);
SsaValue ir_value(Lowering *lowering, LLVMValueRef value);
SsaValue ir_operand(Lowering *lowering, LLVMValueRef user, unsigned index);
/* Those of its first `count` operands. */
SsaList ir_operands(Lowering *lowering, LLVMValueRef user, unsigned count);
void ir_define(Lowering *lowering, LLVMValueRef value, SsaList values);
void ir_define_one(Lowering *lowering, LLVMValueRef value, SsaValue one);
/* Emits an instruction with a list, and defines the value as its results. */
SsaValue ir_define_results(Lowering *lowering, LLVMValueRef value, SsaOpcode opcode, uint32_t a,
                           SsaList list);

/* Arithmetic, a cast or an address: an instruction or a constant expression. Else false. */
bool lower_operation(Lowering *lowering, LLVMValueRef value, LLVMOpcode opcode, SsaValue *result);
SsaValue ir_offset(Lowering *lowering, SsaValue address, uint64_t bytes);

#endif
