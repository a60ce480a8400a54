#include "sema/lower/types.h"

#include "support/text.h"

#include <string.h>

enum { WIDEST_SCALAR = 128 };

SsaType ir_type(const Module *module, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: {
        unsigned bits = LLVMGetIntTypeWidth(type);
        return (SsaType){SSA_INTEGER, (uint8_t)(bits < WIDEST_SCALAR ? bits : WIDEST_SCALAR)};
    }
    case LLVMPointerTypeKind:
        return (SsaType){SSA_POINTER, (uint8_t)module->pointer_bits};
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMFP128TypeKind:
        return (SsaType){SSA_FLOAT, (uint8_t)LLVMSizeOfTypeInBits(module->layout, type)};
    case LLVMVectorTypeKind:
    case LLVMScalableVectorTypeKind: {
        SsaType vector = ir_type(module, LLVMGetElementType(type));
        unsigned lanes = LLVMGetVectorSize(type);
        vector.lanes = (uint8_t)(lanes < UINT8_MAX ? lanes : UINT8_MAX);
        vector.is_scalable = LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind;
        return vector;
    }
    case LLVMTargetExtTypeKind: /* svcount_t */
        return (SsaType){SSA_INTEGER, 1, 16, true};
    default:
        return (SsaType){0};
    }
}

bool is_aggregate(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind;
}

static bool holds_kind(LLVMTypeRef type, LLVMTypeKind wanted) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMArrayTypeKind) {
        return holds_kind(LLVMGetElementType(type), wanted);
    }
    unsigned count = kind == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : 0;
    for (unsigned field = 0; field < count; field++) {
        if (holds_kind(LLVMStructGetTypeAtIndex(type, field), wanted)) {
            return true;
        }
    }
    return kind == wanted;
}

bool holds_pointer(LLVMTypeRef type) {
    return holds_kind(type, LLVMPointerTypeKind);
}

/* LLVM ends the process when it is asked for the size of a scalable type. */
static bool has_fixed_size(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    bool is_named = kind == LLVMStructTypeKind && !LLVMIsLiteralStruct(type);
    return LLVMTypeIsSized(type) && kind != LLVMTargetExtTypeKind &&
           (is_named || !holds_kind(type, LLVMScalableVectorTypeKind));
}

uint64_t label_number(LLVMBasicBlockRef label) {
    enum { SPACING = 256 };
    uint64_t number = 0;
    for (; label; label = LLVMGetPreviousBasicBlock(label)) {
        number += SPACING;
    }
    return number;
}

bool ir_constant_bits(LLVMValueRef constant, uint64_t size, uint64_t *bits) {
    if (LLVMIsABlockAddress(constant)) {
#if LLVM_VERSION_MAJOR >= 19
        *bits = label_number(LLVMGetBlockAddressBasicBlock(constant));
#else
        *bits = label_number(LLVMValueAsBasicBlock(LLVMGetOperand(constant, 1)));
#endif
        return true;
    }
    /* The distance between two labels. */
    LLVMOpcode opcode = LLVMIsAConstantExpr(constant) ? LLVMGetConstOpcode(constant) : LLVMRet;
    if (opcode == LLVMTrunc || opcode == LLVMPtrToInt || opcode == LLVMSub) {
        uint64_t subtracted = 0;
        bool is_known = size <= sizeof *bits &&
                        ir_constant_bits(LLVMGetOperand(constant, 0), sizeof *bits, bits) &&
                        (opcode != LLVMSub ||
                         ir_constant_bits(LLVMGetOperand(constant, 1), sizeof *bits, &subtracted));
        *bits -= subtracted;
        return is_known;
    }
    if (size > sizeof *bits || !(LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))) {
        return false;
    }
    if (LLVMIsAConstantFP(constant)) {
        LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(constant));
        constant = LLVMConstBitCast(constant, LLVMIntTypeInContext(context, (unsigned)size * 8));
    }
    *bits = LLVMConstIntGetZExtValue(constant);
    return true;
}

uint64_t ir_size(const Module *module, LLVMTypeRef type) {
    return has_fixed_size(type) ? LLVMABISizeOfType(module->layout, type) : 0;
}

static void add_leaves(Module *module, LeafList *leaves, LLVMTypeRef type, Leaf at) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMArrayTypeKind) {
        LLVMTypeRef element = LLVMGetElementType(type);
        for (unsigned index = 0; index < LLVMGetArrayLength(type); index++) {
            add_leaves(module, leaves, element, at);
            at.offset += (uint32_t)ir_size(module, element);
        }
    } else if (kind == LLVMStructTypeKind) {
        bool is_fixed = has_fixed_size(type);
        for (unsigned field = 0; field < LLVMCountStructElementTypes(type); field++) {
            Leaf inner = LLVMIsLiteralStruct(type) ? at : (Leaf){{0}, 0, type, at.offset, field};
            inner.offset =
                at.offset +
                (is_fixed ? (uint32_t)LLVMOffsetOfElement(module->layout, type, field) : 0);
            add_leaves(module, leaves, LLVMStructGetTypeAtIndex(type, field), inner);
        }
    } else if (kind != LLVMVoidTypeKind) {
        at.type = ir_type(module, type);
        PUSH(module->scratch, *leaves, at);
    }
}

const LeafList *leaves_of(Module *module, LLVMTypeRef type) {
    LeafList *leaves = object_map_get(&module->leaves, type);
    if (!leaves) {
        leaves = NEW(module->scratch, LeafList);
        add_leaves(module, leaves, type, (Leaf){0});
        object_map_put(module->scratch, &module->leaves, type, leaves);
    }
    return leaves;
}

/* LLVM adds a number to a namesake, and Clang ".base" to a class without its tail padding. */
static const char *owner_name(Module *module, LLVMTypeRef type) {
    char *name = object_map_get(&module->owners, type);
    if (!name) {
        const char *given = LLVMGetStructName(type);
        name = copy_string(module->scratch, given ? given : "");
        for (char *dot = NULL; (dot = strrchr(name, '.')) && dot != strchr(name, '.') &&
                               (equal(dot, ".base") || !dot[1 + strspn(dot + 1, "0123456789")]);) {
            *dot = '\0';
        }
        object_map_put(module->scratch, &module->owners, type, name);
    }
    return name;
}

bool ir_member(Module *module, LLVMTypeRef owner, unsigned field, SsaMember *member) {
    if (LLVMIsLiteralStruct(owner)) {
        return false;
    }
    *member = (SsaMember){owner_name(module, owner), (uint32_t)ir_size(module, owner),
                          (uint32_t)LLVMOffsetOfElement(module->layout, owner, field),
                          (uint32_t)ir_size(module, LLVMStructGetTypeAtIndex(owner, field))};
    return true;
}
