/* Where hand-written code departs from its platform's calling convention. */
#ifndef NEONCHECK_SEMA_LIFT_CONVENTION_H
#define NEONCHECK_SEMA_LIFT_CONVENTION_H

#include "sema/lift/call_graph.h"

typedef struct Conventions Conventions;

Conventions *conventions_open(Arena *arena, const MachineCode *code, ProcedureGraph *graph);
bool convention_applies(Conventions *conventions, Procedure *procedure);
/* Fills in the summary's breaches. Whether the function is private is left to the rule. */
void convention_check(Conventions *conventions, Procedure *procedure, FunctionSummary *summary);

/* How far below the stack pointer signals leave memory alone. */
int64_t red_zone_of(Platform platform, InstructionSet set);

#endif
