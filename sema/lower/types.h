/* LLVM's types, as scalars and as members of structs. */
#ifndef NEONCHECK_SEMA_LOWER_TYPES_H
#define NEONCHECK_SEMA_LOWER_TYPES_H

#include "sema/lower/module.h"

/* One scalar or vector inside a type. */
typedef struct {
    SsaType type;
    uint32_t offset;
    LLVMTypeRef owner; /* the innermost named struct that holds it, or NULL */
    uint32_t owner_offset;
    unsigned field;
} Leaf;

typedef LIST(Leaf) LeafList;

/* An aggregate has no SsaType. */
SsaType ir_type(const Module *module, LLVMTypeRef type);
/* None for void, and one for a scalar. */
const LeafList *leaves_of(Module *module, LLVMTypeRef type);
bool is_aggregate(LLVMTypeRef type);
bool holds_pointer(LLVMTypeRef type);
/* 0 if it is not fixed. */
uint64_t ir_size(const Module *module, LLVMTypeRef type);
/* It stands for the address of a label. A small offset from it is no other label's. */
uint64_t label_number(LLVMBasicBlockRef label);
/* Returns whether it is an integer, a float a label's address or the distance of two, of at most 8
 * bytes. */
bool ir_constant_bits(LLVMValueRef constant, uint64_t size, uint64_t *bits);

/* False for a struct without a name, which is only a way to lay out a constant or an argument. */
bool ir_member(Module *module, LLVMTypeRef owner, unsigned field, SsaMember *member);

#endif
