/* libclang does not show some instantiations, and the IR keeps neither an alias nor the sign of a
 * lane. So Clang judges them, in a strict pass: vectors do not convert, and each stand-in refuses
 * the immediates that are out of its range. Only a unit that has such calls gets that pass. */
#ifndef NEONCHECK_SEMA_RULES_HIDDEN_CALLS_H
#define NEONCHECK_SEMA_RULES_HIDDEN_CALLS_H

#include "sema/judge/judge.h"

bool has_hidden_calls(UnreadList unread);
/* Reports the strict pass's complaints about those calls, and takes them out of `unread`. */
void hidden_calls_judge(Judge *judge, DiagnosticList complaints, UnreadList *unread);

#endif
