/* What the GCC of a pass makes of a function's target. */
#ifndef NEONCHECK_SEMA_JUDGE_GCC_VIEW_H
#define NEONCHECK_SEMA_JUDGE_GCC_VIEW_H

#include "sema/judge/judge.h"

/* `function` may be NULL. False if GCC refuses its attribute or a pragma. */
bool gcc_isa_of(const Judge *judge, const Function *function, GccIsa *isa);
/* Whether a function's target may have been raised by a pragma that we cannot place, or by an
 * attribute that Clang dropped. */
bool has_unread_target(const Judge *judge);
/* True also where that cannot be told. */
bool gcc_accepts_call(const Judge *judge, const Call *call);
/* Whether each GCC that builds the unit, or that --compilers names, takes a call of the intrinsic
 * there. Any pass may ask. If the release of a database's GCC is not known, all must take it. */
bool every_gcc_takes(const Judge *judge, const Function *function, const char *intrinsic);

#endif
