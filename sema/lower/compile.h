/* The LLVM IR of what was parsed: from that parse if it made any, or else from another. */
#ifndef NEONCHECK_SEMA_LOWER_COMPILE_H
#define NEONCHECK_SEMA_LOWER_COMPILE_H

#include "sema/parse/parsed.h"

typedef struct {
    LLVMModuleRef module; /* NULL if there is a failure */
    const char *failure;
    /* What holds the module, unless the parse does. */
    Generation generation;
    LLVMContextRef context;
} Compiled;

/* With `emits_all`, also the inline functions that nothing calls. */
Compiled compile_unit(Arena *arena, const Parsed *parsed, bool emits_all);
void compiled_close(Compiled *compiled);

#endif
