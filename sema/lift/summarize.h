/* From machine code to the gate's summaries, for assembly files and built files alike. */
#ifndef NEONCHECK_SEMA_LIFT_SUMMARIZE_H
#define NEONCHECK_SEMA_LIFT_SUMMARIZE_H

#include "sema/lift/machine_code.h"

/* Appends. Of a built file, only what may bear on some feature gets a summary.
 * Returns the number of instructions. */
size_t machine_summarize(const MachineCode *code, SummaryList *summaries);

#endif
