/* Findings that share a cause stay apart while comments and excludes act on them, and are then
 * shown as one. */
#ifndef NEONCHECK_DRIVER_FINDINGS_CAUSES_H
#define NEONCHECK_DRIVER_FINDINGS_CAUSES_H

#include "sema/finding.h"

/* The first finding of each cause stands for all, which become its notes. Keeps the order. */
void findings_group(Arena *arena, FindingList *findings);

#endif
