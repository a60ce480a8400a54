#include "sema/lower/names.h"

#include "support/text.h"

#include <string.h>

static bool has_vectors(LLVMValueRef function) {
    EACH_BLOCK(block, function) {
        EACH_INSTRUCTION(instruction, block) {
            for (int index = 0;
                 LLVMIsACallInst(instruction) && index < LLVMGetNumOperands(instruction); index++) {
                LLVMTypeKind kind =
                    LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(instruction, (unsigned)index)));
                if (kind == LLVMVectorTypeKind || kind == LLVMScalableVectorTypeKind) {
                    return true;
                }
            }
        }
    }
    return false;
}

/* Clang and SROA add to a name after a dot. */
static void name_value(Lowering *lowering, LLVMValueRef value) {
    const SsaList *values = object_map_get(&lowering->values, value);
    const char *name = value_name(value);
    size_t size = strcspn(name, ".");
    if (!values || values->count != 1 || !size) {
        return;
    }
    SsaOpcode opcode = ssa_draft(&lowering->builder, *values->items)->opcode;
    bool is_own = LLVMIsAGetElementPtrInst(value)
                      ? opcode == SSA_MEMBER && LLVMGetNumOperands(value) == 3 && !name[size] &&
                            !starts_with(name, "array")
                      : ssa_may_be_named(opcode);
    if (is_own) {
        uint32_t index = ssa_add_name(&lowering->builder, copy_bytes(lowering->arena, name, size));
        SsaInstruction *draft = ssa_draft(&lowering->builder, *values->items);
        *(opcode == SSA_PHI ? &draft->a : &draft->c) = index + 1;
    }
}

void name_values(Lowering *lowering, LLVMValueRef function) {
    if (!has_vectors(function)) {
        return;
    }
    for (LLVMValueRef value = LLVMGetFirstParam(function); value; value = LLVMGetNextParam(value)) {
        name_value(lowering, value);
    }
    EACH_BLOCK(block, function) {
        EACH_INSTRUCTION(value, block) {
            if (LLVMIsAPHINode(value) || LLVMIsAAllocaInst(value) ||
                LLVMIsAGetElementPtrInst(value)) {
                name_value(lowering, value);
            }
        }
    }
}
