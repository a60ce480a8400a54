/* Clang's frontend, run in this process by way of libclang-cpp. It gives what libclang cannot:
 * preprocessed text, and the IR of the very parse whose AST libclang then shows. Whatever fails
 * here is done again by libclang or by the clang program, which alone word the errors. */
#ifndef NEONCHECK_SEMA_LIBCLANG_FRONTEND_H
#define NEONCHECK_SEMA_LIBCLANG_FRONTEND_H

#include "support/list.h"

#include <clang-c/Index.h>
#include <llvm-c/Types.h>

typedef struct Frontend Frontend;
typedef struct FrontendRun FrontendRun;

/* The library is loaded when it is first needed. */
Frontend *frontend_open(void);
void frontend_close(Frontend *frontend);

/* `words` are a command of the driver's, with one input. NULL if the frontend did not run. */
FrontendRun *frontend_compile(Frontend *frontend, StringList words);
/* NULL after any error. */
LLVMModuleRef frontend_module(const FrontendRun *run);
/* NULL while the AST of another run is shown. */
CXTranslationUnit frontend_show(FrontendRun *run, CXIndex index);
/* Ends the module and the translation unit too. `run` may be NULL. */
void frontend_finish(FrontendRun *run);

/* Writes to the descriptor. False after any error. */
bool frontend_preprocess(Frontend *frontend, StringList words, int output);

#endif
