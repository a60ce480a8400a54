/* Has Clang compile what libclang parsed, as far as LLVM IR. */
#ifndef NEONCHECK_SEMA_LOWER_COMPILE_H
#define NEONCHECK_SEMA_LOWER_COMPILE_H

#include "sema/parse/parsed.h"

#include <llvm-c/Types.h>

typedef struct {
    LLVMContextRef context;
    LLVMModuleRef module; /* NULL if there is a failure */
    const char *failure;
} Compiled;

/* With `emits_all`, also the inline functions that nothing calls. */
Compiled compile_unit(Arena *arena, const Parsed *parsed, bool emits_all, bool names_values);
void compiled_close(Compiled *compiled);

#endif
