/* Runs Clang's preprocessor on an assembly file. libclang has no way to ask for its output. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_PREPROCESS_H
#define NEONCHECK_SEMA_ASSEMBLY_PREPROCESS_H

#include "sema/target/pass.h"

/* The output has line markers, and each #include line where it was obeyed. Buffers are read in
 * place of their files. Returns NULL, or why it failed. */
const char *preprocess(Arena *arena, const Pass *pass, Buffer *output);

#endif
