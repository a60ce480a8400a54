/* The second half of the proof in visibility.h: that of the declarations. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_BORROWING_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_BORROWING_H

#include "sema/parse/precompile/visibility.h"

/* Whether the unit's code refers to something of the library's too early, or includes some of the
 * library inside a declaration. It leaves each declaration's Node in `trees`. */
bool borrows_from_library(const Visibility *visibility, CXTranslationUnit unit, bool is_cpp,
                          Map *trees);

#endif
