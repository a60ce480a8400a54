/* The functions of a linked file that nothing can lead to. */
#ifndef NEONCHECK_SEMA_LIFT_DEAD_CODE_H
#define NEONCHECK_SEMA_LIFT_DEAD_CODE_H

#include "sema/lift/call_graph.h"

/* Sets their is_dead, and takes their calls and their data out of the graph. It finds none unless
 * the file is AArch64's and may be loaded anywhere, so that each pointer has a relocation. */
void dead_code_remove(ProcedureGraph *graph);

#endif
