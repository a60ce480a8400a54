/* A parse that generates the IR too, so that the unit need not be read a second time. */
#ifndef NEONCHECK_SEMA_PARSE_GENERATION_H
#define NEONCHECK_SEMA_PARSE_GENERATION_H

#include "sema/libclang/frontend.h"
#include "sema/parse/input.h"
#include "sema/parse/memory_files.h"

/* An all-zero Generation is none. */
typedef struct {
    FrontendRun *run;
    LLVMModuleRef module; /* NULL after any error */
    MemoryFiles files;
} Generation;

/* What shapes the IR, here and in the clang program. None of them changes a macro. */
StringList generation_flags(Arena *arena, const Unit *unit);

/* There is no `run` if the pass has no frontend, or if that could not start. */
Generation generation_run(Arena *arena, const Pass *pass, ParserInput input);
void generation_close(Generation *generation);

#endif
