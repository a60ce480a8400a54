/* From machine code to the gate's summaries, for assembly files and built files alike. */
#ifndef NEONCHECK_SEMA_MACHINE_SUMMARIZE_H
#define NEONCHECK_SEMA_MACHINE_SUMMARIZE_H

#include "sema/machine/body.h"

/* Appends. Of a built file, only the functions that bear on some feature get a summary.
 * Returns the number of instructions. */
size_t machine_summarize_steps(const MachineCode *code, SummaryList *summaries);

#endif
