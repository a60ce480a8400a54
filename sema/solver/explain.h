/* What an entry tells the user: its chain of calls, its tests, its assumptions and its cause. */
#ifndef NEONCHECK_SEMA_SOLVER_EXPLAIN_H
#define NEONCHECK_SEMA_SOLVER_EXPLAIN_H

#include "sema/solver/entries.h"

Span link_span(const CallGraph *graph, const Link *link);
/* The entry has its verdict, its place and its needs. */
void entry_explain(CallGraph *graph, Arena *arena, DispatchEntry *entry, const Outcome *outcome);

#endif
