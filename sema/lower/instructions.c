#include "sema/lower/instructions.h"

#include "sema/lower/calls.h"

static SsaValue leaf_address(Lowering *lowering, SsaValue base, const Leaf *leaf) {
    SsaMember member;
    if (!leaf->owner || !ir_member(lowering->module, leaf->owner, leaf->field, &member)) {
        return ir_offset(lowering, base, leaf->offset);
    }
    SsaValue owner = ir_offset(lowering, base, leaf->owner_offset);
    SsaValue field = ir_emit(lowering, SSA_MEMBER, ssa_pointer_type(lowering->module->pointer_bits),
                             owner, ssa_add_member(&lowering->builder, member));
    return ir_offset(lowering, field, leaf->offset - leaf->owner_offset - member.offset);
}

static unsigned access_flags(LLVMValueRef access) {
    return LLVMGetVolatile(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic
               ? SSA_VOLATILE
               : 0;
}

static void lower_load(Lowering *lowering, LLVMValueRef load) {
    const LeafList *leaves = leaves_of(lowering->module, LLVMTypeOf(load));
    SsaValue base = ir_operand(lowering, load, 0);
    SsaValue *values = NEW_ARRAY(lowering->arena, SsaValue, leaves->count + 1);
    EACH (leaf, *leaves) {
        SsaValue value =
            ir_emit(lowering, SSA_LOAD, leaf->type, leaf_address(lowering, base, leaf), 0);
        values[leaf - leaves->items] = ir_flagged(lowering, value, access_flags(load));
    }
    ir_define(lowering, load, (SsaList){values, leaves->count});
}

static void lower_store(Lowering *lowering, LLVMValueRef store) {
    LLVMValueRef stored = LLVMGetOperand(store, 0);
    const LeafList *leaves = leaves_of(lowering->module, LLVMTypeOf(stored));
    SsaList values = ir_values(lowering, stored);
    SsaValue base = ir_operand(lowering, store, 1);
    EACH (leaf, *leaves) {
        SsaValue address = leaf_address(lowering, base, leaf);
        ir_flagged(
            lowering,
            ir_emit(lowering, SSA_STORE, leaf->type, address, values.items[leaf - leaves->items]),
            access_flags(store));
    }
}

static void lower_atomic_update(Lowering *lowering, LLVMValueRef update) {
    static const uint8_t opcodes[] = {[LLVMAtomicRMWBinOpAdd] = SSA_ADD,
                                      [LLVMAtomicRMWBinOpSub] = SSA_SUBTRACT,
                                      [LLVMAtomicRMWBinOpAnd] = SSA_AND,
                                      [LLVMAtomicRMWBinOpOr] = SSA_OR,
                                      [LLVMAtomicRMWBinOpXor] = SSA_XOR};
    SsaType type = ir_type(lowering->module, LLVMTypeOf(update));
    SsaValue address = ir_operand(lowering, update, 0);
    SsaValue given = ir_operand(lowering, update, 1);
    SsaValue old =
        ir_flagged(lowering, ir_emit(lowering, SSA_LOAD, type, address, 0), SSA_VOLATILE);
    size_t operation = LLVMGetAtomicRMWBinOp(update);
    SsaValue stored = given;
    if (operation < COUNT_OF(opcodes) && opcodes[operation]) {
        stored = ir_emit(lowering, opcodes[operation], type, old, given);
    } else if (operation != LLVMAtomicRMWBinOpXchg) {
        stored =
            ir_emit_list(lowering, SSA_UNKNOWN, type, 0, (SsaList){(SsaValue[]){old, given}, 2});
    }
    ir_flagged(lowering, ir_emit(lowering, SSA_STORE, type, address, stored), SSA_VOLATILE);
    ir_define_one(lowering, update, old);
}

static void lower_exchange(Lowering *lowering, LLVMValueRef exchange) {
    SsaType type = ir_type(lowering->module, LLVMTypeOf(LLVMGetOperand(exchange, 1)));
    const SsaValue *parts = ir_operands(lowering, exchange, 3).items;
    SsaValue *results = NEW_ARRAY(lowering->arena, SsaValue, 2);
    results[0] = ir_flagged(lowering, ir_emit(lowering, SSA_LOAD, type, parts[0], 0), SSA_VOLATILE);
    results[1] = ir_emit(lowering, SSA_EQUAL, ssa_integer_type(1), results[0], parts[1]);
    if (LLVMGetWeak(exchange)) {
        SsaValue luck = ir_emit_list(lowering, SSA_UNKNOWN, ssa_integer_type(1), 0, (SsaList){0});
        results[1] = ir_emit(lowering, SSA_AND, ssa_integer_type(1), results[1], luck);
    }
    SsaValue stored =
        ssa_append(&lowering->builder, SSA_SELECT, type, results[1], parts[2], results[0]);
    ir_flagged(lowering, ir_emit(lowering, SSA_STORE, type, parts[0], stored), SSA_VOLATILE);
    ir_define(lowering, exchange, (SsaList){results, 2});
}

/* Clang computes both sides of `test ? kernel : plain`, but the source names each under the test.
 */
static void lower_as_branches(Lowering *lowering, LLVMValueRef select, SsaValue condition) {
    SsaBuilder *builder = &lowering->builder;
    const LeafList *leaves = leaves_of(lowering->module, LLVMTypeOf(select));
    ir_emit(lowering, SSA_BRANCH, SSA_NO_TYPE, condition, 0);
    uint32_t head = builder->block;
    uint32_t join = ssa_add_block(builder);
    SsaValue *phis = NEW_ARRAY(lowering->arena, SsaValue, leaves->count);
    EACH (leaf, *leaves) {
        phis[leaf - leaves->items] = ssa_add_phi(builder, join, leaf->type);
    }
    for (unsigned side = 1; side <= 2; side++) {
        builder->block = ssa_add_block(builder);
        ssa_add_edge(builder, head, builder->block);
        ssa_add_edge(builder, builder->block, join);
        SsaList values = ir_values(lowering, LLVMGetOperand(select, side));
        for (size_t index = 0; index < leaves->count; index++) {
            ssa_add_input(builder, phis[index], builder->block, values.items[index]);
        }
    }
    builder->block = join;
    ir_define(lowering, select, (SsaList){phis, leaves->count});
}

static void lower_select(Lowering *lowering, LLVMValueRef select) {
    SsaValue condition = ir_operand(lowering, select, 0);
    if (names_function(LLVMGetOperand(select, 1)) || names_function(LLVMGetOperand(select, 2))) {
        lower_as_branches(lowering, select, condition);
        return;
    }
    const LeafList *leaves = leaves_of(lowering->module, LLVMTypeOf(select));
    SsaList chosen = ir_values(lowering, LLVMGetOperand(select, 1));
    SsaList other = ir_values(lowering, LLVMGetOperand(select, 2));
    SsaValue *values = NEW_ARRAY(lowering->arena, SsaValue, leaves->count + 1);
    for (size_t index = 0; index < leaves->count; index++) {
        values[index] = ssa_append(&lowering->builder, SSA_SELECT, leaves->items[index].type,
                                   condition, chosen.items[index], other.items[index]);
    }
    ir_define(lowering, select, (SsaList){values, leaves->count});
}

/* The position of the first leaf of the part that an extractvalue or an insertvalue names. */
static size_t first_leaf(Module *module, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    size_t first = 0;
    for (unsigned depth = 0; depth < LLVMGetNumIndices(instruction); depth++) {
        unsigned index = LLVMGetIndices(instruction)[depth];
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
            type = LLVMGetElementType(type);
            first += index * leaves_of(module, type)->count;
            continue;
        }
        for (unsigned field = 0; field < index; field++) {
            first += leaves_of(module, LLVMStructGetTypeAtIndex(type, field))->count;
        }
        type = LLVMStructGetTypeAtIndex(type, index);
    }
    return first;
}

static void lower_part(Lowering *lowering, LLVMValueRef instruction, bool is_inserted) {
    SsaList whole = ir_values(lowering, LLVMGetOperand(instruction, 0));
    size_t first = first_leaf(lowering->module, instruction);
    if (!is_inserted) {
        size_t count = leaves_of(lowering->module, LLVMTypeOf(instruction))->count;
        ir_define(lowering, instruction, (SsaList){count ? whole.items + first : NULL, count});
        return;
    }
    SsaList part = ir_values(lowering, LLVMGetOperand(instruction, 1));
    SsaValue *values = NEW_ARRAY(lowering->arena, SsaValue, whole.count + 1);
    for (size_t index = 0; index < whole.count; index++) {
        bool is_new = index >= first && index < first + part.count;
        values[index] = is_new ? part.items[index - first] : whole.items[index];
    }
    ir_define(lowering, instruction, (SsaList){values, whole.count});
}

static void lower_allocation(Lowering *lowering, LLVMValueRef allocation) {
    LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(allocation, 0));
    uint64_t size = count ? LLVMConstIntGetZExtValue(count) *
                                ir_size(lowering->module, LLVMGetAllocatedType(allocation))
                          : 0;
    ir_define_one(lowering, allocation,
                  ir_emit(lowering, SSA_STACK, ssa_pointer_type(lowering->module->pointer_bits),
                          size <= UINT32_MAX ? (uint32_t)size : 0, 0));
}

void lower_instruction(Lowering *lowering, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    SsaValue result = 0;
    switch (opcode) {
    case LLVMLoad:
        lower_load(lowering, instruction);
        break;
    case LLVMStore:
        lower_store(lowering, instruction);
        break;
    case LLVMCall:
        lower_call_site(lowering, instruction);
        break;
    case LLVMAlloca:
        lower_allocation(lowering, instruction);
        break;
    case LLVMSelect:
        lower_select(lowering, instruction);
        break;
    case LLVMExtractValue:
    case LLVMInsertValue:
        lower_part(lowering, instruction, opcode == LLVMInsertValue);
        break;
    case LLVMFreeze:
        ir_define(lowering, instruction, ir_values(lowering, LLVMGetOperand(instruction, 0)));
        break;
    case LLVMAtomicRMW:
        lower_atomic_update(lowering, instruction);
        break;
    case LLVMAtomicCmpXchg:
        lower_exchange(lowering, instruction);
        break;
    case LLVMFence:
        break;
    case LLVMLandingPad:
        ir_define_results(lowering, instruction, SSA_UNKNOWN, 0, (SsaList){0});
        break;
    default:
        if (lower_operation(lowering, instruction, opcode, &result)) {
            ir_define_one(lowering, instruction, result);
        } else {
            unsigned count = (unsigned)LLVMGetNumOperands(instruction);
            ir_define_results(lowering, instruction,
                              opcode == LLVMVAArg ? SSA_CLOBBER : SSA_UNKNOWN, 0,
                              ir_operands(lowering, instruction, count));
        }
    }
}
