#include "sema/lower/prepare.h"

#include "builtins/arch/arm/runtime_tests.h"
#include "sema/lower/spans.h"
#include "sema/lower/symbols.h"
#include "support/text.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* The bits of __aarch64_cpu_features, which compiler-rt and libgcc share. */
#if LLVM_VERSION_MAJOR >= 21
#define BIT_11 "cssc"
#else
#define BIT_11 "sha1"
#endif
#define CPU_FEATURE_BITS                                                                           \
    "rng flagm flagm2 fp16fml dotprod sm4 rdm lse fp simd crc " BIT_11 " sha2 sha3 aes pmull "     \
    "fp16 dit dpb dpb2 jscvt fcma rcpc rcpc2 frintts dgh i8mm bf16 ebf16 rpres sve sve-bf16 "      \
    "sve-ebf16 sve-i8mm f32mm f64mm sve2 sve2-aes sve2-pmull128 sve2-bitperm sve2-sha3 sve2-sm4 "  \
    "sme memtag memtag2 memtag3 sb predres ssbs ssbs2 bti ls64 ls64_v ls64_accdata wfxt "          \
    "sme-f64f64 sme-i16i64 sme2 rcpc3 mops"

typedef struct {
    Module *module;
    LLVMBuilderRef builder;
    Map tests_taken; /* how many of each place's have been placed */
} Preparer;

static void stand_before(Preparer *preparer, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(preparer->builder, instruction);
    LLVMSetCurrentDebugLocation2(preparer->builder, LLVMInstructionGetDebugLoc(instruction));
}

static void replace_by_test(Preparer *preparer, LLVMValueRef value, const char *features) {
    Module *module = preparer->module;
    const char *name = format(module->scratch, TEST_MARKER "%u %s",
                              LLVMGetIntTypeWidth(LLVMTypeOf(value)), features);
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(value), NULL, 0, false);
    LLVMValueRef marker = LLVMGetNamedFunction(module->llvm, name);
    marker = marker ? marker : LLVMAddFunction(module->llvm, name, type);
    stand_before(preparer, value);
    LLVMReplaceAllUsesWith(value, LLVMBuildCall2(preparer->builder, type, marker, NULL, 0, ""));
}

static LLVMValueRef only_user(LLVMValueRef value, LLVMOpcode opcode) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    LLVMValueRef user = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
    return user && LLVMGetInstructionOpcode(user) == opcode ? user : NULL;
}

/* __builtin_cpu_supports and the resolvers of versions compute `(features & mask) == mask`. */
static bool mark_cpu_supports(Preparer *preparer, LLVMValueRef load) {
    Arena *arena = preparer->module->scratch;
    LLVMValueRef masked = only_user(load, LLVMAnd);
    LLVMValueRef test = masked ? only_user(masked, LLVMICmp) : NULL;
    LLVMValueRef mask = test ? LLVMIsAConstantInt(LLVMGetOperand(masked, 1)) : NULL;
    if (!mask || LLVMGetOperand(test, 1) != mask || LLVMGetICmpPredicate(test) != LLVMIntEQ) {
        return false;
    }
    StringList names = strings_split(arena, CPU_FEATURE_BITS, " ");
    StringList features = {0};
    for (size_t bit = 0; bit < names.count; bit++) {
        const RuntimeTest *known = LLVMConstIntGetZExtValue(mask) >> bit & 1
                                       ? runtime_test_named(TEST_CPU_SUPPORTS, names.items[bit])
                                       : NULL;
        if (known && *known->features) {
            PUSH(arena, features, known->features);
        }
    }
    replace_by_test(preparer, test, strings_join(arena, features, ","));
    LLVMInstructionEraseFromParent(test);
    LLVMInstructionEraseFromParent(masked);
    LLVMReplaceAllUsesWith(load, LLVMConstNull(LLVMTypeOf(load)));
    return true;
}

/* A bit-field is read by a load, shifts or a mask, and perhaps a cast. */
static void mark_tested_member(Preparer *preparer, LLVMValueRef load) {
    Module *module = preparer->module;
    Location place = ir_location(module, load);
    const Marks *marks =
        place.path ? outline_marks(module->outline, place.path, place.line, place.column) : NULL;
    if (!marks || !marks->tests.count || !starts_with(value_name(load), "bf.load")) {
        return;
    }
    LLVMValueRef last = load;
    static const LLVMOpcode steps[] = {LLVMShl, LLVMAShr, LLVMLShr, LLVMAnd, LLVMSExt, LLVMTrunc};
    for (size_t index = 0; index < COUNT_OF(steps); index++) {
        LLVMValueRef next = only_user(last, steps[index]);
        last = next && starts_with(value_name(next), "bf.") ? next : last;
    }
    if (only_user(last, LLVMOr) && starts_with(value_name(only_user(last, LLVMOr)), "bf.set")) {
        return;
    }
    size_t *taken = object_map_get(&preparer->tests_taken, marks);
    if (!taken) {
        taken = NEW(module->scratch, size_t);
        object_map_put(module->scratch, &preparer->tests_taken, marks, taken);
    }
    replace_by_test(preparer, last, marks->tests.items[(*taken)++ % marks->tests.count]);
}

/* Else the address in `if (test) f = kernel;` would move to where `f` is read. */
static void pin_address(Preparer *preparer, LLVMValueRef store) {
    LLVMValueRef value = LLVMGetOperand(store, 0);
    if (LLVMIsAConstant(value) && names_function(value)) {
        stand_before(preparer, store);
        LLVMSetOperand(store, 0, LLVMBuildFreeze(preparer->builder, value, ""));
    }
}

static void prepare_block(Preparer *preparer, LLVMBasicBlockRef block, LLVMValueRef cpu_features) {
    LLVMValueRef dead = NULL;
    EACH_INSTRUCTION(instruction, block) {
        if (dead) {
            LLVMInstructionEraseFromParent(dead);
            dead = NULL;
        }
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        if (opcode == LLVMStore) {
            pin_address(preparer, instruction);
        } else if (opcode == LLVMLoad && LLVMGetOperand(instruction, 0) == cpu_features) {
            dead = mark_cpu_supports(preparer, instruction) ? instruction : NULL;
        } else if (opcode == LLVMLoad && preparer->module->outline->has_tests) {
            mark_tested_member(preparer, instruction);
        }
    }
}

const char *module_prepare(Module *module) {
    Preparer preparer = {module, LLVMCreateBuilderInContext(LLVMGetModuleContext(module->llvm))};
    LLVMValueRef cpu_features = LLVMGetNamedGlobal(module->llvm, "__aarch64_cpu_features");
    for (LLVMValueRef function = LLVMGetFirstFunction(module->llvm); function;
         function = LLVMGetNextFunction(function)) {
        /* Passes leave an optnone function alone. */
        LLVMRemoveEnumAttributeAtIndex(
            function, ~0U, LLVMGetEnumAttributeKindForName("optnone", strlen("optnone")));
        EACH_BLOCK(block, function) {
            prepare_block(&preparer, block, cpu_features);
        }
    }
    LLVMDisposeBuilder(preparer.builder);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module->llvm, "mem2reg,sroa<preserve-cfg>", NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error) {
        return NULL;
    }
    char *message = LLVMGetErrorMessage(error);
    const char *failure = format(module->arena, "LLVM fails on it: %s", message);
    LLVMDisposeErrorMessage(message);
    return failure;
}
