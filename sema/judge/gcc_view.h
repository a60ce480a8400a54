/* What the GCC of a pass makes of a function's target. */
#ifndef NEONCHECK_SEMA_JUDGE_GCC_VIEW_H
#define NEONCHECK_SEMA_JUDGE_GCC_VIEW_H

#include "sema/facts.h"

/* `function` may be NULL. False if GCC refuses its attribute or a pragma. */
bool gcc_isa_of(const Facts *facts, const Function *function, GccIsa *isa);
/* Whether a function's target may have been raised by a pragma that we cannot place, or by an
 * attribute that Clang dropped. */
bool has_unread_target(const Facts *facts);
/* True also where that cannot be told. */
bool gcc_accepts_call(const Facts *facts, const Call *call);

#endif
