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

/* False for a struct without a name, which is only a way to lay out a constant or an argument. */
bool ir_member(Module *module, LLVMTypeRef owner, unsigned field, SsaMember *member);

#endif
