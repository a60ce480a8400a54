/* The policy that `init` proposes. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INIT_POLICY_H
#define NEONCHECK_DRIVER_COMMANDS_INIT_POLICY_H

#include "driver/engine/run.h"

/* Gives the settings' policy a baseline, if it has none, and allowances. Returns why it cannot, or
 * NULL. */
const char *policy_propose(Arena *arena, Settings *settings, const Run *run);

#endif
