/* What the GCC of a pass makes of a function's target. */
#ifndef NEONCHECK_SEMA_GCC_VIEW_H
#define NEONCHECK_SEMA_GCC_VIEW_H

#include "sema/facts.h"

/* `function` may be NULL. False if GCC refuses its attribute or a pragma. */
bool gcc_isa_of(const Facts *facts, const Function *function, GccIsa *isa);
/* Whether a pragma that we cannot place may have raised any function's target. */
bool has_unread_target(const Facts *facts);
/* True also where that cannot be told. */
bool gcc_accepts_call(const Facts *facts, const Call *call);

#endif
