#include "sema/lower/calls.h"

#include "sema/lower/assembly.h"
#include "sema/lower/prepare.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

#define WITHOUT_EFFECT                                                                             \
    "llvm.lifetime.* llvm.dbg.* llvm.assume llvm.prefetch.* llvm.invariant.* llvm.stackrestore* "  \
    "llvm.experimental.noalias.* llvm.var.annotation* llvm.va_end* llvm.donothing llvm.trap "      \
    "llvm.debugtrap llvm.ubsantrap llvm.sideeffect llvm.fake.use"
#define IDENTITIES                                                                                 \
    "llvm.expect.* llvm.threadlocal.address.* llvm.ssa.copy.* llvm.launder.* llvm.strip.* "        \
    "llvm.ptr.annotation.* llvm.annotation.*"

static SsaList arguments_of(Lowering *lowering, LLVMValueRef call) {
    return ir_operands(lowering, call, LLVMGetNumArgOperands(call));
}

static SsaType result_type(const Lowering *lowering, LLVMValueRef call) {
    return ir_type(lowering->module, LLVMTypeOf(call));
}

static void define_test(Lowering *lowering, LLVMValueRef call, const char *features) {
    SsaType type = result_type(lowering, call);
    if (type.kind == SSA_INTEGER && !type.lanes) {
        ir_define_one(
            lowering, call,
            ir_emit(lowering, SSA_TEST, type, ssa_add_name(&lowering->builder, features), 0));
    }
}

static bool takes_pointer(LLVMValueRef call) {
    for (unsigned index = 0; index < LLVMGetNumArgOperands(call); index++) {
        if (holds_pointer(LLVMTypeOf(LLVMGetOperand(call, index)))) {
            return true;
        }
    }
    return false;
}

static bool may_store(const Intrinsic *intrinsic, LLVMValueRef call) {
    if (!intrinsic) {
        return takes_pointer(call);
    }
    /* A large result is returned through a pointer. */
    bool stores =
        !equal(intrinsic->result, "void") && LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind;
    for (unsigned index = 0; index < intrinsic->parameter_count; index++) {
        const char *type = intrinsic->parameters[index].type;
        stores |= strchr(type, '*') && !strstr(type, "const");
    }
    return stores;
}

static void lower_intrinsic(Lowering *lowering, LLVMValueRef call, Global *global) {
    const Callee *callee = &global->callee;
    use_intrinsic(lowering, global);
    uint32_t name = ssa_add_name(&lowering->builder, callee_full_name(callee));
    ir_flagged(lowering,
               ir_define_results(lowering, call, SSA_INTRINSIC, name, arguments_of(lowering, call)),
               may_store(callee->intrinsic, call) ? SSA_WRITES : 0);
}

static const char *register_name(Arena *arena, LLVMValueRef node) {
    LLVMValueRef string = NULL;
    LLVMGetMDNodeOperands(node, &string);
    unsigned length = 0;
    const char *name = LLVMGetMDString(string, &length);
    return copy_bytes(arena, length ? name : "", length);
}

static SsaOpcode memory_opcode(const char *name) {
    return is_among(name, "llvm.memcpy.* llvm.memmove.*") ? SSA_COPY
           : is_among(name, "llvm.memset.*")              ? SSA_FILL
                                                          : SSA_UNKNOWN;
}

static void lower_own_intrinsic(Lowering *lowering, LLVMValueRef call, const char *name) {
    SsaBuilder *builder = &lowering->builder;
    SsaType type = result_type(lowering, call);
    if (is_among(name, WITHOUT_EFFECT)) {
        return;
    }
    if (starts_with(name, "llvm.arm.cde.") && !lowering->summary.unreadable) {
        lowering->summary.unreadable = "it calls intrinsics that neoncheck does not know";
    }
    if (starts_with(name, "llvm.write_register.")) {
        use_system_register(lowering, register_name(lowering->arena, LLVMGetOperand(call, 0)),
                            true);
    }
    if (is_among(name, IDENTITIES)) {
        ir_define_one(lowering, call, ir_operand(lowering, call, 0));
    } else if (memory_opcode(name)) {
        const SsaValue *parts = ir_operands(lowering, call, 3).items;
        ssa_append(builder, memory_opcode(name), SSA_NO_TYPE, parts[0], parts[1], parts[2]);
    } else if (is_among(name, "llvm.cttz.* llvm.ctlz.*")) {
        SsaOpcode opcode = starts_with(name, "llvm.cttz") ? SSA_TRAILING_ZEROS : SSA_LEADING_ZEROS;
        ir_define_one(lowering, call,
                      ir_emit(lowering, opcode, type, ir_operand(lowering, call, 0), 0));
    } else if (is_among(name, "llvm.read_register.* llvm.read_volatile_register.*")) {
        const char *read = register_name(lowering->arena, LLVMGetOperand(call, 0));
        use_system_register(lowering, read, false);
        ir_define_one(lowering, call, lower_system_register(lowering, read, type));
    } else if (is_among(name, "llvm.is.constant.* llvm.objectsize.*")) {
        ir_define_results(lowering, call, SSA_UNKNOWN, 0, (SsaList){0});
    } else if (is_among(name, "llvm.va_start* llvm.va_copy*")) {
        ir_define_results(lowering, call, SSA_CLOBBER, 0, arguments_of(lowering, call));
    } else {
        uint32_t index = ssa_add_name(builder, name);
        ir_flagged(
            lowering,
            ir_define_results(lowering, call, SSA_INTRINSIC, index, arguments_of(lowering, call)),
            takes_pointer(call) && !starts_with(name, "llvm.eh.") ? SSA_WRITES : 0);
    }
}

SsaValue lower_call_site(Lowering *lowering, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee)) {
        lower_asm_statement(lowering, call);
        return 0;
    }
    Global *global = LLVMIsAGlobalValue(callee) ? global_of(lowering->module, callee) : NULL;
    if (!global || global->kind == GLOBAL_VARIABLE) {
        SsaValue address = ir_value(lowering, callee);
        return ir_define_results(lowering, call, SSA_CALL, address, arguments_of(lowering, call));
    }
    const char *features = after_prefix(global->symbol, TEST_MARKER);
    if (features) {
        define_test(lowering, call, strchr(features, ' ') + 1);
        return 0;
    }
    if (global->kind == GLOBAL_LLVM) {
        lower_own_intrinsic(lowering, call, global->symbol);
        return 0;
    }
    if (global->kind == GLOBAL_INTRINSIC) {
        lower_intrinsic(lowering, call, global);
        return 0;
    }
    if (is_among(global->symbol, "__init_cpu_features*")) {
        return 0;
    }
    SsaList arguments = arguments_of(lowering, call);
    Span span = lowering->is_in_library
                    ? location_span(lowering->location)
                    : span_of_callee(&lowering->finder, lowering->location, global->word);
    SsaValue address = ir_address(lowering, reference_to(global, true, span));
    SsaValue result = ir_define_results(lowering, call, SSA_CALL, address, arguments);
    if (global->tested) {
        define_test(lowering, call, global->tested);
    }
    return result;
}
