/* Makes Clang's preprocessor pass for another compiler's. */
#ifndef NEONCHECK_SEMA_PARSE_COMPILERS_DISGUISE_H
#define NEONCHECK_SEMA_PARSE_COMPILERS_DISGUISE_H

#include "sema/target/pass.h"

/* With a keyword after it, stands for a type that the compiler lacks, so that its uses show. */
#define KEYWORD_TYPEDEF "__neoncheck_type"
#define FP16_TYPEDEF KEYWORD_TYPEDEF "__fp16"

/* Declares GCC's generic builtins that Clang lacks. */
extern const char gcc_builtins[];

/* Adds the flags and the made-up headers for a pass as GCC or MSVC. */
void disguise_add(Arena *arena, const Pass *pass, StringList *flags, BufferList *buffers);

#endif
