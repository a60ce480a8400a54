/* What the files of this folder share while they lower one unit's IR. */
#ifndef NEONCHECK_SEMA_LOWER_MODULE_H
#define NEONCHECK_SEMA_LOWER_MODULE_H

#include "builtins/families/family.h"
#include "sema/lower/outline.h"
#include "sema/source/place.h"
#include "sema/target/pass.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef struct {
    Arena *arena;   /* for the summaries */
    Arena *scratch; /* as long as the module lives */
    const Pass *pass;
    const Arch *arch;
    const Outline *outline;
    Decoder *decoder;
    bool is_cpp;

    LLVMModuleRef llvm;
    LLVMTargetDataRef layout;
    unsigned pointer_bits, unnamed_count;
    Map globals, leaves, owners, files, sources, targets;
} Module;

/* Tables whose keys are LLVM's own objects. */
static inline void *object_map_get(const Map *map, const void *object) {
    return map_get_bytes(map, (const void *)&object, sizeof object);
}

static inline void object_map_put(Arena *arena, Map *map, const void *object, const void *value) {
    map_put_bytes(arena, map, (const void *)&object, sizeof object, value);
}

/* Loops over a function's blocks, and over a block's instructions. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define EACH_BLOCK(block, function)                                                                \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         (block) = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(instruction, block)                                                       \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         (instruction) = LLVMGetNextInstruction(instruction))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const char *value_name(LLVMValueRef value) {
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

#endif
