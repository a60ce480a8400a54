/* What is known of the functions and variables that a unit's IR names. Each is looked up once. */
#ifndef NEONCHECK_SEMA_LOWER_SYMBOLS_H
#define NEONCHECK_SEMA_LOWER_SYMBOLS_H

#include "sema/lower/module.h"

typedef enum {
    GLOBAL_FUNCTION,
    GLOBAL_VARIABLE,
    GLOBAL_LIBRARY,   /* a function that only a system header or the compiler declares */
    GLOBAL_INTRINSIC, /* of a family */
    GLOBAL_LLVM       /* one of LLVM's own intrinsics */
} GlobalKind;

typedef struct {
    LLVMValueRef value;
    GlobalKind kind;
    const char *symbol;           /* the linker's */
    const char *name;             /* for people: "codec::Filter::run" */
    const char *word;             /* as the text names it: "run" */
    const Definition *definition; /* NULL outside the user's files */
    const char *tested;           /* the features that it stands for, if it is a known test */
    Callee callee;                /* of an intrinsic */
    StringList aliases;
    bool is_listed;
    bool is_defined; /* it gets a summary */
    /* What an intrinsic needed in the last function that called it. */
    FeatureSet needs, enabled;
    Mode mode;
} Global;

/* Takes a function, a variable, an alias or an ifunc. */
Global *global_of(Module *module, LLVMValueRef value);
Reference reference_to(const Global *global, bool is_called, Span span);

bool has_attribute_named(LLVMValueRef function, const char *name);
/* The value of an attribute whose name is a string, or NULL. */
const char *string_attribute(Arena *arena, LLVMValueRef function, const char *name);
bool has_local_linkage(LLVMValueRef global);

/* The function or variable that a constant points into, or NULL. */
LLVMValueRef global_behind(LLVMValueRef constant);
bool names_function(LLVMValueRef constant);

#endif
