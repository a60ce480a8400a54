/* Which units are solved together, under one budget. */
#ifndef NEONCHECK_SEMA_GATE_GROUPS_H
#define NEONCHECK_SEMA_GATE_GROUPS_H

#include "sema/gate/project.h"

/* For each unit, the index of the one that stands for its group. */
const size_t *units_group(Arena *arena, const Project *project);

#endif
