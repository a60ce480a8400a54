#include "sema/lower/blocks.h"

#include "sema/lower/calls.h"
#include "sema/lower/instructions.h"
#include "support/text.h"

#include <llvm-c/DebugInfo.h>

/* What a phi takes along an edge. */
typedef struct {
    LLVMValueRef phi, value;
} PhiInput;

typedef struct {
    LLVMBasicBlockRef llvm;
    LLVMValueRef end;
    uint32_t number;
    unsigned edge_count;   /* into it */
    unsigned next_edge;    /* of the search */
    bool is_continuation;  /* it shares the block of its only predecessor */
    LIST(PhiInput) inputs; /* that it gives its successors */
} Block;

typedef LIST(Block *) BlockList;

typedef struct {
    Lowering *lowering;
    Map blocks;
    Map carried; /* the marks of builtins that became calls of LLVM's intrinsics */
} BlockWalk;

static Block *block_of(const BlockWalk *walk, LLVMBasicBlockRef block) {
    return object_map_get(&walk->blocks, block);
}

/* Clang lets a block go on after __builtin_trap. */
static LLVMValueRef end_of(LLVMBasicBlockRef block) {
    EACH_INSTRUCTION(instruction, block) {
        if (LLVMIsACallInst(instruction) && LLVMGetIntrinsicID(LLVMGetCalledValue(instruction)) &&
            equal(value_name(LLVMGetCalledValue(instruction)), "llvm.trap")) {
            return instruction;
        }
    }
    return LLVMGetBasicBlockTerminator(block);
}

static Block *add_block(BlockWalk *walk, LLVMBasicBlockRef llvm) {
    Block *block = NEW(walk->lowering->arena, Block);
    block->llvm = llvm;
    block->end = end_of(llvm);
    object_map_put(walk->lowering->arena, &walk->blocks, llvm, block);
    return block;
}

/* Read backward, it has each value's definition before its uses, and follows the text. */
static BlockList postorder(BlockWalk *walk, LLVMValueRef function) {
    Arena *arena = walk->lowering->arena;
    BlockList order = {0};
    BlockList path = {0};
    Block *entry = add_block(walk, LLVMGetEntryBasicBlock(function));
    PUSH(arena, path, entry);
    while (path.count) {
        Block *block = LAST(path);
        LLVMValueRef end = block->end;
        unsigned count = LLVMIsACallInst(end) ? 0 : LLVMGetNumSuccessors(end);
        if (block->next_edge == count) {
            PUSH(arena, order, block);
            path.count--;
            continue;
        }
        LLVMBasicBlockRef successor = LLVMGetSuccessor(end, count - ++block->next_edge);
        Block *next = block_of(walk, successor);
        if (!next) {
            next = add_block(walk, successor);
            PUSH(arena, path, next);
        }
        next->is_continuation = !next->edge_count++ && count == 1 && LLVMIsABranchInst(end) &&
                                !LLVMIsAPHINode(LLVMGetFirstInstruction(successor));
    }
    return order;
}

static void move_to(Lowering *lowering, LLVMValueRef instruction) {
    Location location = ir_location(lowering->module, instruction);
    if (location.path) {
        bool is_own = equal(location.path, lowering->summary.span.file);
        lowering->location = location;
        lowering->builder.line = is_own ? location.line : 0;
        lowering->builder.column = is_own ? location.column : 0;
    }
}

static void add_phis(BlockWalk *walk, const Block *block) {
    Lowering *lowering = walk->lowering;
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block->llvm); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        const LeafList *leaves = leaves_of(lowering->module, LLVMTypeOf(phi));
        SsaValue *values = NEW_ARRAY(lowering->arena, SsaValue, leaves->count + 1);
        EACH (leaf, *leaves) {
            values[leaf - leaves->items] =
                ssa_add_phi(&lowering->builder, block->number, leaf->type);
        }
        ir_define(lowering, phi, (SsaList){values, leaves->count});
        for (unsigned index = 0; index < LLVMCountIncoming(phi); index++) {
            Block *from = block_of(walk, LLVMGetIncomingBlock(phi, index));
            if (from) {
                PUSH(lowering->arena, from->inputs,
                     (PhiInput){phi, LLVMGetIncomingValue(phi, index)});
            }
        }
    }
}

/* `other` is a further block from which the same values come, or 0. */
static void give_inputs(Lowering *lowering, const Block *block, uint32_t other) {
    EACH (input, block->inputs) {
        SsaList phis = ir_values(lowering, input->phi);
        SsaList values = ir_values(lowering, input->value);
        for (size_t index = 0; index < phis.count; index++) {
            ssa_add_input(&lowering->builder, phis.items[index], lowering->builder.block,
                          values.items[index]);
            if (other) {
                ssa_add_input(&lowering->builder, phis.items[index], other, values.items[index]);
            }
        }
    }
}

static bool never_returns(LLVMValueRef instruction) {
    if (!instruction || !(LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction))) {
        return false;
    }
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    return has_attribute_named(instruction, "noreturn") || LLVMIsAInlineAsm(callee) ||
           (LLVMIsAFunction(callee) && has_attribute_named(callee, "noreturn"));
}

/* Whether it runs straight into __builtin_unreachable. Clang's own such blocks have no line. */
static bool is_undefined(LLVMBasicBlockRef block) {
    enum { LONGEST_WAY = 8 };
    for (int count = 0; count < LONGEST_WAY; count++) {
        LLVMValueRef end = end_of(block);
        if (LLVMIsAUnreachableInst(end)) {
            return LLVMInstructionGetDebugLoc(end) &&
                   !never_returns(LLVMGetPreviousInstruction(end));
        }
        if (!LLVMIsABranchInst(end) || LLVMGetNumSuccessors(end) != 1) {
            break;
        }
        block = LLVMGetSuccessor(end, 0);
    }
    return false;
}

/* A compiler may drop the test that leads to undefined behaviour, so such an edge goes by way of a
 * block that may jump to any of the successors. So does a computed goto that matches no label. */
static void add_edges(BlockWalk *walk, const Block *block, LLVMValueRef end) {
    SsaBuilder *builder = &walk->lowering->builder;
    unsigned count = LLVMGetNumSuccessors(end);
    bool is_test = count > 1 && (LLVMIsABranchInst(end) || LLVMIsASwitchInst(end));
    uint32_t anywhere = LLVMIsAIndirectBrInst(end) ? ssa_add_block(builder) : 0;
    if (anywhere) {
        ssa_add_edge(builder, builder->block, anywhere);
    }
    for (unsigned index = 0; index < count; index++) {
        LLVMBasicBlockRef successor = LLVMGetSuccessor(end, index);
        bool is_lost = is_test && is_undefined(successor);
        anywhere = is_lost && !anywhere ? ssa_add_block(builder) : anywhere;
        ssa_add_edge(builder, builder->block,
                     is_lost ? anywhere : block_of(walk, successor)->number);
    }
    for (unsigned index = 0; anywhere && index < count; index++) {
        ssa_add_edge(builder, anywhere, block_of(walk, LLVMGetSuccessor(end, index))->number);
    }
    give_inputs(walk->lowering, block, anywhere);
}

static void lower_switch(Lowering *lowering, LLVMValueRef end) {
    unsigned count = LLVMGetNumSuccessors(end) - 1;
    SsaValue *cases = NEW_ARRAY(lowering->arena, SsaValue, count + 1);
    SsaValue tested = ir_operand(lowering, end, 0);
    if (ssa_draft(&lowering->builder, tested)->type.bits > 64) {
        ir_emit(lowering, SSA_JUMP, SSA_NO_TYPE, 0, 0);
        return;
    }
    for (unsigned index = 0; index < count; index++) {
#if LLVM_VERSION_MAJOR >= 22
        cases[index] = ir_value(lowering, LLVMGetSwitchCaseValue(end, index + 1));
#else
        cases[index] = ir_operand(lowering, end, 2 * index + 2);
#endif
    }
    ir_emit_list(lowering, SSA_SWITCH, SSA_NO_TYPE, tested, (SsaList){cases, count});
}

static void lower_computed_goto(Lowering *lowering, LLVMValueRef end) {
    unsigned count = LLVMGetNumSuccessors(end);
    SsaValue *labels = NEW_ARRAY(lowering->arena, SsaValue, count + 1);
    SsaValue target = ir_operand(lowering, end, 0);
    for (unsigned index = 0; index < count; index++) {
        labels[index] =
            ssa_add_constant(&lowering->builder, ssa_pointer_type(lowering->module->pointer_bits),
                             label_number(LLVMGetSuccessor(end, index)));
    }
    ir_emit_list(lowering, SSA_SWITCH, SSA_NO_TYPE, target, (SsaList){labels, count});
}

static void lower_terminator(BlockWalk *walk, const Block *block, LLVMValueRef end) {
    Lowering *lowering = walk->lowering;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(end);
    unsigned count = LLVMGetNumSuccessors(end);
    Block *only = count == 1 ? block_of(walk, LLVMGetSuccessor(end, 0)) : NULL;
    if (only && only->is_continuation) {
        only->number = lowering->builder.block;
        return;
    }
    SsaValue call =
        opcode == LLVMInvoke || opcode == LLVMCallBr ? lower_call_site(lowering, end) : 0;
    add_edges(walk, block, end);
    if (opcode == LLVMInvoke && call) {
        ir_emit(lowering, SSA_INVOKED, SSA_NO_TYPE, call, 0);
    } else if (opcode == LLVMCallBr && count == 2 && lowering->jump_condition) {
        ir_emit(lowering, SSA_BRANCH, SSA_NO_TYPE, lowering->jump_condition, 0);
    } else if (opcode == LLVMBr && count == 2) {
        ir_emit(lowering, SSA_BRANCH, SSA_NO_TYPE, ir_value(lowering, LLVMGetCondition(end)), 0);
    } else if (opcode == LLVMSwitch) {
        lower_switch(lowering, end);
    } else if (opcode == LLVMIndirectBr) {
        lower_computed_goto(lowering, end);
    } else if (opcode == LLVMRet) {
        SsaList results = ir_operands(lowering, end, (unsigned)LLVMGetNumOperands(end));
        ir_emit_list(lowering, SSA_RETURN, SSA_NO_TYPE, 0, results);
    } else {
        SsaOpcode last = opcode == LLVMUnreachable ? SSA_STOP : SSA_UNWIND;
        ir_emit(lowering, count ? SSA_JUMP : last, SSA_NO_TYPE, 0, 0);
    }
}

static const Marks *builtins_at(Module *module, LLVMValueRef instruction) {
    Location place = ir_location(module, instruction);
    const Marks *marks =
        place.path ? outline_marks(module->outline, place.path, place.line, place.column) : NULL;
    return marks && marks->builtins.count ? marks : NULL;
}

static bool is_llvm_call(Module *module, LLVMValueRef instruction) {
    LLVMValueRef callee =
        LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    return callee && global_of(module, callee)->kind == GLOBAL_LLVM;
}

static void find_carriers(BlockWalk *walk, LLVMValueRef function) {
    Module *module = walk->lowering->module;
    EACH_BLOCK(block, function) {
        EACH_INSTRUCTION(instruction, block) {
            const Marks *marks =
                is_llvm_call(module, instruction) ? builtins_at(module, instruction) : NULL;
            if (marks) {
                object_map_put(walk->lowering->arena, &walk->carried, marks, marks);
            }
        }
    }
}

/* A builtin has no name in the IR. It runs where its intrinsic does, or else with all at its place.
 */
static void use_builtins(BlockWalk *walk, LLVMValueRef instruction) {
    Module *module = walk->lowering->module;
    const Marks *marks = builtins_at(module, instruction);
    if (marks && (!object_map_get(&walk->carried, marks) || is_llvm_call(module, instruction))) {
        EACH (use, marks->builtins) {
            FeatureUse own = *use;
            own.span.file = copy_string(module->arena, use->span.file);
            ir_use(walk->lowering, own, false);
        }
    }
}

static void lower_block(BlockWalk *walk, const Block *block) {
    Lowering *lowering = walk->lowering;
    lowering->builder.block = block->number;
    EACH_INSTRUCTION(instruction, block->llvm) {
        if (LLVMIsAPHINode(instruction)) {
            continue;
        }
        move_to(lowering, instruction);
        if (lowering->module->outline->has_builtins) {
            use_builtins(walk, instruction);
        }
        if (instruction != block->end) {
            lower_instruction(lowering, instruction);
        } else if (LLVMIsACallInst(instruction)) {
            ir_emit(lowering, SSA_STOP, SSA_NO_TYPE, 0, 0);
            break;
        } else {
            lower_terminator(walk, block, instruction);
        }
    }
}

static void add_parameters(Lowering *lowering, LLVMValueRef function) {
    uint32_t *count = &lowering->builder.body.parameter_count;
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter;
         parameter = LLVMGetNextParam(parameter)) {
        const LeafList *leaves = leaves_of(lowering->module, LLVMTypeOf(parameter));
        SsaValue *values = NEW_ARRAY(lowering->arena, SsaValue, leaves->count + 1);
        EACH (leaf, *leaves) {
            values[leaf - leaves->items] =
                ssa_add_parameter(&lowering->builder, leaf->type, (*count)++);
        }
        ir_define(lowering, parameter, (SsaList){values, leaves->count});
    }
}

void lower_blocks(Lowering *lowering, LLVMValueRef function) {
    BlockWalk walk = {lowering};
    add_parameters(lowering, function);
    if (lowering->module->outline->has_builtins) {
        find_carriers(&walk, function);
    }
    BlockList order = postorder(&walk, function);
    for (size_t index = order.count; index-- > 0;) {
        if (!order.items[index]->is_continuation) {
            order.items[index]->number = ssa_add_block(&lowering->builder);
            add_phis(&walk, order.items[index]);
        }
    }
    for (size_t index = order.count; index-- > 0;) {
        lower_block(&walk, order.items[index]);
    }
}
